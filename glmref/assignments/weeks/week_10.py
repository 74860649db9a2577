"""The one-standard-error rule, and the debiasing step."""

from math import sqrt
from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import in_turn, regression
from glmref.assignments.model import Model
from glmref.assignments.part import Inputs, Part, Random, altered, instead, misread
from glmref.assignments.row_slips import NO_SCORE_WEIGHT, WRONG_WAY
from glmref.inference.cross_validation import average, choose
from glmref.inference.debiased_lasso import decorrelate
from glmref.numerics.arrays import Matrix, Vector

GRAIN = 4096  # sums of multiples of 1/GRAIN are exact, so a point can lie on the bar


def cv_standard_error(d_bar: Matrix, w_F: Vector) -> Vector:
    return average(d_bar, w_F)[1]


def one_se_rule(lams: Vector, cv: Vector, se: Vector) -> float:
    return float(lams[choose(cv, se)[1]])


def debias(
    X: Matrix, y: Vector, beta: Vector, j: int, gamma: Vector, phi: float, model: Model
) -> tuple[float, float]:
    v = np.eye(len(beta))[j] - gamma
    score, information, noise = decorrelate(model.problem(X, y), beta, j, v)
    return beta[j] + score / information, sqrt(phi * (noise @ noise)) / information


def draw_folds(random: Random, turn: int) -> Inputs:
    K = 4 + turn % 2
    return {"d_bar": random.gamma(9, 1 / 9, (K, 7)), "w_F": random.uniform(5, 20, K)}


def draw_curve(random: Random, turn: int) -> Inputs:
    place = np.linspace(0, 1, 30)
    cv = 1 + 3 * (place - random.uniform(0.5, 0.7)) ** 2 + random.normal(0, 0.02, 30)
    cv, se = np.round(np.array([cv, random.uniform(0.03, 0.3, 30)]) * GRAIN) / GRAIN
    bar = (cv + se)[cv.argmin()]
    dip = max(np.argmax(cv <= bar) - random.integers(2, 5), 0)
    cv[dip] = bar - (random.integers(1, 100) / GRAIN if turn % 3 else 0)  # at times, on the bar
    return {"lams": random.uniform(1, 3) * 0.01**place, "cv": cv, "se": se}


def draw_pilot(random: Random, turn: int) -> Inputs:
    X, y, beta, phi, model = regression(random, in_turn(turn), "X y beta phi model", 30, 5).values()
    j, gamma = int(random.integers(1, 5)), random.uniform(-0.3, 0.3, 5)
    gamma[j] = 0
    return {"X": X, "y": y, "beta": beta, "j": j, "gamma": gamma, "phi": phi, "model": model}


def _first_crossing(a: Case) -> float:
    """Where a walk from the minimum towards larger lambdas stops, before it crosses the bar."""
    best = a.cv.argmin()
    above = np.flatnonzero(a.cv[:best] > a.cv[best] + a.se[best])
    return float(a.lams[above.max(initial=-1) + 1])


def _with_own_square(right: tuple[float, float], a: Case) -> tuple[float, float]:
    """The answer if e'We stands in for I_j."""
    v = np.eye(len(a.beta))[a.j] - a.gamma
    _, information, noise = decorrelate(a.model.problem(a.X, a.y), a.beta, a.j, v)
    ratio = information / (noise @ noise)
    return a.beta[a.j] + (right[0] - a.beta[a.j]) * ratio, float(right[1] * ratio)


PARTS = (
    Part(
        cv_standard_error,
        draw_folds,
        (
            misread("The folds are weighted equally.", lambda a: {"w_F": np.ones(len(a.w_F))}),
            altered(
                "That is the spread of the folds, not the standard error of their mean.",
                lambda se, a: se * sqrt(len(a.w_F) - 1),
            ),
            altered(
                "The divisor has K where K - 1 belongs.",
                lambda se, a: se * sqrt(1 - 1 / len(a.w_F)),
            ),
            altered("That is the variance. Take its root.", lambda se, _: se**2),
        ),
    ),
    Part(
        one_se_rule,
        draw_curve,
        (
            misread("That is lambda_min itself.", lambda a: {"se": 0 * a.se}),
            misread(
                "That is the smallest lambda under the bar. The rule wants the simplest model.",
                lambda a: {name: values[::-1] for name, values in vars(a).items()},
            ),
            instead(
                "Each lambda is given its own standard error, but the bar uses the minimum's.",
                lambda a: a.lams[a.cv <= a.cv.min() + a.se].max(),
            ),
            misread(
                "That is a place in the grid. Return the lambda there.",
                lambda a: {"lams": np.arange(len(a.lams))},
            ),
            instead(
                "The search stops at the first crossing, but the curve dips under the bar again.",
                _first_crossing,
            ),
            misread(
                "A point that is exactly on the bar counts.",
                lambda a: {"se": a.se - 0.5 / GRAIN},
            )._replace(rare=True),
        ),
        suits=lambda a: np.count_nonzero(a.cv == a.cv.min()) == 1,
        discrete=True,
    ),
    Part(
        debias,
        draw_pilot,
        (
            WRONG_WAY,
            NO_SCORE_WEIGHT,
            misread("The standard error is missing phi.", lambda _: {"phi": 1.0}),
            altered(
                "The second number is the variance. Take its root.",
                lambda right, _: (right[0], right[1] ** 2),
            ),
            misread("phi belongs under the square root.", lambda a: {"phi": a.phi**2}),
            misread(
                "Column j is used as it is. Take out what the other columns explain.",
                lambda a: {"gamma": 0 * a.gamma},
            ),
            altered(
                "I_j has e on both sides of W. That is the same only if gamma comes from least "
                "squares, and not from a lasso.",
                _with_own_square,
            ),
            altered(
                "That is the correction alone. Add it to the pilot's coefficient.",
                lambda right, a: (right[0] - a.beta[a.j], right[1]),
            ),
        ),
    ),
)
