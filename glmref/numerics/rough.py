"""A design in single precision: half as much to read, for products that need only a few digits."""

import numpy as np
from numpy.typing import NDArray

from glmref.numerics.arrays import Matrix, Rows, Vector

ROUNDING = 2.0**-24
Single = NDArray[np.float32]


class Rough:
    """The columns of X, each divided by its spread so that no entry leaves the range."""

    def __init__(self, X: Matrix, spreads: Vector) -> None:
        self.spreads, self.Z = spreads, np.empty_like(X, dtype=np.float32)
        np.multiply(X, 1 / spreads, out=self.Z, casting="same_kind")
        self._columns, self._part = np.arange(len(spreads)), self.Z

    def part(self, columns: Rows) -> Single:
        """These columns of Z. The last request is kept, since it tends to be repeated."""
        if not np.array_equal(columns, self._columns):
            self._columns, self._part = columns, self.Z[:, columns]
        return self._part

    def bounds(self, u: Matrix, w: Vector) -> Matrix:
        """|u X|, rounded up by more than single precision can have cost. w gave the spreads.

        A sum of n products errs by at most n + 3 compounded roundings of their total size, and
        Cauchy-Schwarz bounds that. With very many rows, the bound is correct but loose.
        """
        size = np.sqrt((u * u) @ (w.sum() / w))[:, None] + 1e-300
        products = np.abs(self.Z.T @ (u / size).astype(np.float32).T).T.astype(float)
        bounds: Matrix = (products + np.expm1((len(w) + 3) * ROUNDING)) * size * self.spreads
        return bounds
