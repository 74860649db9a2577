"""The columns on which a penalty acts: centred and scaled one by one, with no p x p matrix."""

from dataclasses import dataclass
from math import inf

import numpy as np

from glmref.interface.data import Data
from glmref.interface.design import Layout
from glmref.numerics.arrays import Mask, Matrix, Vector, blocks
from glmref.numerics.linear import column_squares


@dataclass(frozen=True)
class Scaled(Layout):
    """A working design whose column j is (X_j - centre_j x the intercept's column) / scale_j.

    A column that is left out has an infinite scale, and is all zeros.
    """

    centre: Vector
    scale: Vector
    redundant: Mask

    @property
    def aliased(self) -> tuple[str, ...]:
        return tuple(self.names[j] for j in np.flatnonzero(self.redundant))

    def to_user(self, working: Matrix) -> Matrix:
        beta = working / self.scale
        if self.intercept is not None:
            beta[..., self.intercept] -= beta @ self.centre
        return beta

    def from_user(self, beta: Vector) -> Vector:
        """The working coefficients that give the same eta, but for the columns left out."""
        working = beta * np.where(self.scale < inf, self.scale, 0)
        if self.intercept is not None:
            working[self.intercept] += beta @ self.centre
        return working


def scaled_copy(data: Data, layout: Layout, centring: bool, scaling: bool) -> tuple[Matrix, Scaled]:
    """The rows that count, stored column by column, and the way back to the user's units."""
    X, added, at = data.keep(data.X), int(layout.prepended), layout.intercept
    w = data.keep(data.w) / data.w.sum()
    mean = np.append(np.ones(added), w @ X)
    if not np.isfinite(mean).all():
        data.require_finite_design()
    Z = np.zeros((len(X), len(mean)), order="F")
    for rows in blocks(X, 100_000) if X.flags.c_contiguous else [slice(None)]:
        np.subtract(X[rows].T, mean[added:, None], out=Z[rows].T[added:])
    spread = np.sqrt(column_squares(Z, w))
    for j in np.flatnonzero(~((1e-8 * np.abs(mean) + 1e-140 < spread) & (spread < 1e140))):
        mean[j], spread[j] = _recentre(Z[:, j], mean[j], w)

    scale = np.where(spread > 0, spread, inf) if scaling else np.ones(len(mean))
    centre = np.zeros(len(mean))
    if centring and at is not None:
        Z[:, at] = 1 if added else X[0, at]
        centre = mean / Z[0, at]
    else:
        Z[:, :added], Z[:, added:] = 1, X
    if at is not None:
        centre[at], scale[at] = 0, 1
    if scaling:
        Z *= 1 / scale
    redundant = np.zeros(len(mean), dtype=bool)
    return Z, Scaled(layout.names, at, layout.prepended, centre, scale, redundant)


def _recentre(column: Vector, mean: float, w: Vector) -> tuple[float, float]:
    """Centre again, in place, a column whose spread rounding or overflow may have spoilt.

    One that varies by no more than the rounding of its entries is constant.
    """
    residue = float(w @ column)
    column -= residue
    unit = float(np.abs(column).max())
    if unit <= 1e-15 * abs(mean):
        column[:] = 0
        return mean + residue, 0.0
    return mean + residue, unit * float(np.sqrt(w @ (column / unit) ** 2))
