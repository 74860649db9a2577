"""Cross-validation (Stone, 1974), and the one-standard-error rule (Breiman et al., 1984)."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, sqrt

import numpy as np

from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Mask, Matrix, Rows, Vector

CALL = 'glmref.cross_validate(X, y, link, penalty="lasso", folds=10)'

TIE = 1e-10  # SCAD and MCP give flat stretches, in which rounding should not pick the winner

# Fits a path without the given rows, and returns their eta: a row for each lambda that it reached.
Learner = Callable[[Mask], Matrix]


def deal(y: Vector, K: int, seed: int) -> Rows:
    """A fold for each row. A response that half of the rows share is spread evenly."""
    order = np.random.default_rng(seed).permutation(len(y))  # step 1
    values, counts = np.unique(y, return_counts=True)
    if 2 * counts.max() >= len(y):
        order = order[np.argsort(y[order] == values[counts.argmax()], kind="stable")]
    folds = np.empty(len(y), dtype=np.intp)
    folds[order] = np.arange(len(y)) % K
    return folds


def held_out(problem: Problem, F: Mask | Rows) -> Problem:
    """The responses and weights of these rows, against which any eta can be scored."""
    return replace(problem, X=problem.X[F, :0], y=problem.y[F], w=problem.w[F], offset=None)


def mean_deviances(problem: Problem, F: Mask, etas: Matrix) -> Vector:
    """The mean deviance of these rows for each row of etas. A small fold scores many at once."""
    rows, d = np.flatnonzero(F), np.empty(etas.shape)
    count = max(20_000 // len(rows), 1)
    for first in range(0, len(etas), count):
        some = etas[first : first + count]
        copies = held_out(problem, np.tile(rows, len(some)))
        d[first : first + count] = copies.evaluate(some.ravel()).d.reshape(some.shape)
    means: Vector = d @ (problem.w[F] / problem.w[F].sum())
    return means


def fold_deviances(problem: Problem, folds: Rows, learner: Learner, n_lams: int) -> Matrix:
    """Each fold's mean deviance at each lambda; infinite where some row has no prediction."""
    d_bar = np.full((folds.max() + 1, n_lams), inf)
    for fold, row in enumerate(d_bar):
        F = folds == fold
        etas = learner(F)  # step 2
        row[: len(etas)] = mean_deviances(problem, F, etas)  # step 3
    return d_bar


def average(d_bar: Matrix, w_F: Vector) -> tuple[Vector, Vector]:
    """CV and its standard error at each lambda, from the folds' deviances and total weights."""
    shares = w_F / w_F.sum()
    cv = shares @ d_bar  # step 4
    se, finite = np.full(len(cv), inf), cv < inf
    gaps = np.sqrt(shares)[:, None] * (d_bar[:, finite] - cv[finite])
    se[finite] = np.hypot.reduce(gaps) / sqrt(len(w_F) - 1)  # a norm in which no square overflows
    return cv, se


def choose(cv: Vector, se: Vector) -> tuple[int, int]:
    """The places of lambda_min and lambda_1se in a falling grid. Ties go to the larger lambda."""
    best = int(np.argmax(cv <= (1 + TIE) * cv.min()))  # step 5
    return best, int(np.argmax(cv <= cv[best] + se[best]))
