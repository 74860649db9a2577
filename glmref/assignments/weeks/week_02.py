"""The score and the observed Hessian."""

from glmref.assignments.draws import in_turn, regression
from glmref.assignments.model import Model
from glmref.assignments.part import (
    NO_PHI,
    PHI_INVERTED,
    UNWEIGHTED,
    Inputs,
    Part,
    Random,
    altered,
    flipped,
)
from glmref.assignments.row_slips import CURVATURE_SLIPS, NO_SCORE_WEIGHT, WEIGHT_SLIPS, twisted
from glmref.foundations import observed_hessian as theorem
from glmref.numerics.arrays import Matrix, Vector


def score(X: Matrix, y: Vector, w: Vector, beta: Vector, phi: float, model: Model) -> Vector:
    return model.problem(X, y, w).score(beta) / phi


def observed_hessian(
    X: Matrix, y: Vector, w: Vector, beta: Vector, phi: float, model: Model
) -> Matrix:
    return theorem.observed_hessian(model.problem(X, y, w), beta) / phi


def draw(random: Random, turn: int) -> Inputs:
    return regression(random, in_turn(turn), "X y w beta phi model", n=12)


SHARED = (
    NO_PHI,
    PHI_INVERTED,
    UNWEIGHTED,
    altered("That is a mean, but the log-likelihood is a total.", lambda v, a: v / a.w.sum()),
)
PARTS = (
    Part(
        score,
        draw,
        (
            *SHARED,
            flipped("U is the gradient of the log-likelihood, and r is y - mu."),
            NO_SCORE_WEIGHT,
            twisted(
                "q has a wrong power of g': it needs m', which is the reciprocal of g'.",
                lambda t, model: {"q": t.q * model.dg(t.mu) ** 2},
            ),
        ),
    ),
    Part(
        observed_hessian,
        draw,
        (
            *SHARED,
            flipped("H is the Hessian itself. The observed information is -H."),
            *CURVATURE_SLIPS,
            WEIGHT_SLIPS[0],
        ),
    ),
)
