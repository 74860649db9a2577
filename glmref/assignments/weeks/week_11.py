"""Averaged SGD and SAGA."""

from collections.abc import Iterator
from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import LEAST_SQUARES, LOGISTIC, in_turn, penalized, regression
from glmref.assignments.model import Model
from glmref.assignments.part import Inputs, Part, Random, altered, instead, misread
from glmref.assignments.row_slips import WRONG_WAY
from glmref.foundations.penalties import soft_threshold
from glmref.numerics.arrays import Matrix, Rows, Vector
from glmref.penalized.lasso import Lasso
from glmref.streaming.saga import epoch, scores
from glmref.streaming.sgd import SGD


def averaged_sgd(
    X: Matrix, y: Vector, rows: Rows, beta: Vector, step: float, decay: float, model: Model
) -> Iterator[Vector]:
    problem = model.problem(X, y)
    rule = SGD(beta, problem.penalty, step=step, decay=decay, recency=0)
    for row in rows[:, None]:
        rule.take(problem, row, unit=1, taper=1)
        yield rule.estimate()


def saga(
    X: Matrix, y: Vector, rows: Rows, beta: Vector, step: float, lam: float, model: Model
) -> Iterator[Vector]:
    problem = penalized(model.problem(X, y), Lasso(), lam)
    table = scores(problem, beta)
    for row in rows[:, None]:
        new = epoch(problem, beta, table, [row], step)
        assert new is not None  # every mean of these models is valid
        yield (beta := new)


def draw(random: Random, turn: int, **more: float) -> Inputs:
    model = in_turn(turn, (LOGISTIC, LEAST_SQUARES))
    data = regression(random, model, "X y", n=5, weighted=False)
    rows, beta, step = random.integers(5, size=14), random.normal(size=3), random.uniform(0.15, 0.3)
    return data | {"rows": rows, "beta": beta, "step": step, **more, "model": model}


def _iterates(averages: Iterator[Vector]) -> Matrix:
    """The iterates of which these are the running averages."""
    sums = np.array([t * average for t, average in enumerate(averages, 1)])
    return np.diff(sums, axis=0, prepend=0)


def _at_the_average(a: Case, *, leaves_it: bool = False) -> Iterator[Vector]:
    beta = mean = a.beta
    for t, i in enumerate(a.rows, 1):
        move = a.step / t**a.decay * (a.y[i] - a.model.m(a.X[i] @ mean)) * a.X[i]
        beta = (mean if leaves_it else beta) + move
        yield (mean := mean + (beta - mean) / t)


def _saga_with(a: Case, wrong: str) -> Iterator[Vector]:
    """SAGA with one wrong ingredient."""
    n, beta = len(a.y), a.beta
    table = np.zeros(n) if wrong == "empty" else scores(a.model.problem(a.X, a.y), beta)
    mean = -table @ a.X / n
    for i in a.rows:
        u = a.y[i] - a.model.m(a.X[i] @ beta)
        news = (table[i] - u) * a.X[i]
        share = {"sag": 1 / n, "early": 1 + 1 / n, "sign": -1}.get(wrong, 1)
        beta = soft_threshold(beta - a.step * (mean + share * news), a.step * a.lam)
        mean = mean + news * {"frozen": 0, "whole": 1}.get(wrong, 1 / n)
        if wrong != "stale":
            table[i] = u
        yield beta


PARTS = (
    Part(
        averaged_sgd,
        lambda random, turn: draw(random, turn, decay=random.uniform(0.6, 0.9)),
        (
            WRONG_WAY,
            altered(
                "Those are the iterates, not their averages.", lambda right, _: _iterates(right)
            ),
            altered(
                "The start is counted in the average.",
                lambda right, a: ((t * b + a.beta) / (t + 1) for t, b in enumerate(right, 1)),
            ),
            misread("The learning rate never falls.", lambda _: {"decay": 0.0}),
            misread(
                "The gradient of one row is divided by n. It estimates the mean gradient as it is.",
                lambda a: {"step": a.step / len(a.y)},
            ),
            instead(
                "The gradient is taken at the average, which is only for reporting.",
                _at_the_average,
            ),
            instead(
                "The average has replaced the iterate. Keep both, and step from the iterate.",
                _at_the_average,
                leaves_it=True,
            ),
        ),
        length=lambda a: len(a.rows),
    ),
    Part(
        saga,
        lambda random, turn: draw(random, turn, lam=random.uniform(0.05, 0.15)),
        (
            WRONG_WAY,
            misread("The threshold lacks the step size tau.", lambda a: {"lam": a.lam / a.step}),
            instead(
                "The table starts at zero, not at the start's scores.", _saga_with, wrong="empty"
            ),
            instead(
                "The step follows the table's new average alone. That is SAG, which is biased.",
                _saga_with,
                wrong="sag",
            ),
            instead(
                "The average is updated before the step, not after.", _saga_with, wrong="early"
            ),
            instead("The correction for row i has a flipped sign.", _saga_with, wrong="sign"),
            instead("The average of the table is never updated.", _saga_with, wrong="frozen"),
            instead("The update of the average lacks its 1/n.", _saga_with, wrong="whole"),
            instead("The row's new score is never stored in the table.", _saga_with, wrong="stale"),
        ),
        length=lambda a: len(a.rows),
    ),
)
