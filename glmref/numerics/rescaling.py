"""Gives an online method columns of similar size, judged from the first rows of its stream.

Only an unpenalized estimate may be found this way, since it alone does not depend on units.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from glmref.numerics.arrays import Matrix, Vector
from glmref.numerics.driver import Iterate
from glmref.numerics.mini_batch import screen
from glmref.numerics.stream import OPENING, Learner, joined, screens

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem


def centre_and_scale(X: Matrix, intercept: bool) -> tuple[Vector, Vector]:
    """What to subtract from each column and divide it by; 0 and 1 unless that is badly needed.

    A column's size is that of its nonzero entries, so that a rare dummy is left as it is.
    """
    mean, spread = X.mean(axis=0), X.std(axis=0)
    varies = spread > 1e-12 * np.abs(mean)
    centre = np.where(intercept & (np.abs(mean) > spread) & varies, mean, 0.0)
    Z = X - centre
    size = np.sqrt((Z * Z).sum(axis=0) / np.count_nonzero(Z, axis=0).clip(1))
    size = np.where(varies, size, np.maximum(size, 1))  # one that has yet to vary may be far larger
    size = np.where((size > 0) & (size < np.inf), size, 1.0)
    return centre, size if size.max() > 3 * size.min() else np.ones(len(size))


@dataclass(frozen=True)
class Rescaled:
    """A learner that works on (X - centre) / scale, and reports in the units of X."""

    inner: Learner
    intercept: bool  # whether the first column is one of ones
    waiting: "Problem | None" = None
    units: tuple[Vector, Vector] | None = None

    @property
    def screens(self) -> bool:
        """Whether it fails by itself on any entry of X that is not finite."""
        return screens(self.inner)

    def absorbed(self, batch: "Problem") -> Self:
        if self.units is not None:
            return self._fed(batch, self.units)
        rows = joined(self.waiting, batch)
        if len(rows.y) < OPENING:
            screen(rows.X)
            return replace(self, waiting=rows.rows(np.arange(len(rows.y))))
        return self._opened(rows)

    def glance(self) -> Vector:
        last = self._flushed()
        return last._to_user(last.inner.glance())

    def finish(self) -> Iterate:
        last = self._flushed()
        working, extra = last.inner.finish()
        return Iterate(last._to_user(working), extra)

    def _flushed(self) -> Self:
        return self if self.waiting is None else self._opened(self.waiting)

    def _to_user(self, working: Vector) -> Vector:
        assert self.units is not None
        centre, scale = self.units
        beta = working / scale
        beta[0] -= beta @ centre
        return beta

    def _opened(self, rows: "Problem") -> Self:
        return self._fed(rows, centre_and_scale(rows.X[:OPENING], self.intercept))

    def _fed(self, rows: "Problem", units: tuple[Vector, Vector]) -> Self:
        centre, scale = units
        if centre.any() or (scale != 1).any():
            rows = replace(rows, X=rows.X - centre)
            rows.X /= scale
        return replace(self, inner=self.inner.absorbed(rows), waiting=None, units=units)
