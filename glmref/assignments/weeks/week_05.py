"""The expected, observed and sandwich covariances."""

from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import in_turn, is_peaked, regression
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
)
from glmref.assignments.row_slips import NO_SCORE_WEIGHT, WEIGHT_SLIPS
from glmref.assignments.weeks.week_02 import Q_DOT_PHI_SLIPS, Q_DOT_SLIPS, score
from glmref.foundations.observed_hessian import observed_hessian
from glmref.inference import standard_errors
from glmref.numerics.arrays import Matrix, Vector


def expected_covariance(
    X: Matrix, y: Vector, w: Vector, beta: Vector, phi: float, model: Model
) -> Matrix:
    return standard_errors.expected(model.problem(X, y, w, phi=phi), beta)


def observed_covariance(
    X: Matrix, y: Vector, w: Vector, beta: Vector, phi: float, model: Model
) -> Matrix:
    return standard_errors.observed(model.problem(X, y, w, phi=phi), beta)


def sandwich_covariance(
    X: Matrix, y: Vector, w: Vector, beta: Vector, phi: float, model: Model
) -> Matrix:
    return standard_errors.sandwich(model.problem(X, y, w, phi=phi), beta)


def draw(random: Random, turn: int) -> Inputs:
    return regression(random, in_turn(turn), "X y w beta phi model")


def suits(a: Case) -> bool:
    return is_peaked(a.model.problem(a.X, a.y, a.w), a.beta)


def _inverse(observed: bool, slip: Slip) -> Slip:
    """The slip within a plain inverse, which unlike the card's accepts an indefinite matrix."""

    def invert(X: Matrix, y: Vector, w: Vector, beta: Vector, phi: float, model: Model) -> Matrix:
        problem = model.problem(X, y, w)
        A = -observed_hessian(problem, beta) if observed else X.T * (w * problem.terms(beta).W) @ X
        return np.asarray(phi * np.linalg.inv(A))

    return slip._replace(answer=lambda _, inputs: slip.answer(invert, inputs))


def _observed_bread(right: Matrix, a: Case) -> Matrix:
    swap = observed_covariance(**vars(a)) @ np.linalg.inv(expected_covariance(**vars(a)))
    return np.asarray(swap @ right @ swap.T)


def _unsquared_weights(a: Case) -> Matrix:
    mu = a.model.m(a.X @ a.beta)
    return sandwich_covariance(**vars(a) | {"y": mu + (a.y - mu) / np.sqrt(a.w)})


def _entry_by_entry(right: Matrix, a: Case) -> Matrix:
    bread = expected_covariance(**vars(a))
    information = np.linalg.inv(bread)
    return np.asarray(bread * (information @ right @ information) * bread)


def _total_score(a: Case) -> Matrix:
    shift = expected_covariance(**vars(a)) @ score(**vars(a))
    return np.outer(shift, shift)


SHARED = (
    NO_PHI,
    PHI_INVERTED,
    UNWEIGHTED,
    altered("That is the information. Invert it.", lambda right, _: np.linalg.inv(right)),
    altered(
        "The information is inverted entry by entry, and not as a matrix.",
        lambda right, _: 1 / np.linalg.inv(right),
    ),
)
PARTS = (
    Part(expected_covariance, draw, (*SHARED, *(_inverse(False, s) for s in WEIGHT_SLIPS))),
    Part(
        observed_covariance,
        draw,
        (
            *SHARED,
            flipped("A variance is positive: invert -H, not H."),
            *(_inverse(True, slip) for slip in (*Q_DOT_SLIPS, *Q_DOT_PHI_SLIPS)),
        ),
        suits=suits,
    ),
    Part(
        sandwich_covariance,
        draw,
        (
            UNWEIGHTED,
            NO_SCORE_WEIGHT,
            altered(
                "The row scores in the meat lack their 1/phi, so phi fails to cancel.",
                lambda right, a: right * a.phi**2,
            ),
            altered(
                "The bread lacks its 1/phi, so phi fails to cancel.",
                lambda right, a: right / a.phi**2,
            ),
            altered("The bread is the observed information, not the expected.", _observed_bread),
            altered(
                "That is HC1. This convention, HC0, has no factor n / (n - p).",
                lambda right, a: right * len(a.y) / (len(a.y) - len(a.beta)),
            ),
            instead(
                "The prior weight enters the meat once, but it is part of the row score, which "
                "is squared.",
                _unsquared_weights,
            ),
            altered("The three matrices are multiplied entry by entry. Use @.", _entry_by_entry),
            instead(
                "The meat is U U', but each row needs its own outer product before the sum.",
                _total_score,
            ),
        ),
        suits=suits,
    ),
)
