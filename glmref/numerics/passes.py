"""The deviance and the score of a tall problem, from a single reading of X."""

from collections.abc import Iterable
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glmref.numerics.arrays import Matrix, Vector, blocks

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem


class Totals(NamedTuple):
    """What a pass keeps. The other terms of each row are cheaper to find again than to store."""

    eta: Vector
    deviance: float
    score: Vector


def cached_blocks(X: Matrix) -> list[slice]:
    """Runs of rows that stay in the cache while they are used twice; none if X is not tall."""
    n, p = X.shape
    if n <= 20_000 or not 0 < p <= 200:
        return []
    return list(blocks(X, min(8000 * p, 250_000)))


def one_pass(parts: Iterable["Problem"], beta: Vector) -> Totals:
    """The sums over the problems on successive runs of rows."""
    etas, deviance, score = [], 0.0, np.zeros(len(beta))
    for part in map(copy, parts):  # a copy takes its terms with it when it goes
        etas.append(part.terms(beta).eta)
        deviance += part.deviance(beta)
        score += part.score(beta)
    return Totals(np.concatenate(etas), deviance, score)
