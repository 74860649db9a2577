"""Block thresholding, ISTA and FISTA."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import sqrt
from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import LEAST_SQUARES, penalized, sparse
from glmref.assignments.part import Inputs, Part, Random, altered, instead, misread
from glmref.foundations.penalties import soft_threshold
from glmref.numerics.arrays import Matrix, Rows, Vector
from glmref.penalized import fista as accelerated
from glmref.penalized import ista as plain
from glmref.penalized.group_lasso import GroupLasso

GROUPS = np.array([0, 0, 0, 1, 1, 2, 3, 3])


def block_threshold(v: Vector, groups: Rows, level: float) -> Vector:
    return GroupLasso(groups).prox(v, 1.0, level)


def ista(
    X: Matrix, y: Vector, groups: Rows, lam: float, beta: Vector, step: float, steps: int
) -> Iterator[Vector]:
    problem = penalized(LEAST_SQUARES.problem(X, y), GroupLasso(groups), lam)
    return islice(plain.ista(problem, beta, step=step, growth=1), steps)


def fista(
    X: Matrix, y: Vector, groups: Rows, lam: float, beta: Vector, step: float, steps: int
) -> Iterator[Vector]:
    problem = penalized(LEAST_SQUARES.problem(X, y), GroupLasso(groups), lam)
    return islice(accelerated.fista(problem, beta, step=step, growth=1, restart=False), steps)


def draw_vector(random: Random, turn: int) -> Inputs:
    groups = random.permutation(GROUPS)
    v = random.normal(size=8) * np.array([2, 0.2, 2, turn % 3])[groups]  # at times a group is zero
    return {"v": v, "groups": groups, "level": random.uniform(0.4, 0.9)}


def draw_problem(random: Random, turn: int) -> Inputs:
    X, y = sparse(random, 20, 8)
    step = 0.9 * 20 / np.linalg.norm(X, 2) ** 2  # so short that the cards never halve it
    model = {"X": X, "y": y, "groups": random.permutation(GROUPS), "lam": random.uniform(0.2, 0.5)}
    return model | {"beta": random.normal(size=8), "step": step, "steps": 6}


def _unclipped(a: Case) -> Vector:
    penalty = GroupLasso(a.groups)
    shrunk: Vector = a.v * (1 - a.level * penalty.root / penalty.lengths(a.v))
    return np.nan_to_num(shrunk)


def _kappas(count: int) -> list[float]:
    kappas = [0.0]
    for _ in range(count):
        kappas.append((1 + sqrt(1 + 4 * kappas[-1] ** 2)) / 2)
    return kappas


def _nesterov(kappa: list[float], t: int) -> float:
    return (kappa[t - 1] - 1) / kappa[t]


def _steps(
    a: Case,
    momentum: Callable[[list[float], int], float] = lambda kappa, t: 0.0,
    *,
    factor: int = 1,
    looks_ahead: bool = True,
    yields_ahead: bool = False,
) -> Iterator[Vector]:
    """Proximal steps with any momentum, and a gradient that may be misplaced or misscaled."""
    problem, kappa = LEAST_SQUARES.problem(a.X, a.y), _kappas(a.steps + 1)
    beta = previous = a.beta
    for t in range(1, a.steps + 1):
        ahead = beta + momentum(kappa, t) * (beta - previous)
        v = ahead - factor * a.step * problem.gradient(ahead if looks_ahead else beta)
        previous, beta = beta, block_threshold(v, a.groups, a.step * a.lam)
        yield ahead if yields_ahead else beta


SHARED = (
    misread("The threshold lacks the step size tau.", lambda a: {"lam": a.lam / a.step}),
    instead("The gradient has a flipped sign, so the step goes uphill.", _steps, factor=-1),
    instead("The gradient lacks the factor 1/n of the loss.", lambda a: _steps(a, factor=len(a.y))),
)
PARTS = (
    Part(
        block_threshold,
        draw_vector,
        (
            instead(
                "The level is not multiplied by the square root of the group's size.",
                lambda a: GroupLasso(a.groups).prox(a.v, 1, a.level / GroupLasso(a.groups).root),
            ),
            instead(
                "The level is multiplied by the size of the group, and not by its square root.",
                lambda a: GroupLasso(a.groups).prox(a.v, 1, a.level * GroupLasso(a.groups).root),
            ),
            instead(
                "Each entry is thresholded alone. A group shrinks as one, by its length.",
                lambda a: soft_threshold(a.v, a.level * GroupLasso(a.groups).root),
            ),
            instead("A short group overshoots zero, where it should stop.", _unclipped),
            altered(
                "A group that survives must shrink too.",
                lambda right, a: np.where(right != 0, a.v, 0),
            ),
        ),
    ),
    Part(ista, draw_problem, SHARED, length=lambda a: a.steps),
    Part(
        fista,
        draw_problem,
        (
            *SHARED,
            instead("There is no momentum, so this is ISTA. Is the previous iterate kept?", _steps),
            instead(
                "The momentum comes one step early. The first two steps have none.",
                _steps,
                momentum=lambda kappa, t: (kappa[t] - 1) / kappa[t + 1],
            ),
            instead(
                "The momentum uses the same kappa above and below the line.",
                _steps,
                momentum=lambda kappa, t: (kappa[t] - 1) / kappa[t],
            ),
            instead(
                "The gradient is taken at the last iterate, and not at the point ahead.",
                _steps,
                momentum=_nesterov,
                looks_ahead=False,
            ),
            instead(
                "Those are the points ahead. Yield the result of the step from each.",
                _steps,
                momentum=_nesterov,
                yields_ahead=True,
            ),
        ),
        length=lambda a: a.steps,
    ),
)
