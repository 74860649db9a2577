"""The origin, the rank and well-conditioned coordinates of a design that arrives in pieces."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from glmref.numerics.arrays import Matrix, Rows, Vector
from glmref.numerics.coordinates import independent_columns
from glmref.numerics.linear import cholesky, gram, qr_factor


def appended(R: Matrix, X: Matrix, w: Vector) -> Matrix:
    """The triangular factor of R'R + X' diag(w) X.

    Cholesky is quicker, but QR takes over wherever forming those products would lose digits.
    """
    G = R.T @ R + gram(X, w)
    if G.diagonal().min() > 1e-200 and (quick := cholesky(G, 1e-3)) is not None:
        return quick
    return qr_factor(np.vstack([R, X]), np.concatenate([np.ones(len(R)), w]))


@dataclass(frozen=True)
class RunningDesign:
    """The rows so far, each less a multiple of its entry in the column `ones`.

    If that column is an intercept, this centres the others, so that a timestamp keeps its digits.
    If it proves not to be constant, this is still an exact change of coordinates.

    Attributes:
        ones: The first column that was all ones in the first batch, or else 0.
        origin: That multiple for each column; all zeros if there was no column of ones.
        R: The triangular factor of the shifted rows.
    """

    ones: int
    origin: Vector
    R: Matrix

    @classmethod
    def around(cls, X: Matrix) -> Self:
        """A design with no rows yet, whose origin is in the middle of these."""
        constant, p = (X == 1).all(axis=0), X.shape[1]
        ones, origin = int(constant.argmax()), np.quantile(X, 0.5, axis=0, method="lower")
        origin[ones] = 0
        return cls(ones, origin * constant.any(), np.zeros((p, p)))

    def shifted(self, X: Matrix) -> Matrix:
        """A copy of the user's rows, about the origin."""
        return X - np.outer(X[:, self.ones], self.origin)

    def to_user(self, beta: Matrix) -> Matrix:
        """Coefficients of the shifted columns, or a column for each set, in the user's units."""
        user = beta.copy()
        user[self.ones] -= self.origin @ beta
        return user

    def including(self, X: Matrix, w: Vector) -> Self:
        """The design with these shifted rows as well."""
        return replace(self, R=appended(self.R, X, w))

    def basis(self) -> tuple[Rows, Matrix, Matrix]:
        """The columns that add something to earlier ones, T, and its left inverse.

        The columns of X T are orthonormal, and T has a row of zeros for each column left out.
        """
        p, lengths = len(self.R), np.hypot.reduce(np.abs(self.R), axis=0)
        units = np.where(lengths > 0, lengths, 1)
        magnitude = 1 + np.abs(self.origin) * lengths[self.ones] / units
        order = sorted(range(p), key=lambda j: j != self.ones)
        kept, Q = independent_columns(self.R / units, magnitude, order)
        T, back = np.zeros((p, len(kept))), Q.T @ self.R
        if len(kept):
            T[kept] = solve_triangular(np.triu(back[:, kept]), np.eye(len(kept)))
        return np.sort(kept), T, back
