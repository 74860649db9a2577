"""The score and the observed Hessian."""

from collections.abc import Callable
from types import SimpleNamespace as Case

from glmref.assignments.draws import in_turn, regression
from glmref.assignments.model import Model
from glmref.assignments.part import (
    NO_PHI,
    PHI_INVERTED,
    UNWEIGHTED,
    Inputs,
    Part,
    Random,
    Slip,
    altered,
    flipped,
    instead,
    misread,
)
from glmref.assignments.row_slips import (
    CANONICAL,
    CURVATURE_SLIPS,
    NO_SCORE_WEIGHT,
    WEIGHT_SLIPS,
    TwistedModel,
    twisted,
)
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


def _q_dot_without(name: str, factor: Callable[[Case], Vector | float]) -> Slip:
    """The slip of leaving out of q_dot a factor that W has."""

    def change(a: Case) -> Inputs:
        family, link = a.model.family, a.model.link
        return {"model": TwistedModel(family, link, lambda t, _: {"q_dot": t.q_dot / factor(a)})}

    return misread(f"q_dot lacks the factor {name}. It is in q, and so in its derivative.", change)


# Later weeks need q_dot too: all of these where there is a phi, and the first group where not.
Q_DOT_SLIPS = (
    *CURVATURE_SLIPS,
    twisted(
        "The term in V' lacks a factor m'. V' is a derivative in mu, and the dot is one in eta.",
        lambda t, model: {"q_dot": t.q_dot + t.q**2 * model.dV(t.mu) * (1 - model.dg(t.mu))},
    ),
    twisted(
        "The term in V' has a flipped sign. V is in the denominator of q.",
        lambda t, model: {"q_dot": t.q_dot + 2 * t.q**2 * model.dV(t.mu)},
    ),
    _q_dot_without("w", lambda a: a.w),
)
Q_DOT_PHI_SLIPS = (
    _q_dot_without("1/phi", lambda a: 1 / a.phi),
    _q_dot_without("w/phi", lambda a: a.w / a.phi),
)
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
            instead(
                f"That is X'(y - mu), which needs unit weights and phi = 1, and {CANONICAL}",
                lambda a: (a.y - a.model.m(a.X @ a.beta)) @ a.X,
            ),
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
            *Q_DOT_SLIPS,
            *Q_DOT_PHI_SLIPS,
            WEIGHT_SLIPS[0],
        ),
    ),
)
