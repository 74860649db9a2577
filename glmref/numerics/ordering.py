"""Tells from a sample of a stream whether the order of its rows has spoilt an estimate.

One pass may be rough, and a harmless order is common, so it takes evidence of both.
"""

from math import inf, sqrt
from typing import TYPE_CHECKING

import numpy as np

from glmref.numerics.arrays import Mask, Matrix, Vector
from glmref.numerics.linear import column_squares
from glmref.numerics.penalty_term import Term

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem

TREND = 6  # standard deviations of a rank correlation, which a random order all but never reaches
OVERDUE = 20  # nonzero entries that a late column would have had by then, at its later frequency
FAR = 4  # standard deviations by which the sample's score must differ from zero
JOINTLY = 3  # the same for all the columns at once
CLOSE = 0.1  # the spread of the residuals, over that of y, below which no order has done much harm


def misled(rows: "Problem", beta: Vector, penalty: Term) -> bool:
    """Whether these rows, as they came, are not in random order and are badly fitted by beta."""
    terms = rows.terms(beta)
    valid = terms.d < inf
    r = np.where(valid, terms.r, 0)
    trending, late = _trends(r) or _trends(rows.y), _late(rows.X)
    if not (trending or late.any()) or np.mean(r * r) < CLOSE**2 * rows.y.var():
        return False
    scores = np.where(valid, rows.row_scores(beta), 0)[:, None] * rows.X
    total = scores.sum(axis=0)
    if penalty.lam and (bend := column_squares(rows.X, np.where(valid, rows.w * terms.W, 0)).max()):
        total = bend * (penalty.prox(beta + total / bend, rows.total / bend) - beta)
    norms = np.linalg.norm(scores, axis=0).clip(1e-150)
    z = total / norms
    return bool((np.abs(z) > FAR)[late | trending].any()) or (
        trending and _jointly_far(z, scores / norms)
    )


def _trends(values: Vector) -> bool:
    """Whether Spearman's correlation of the values with their positions is beyond chance."""
    ordered, n = np.sort(values), len(values)
    ranks = ordered.searchsorted(values) + ordered.searchsorted(values, "right") - n
    positions = np.arange(n) - (n - 1) / 2
    spread = np.linalg.norm(ranks) * np.linalg.norm(positions)
    return bool(abs(ranks @ positions) * sqrt(n - 1) > TREND * spread)


def _late(X: Matrix) -> Mask:
    """Whether each column begins with more zeros than chance would give it."""
    present = X != 0
    first = present.argmax(axis=0)
    return np.asarray(first * (present.sum(axis=0) - 1) > OVERDUE * (len(X) - first))


def _jointly_far(z: Vector, scores: Matrix) -> bool:
    """Whether many small scores add up. z'z is the sum of the products of all pairs of rows."""
    products = scores @ scores.T
    expected = products.trace()
    np.fill_diagonal(products, 0)
    return bool(z @ z - expected > JOINTLY * sqrt(2) * np.linalg.norm(products))
