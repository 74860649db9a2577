"""How far an estimating equation is from being solved, in terms that have no units."""

from math import inf

import numpy as np
from scipy.linalg import solve_triangular

from glmref.numerics.arrays import Matrix, Vector, largest, smallest
from glmref.numerics.linear import cholesky, gram, solve


def backward_error(X: Matrix, U: Vector, sizes: Vector, normals: Matrix | None = None) -> float:
    """The relative change in the rows' terms u that would turn U = X'u into zero.

    With `sizes` = C, the terms u_i - C_i e_i for e = X (X' diag(C) X)^-1 U sum exactly to zero
    against every column. The result is the largest |e_i|, and infinite if the rows of positive
    size do not determine every coefficient.

    Each row of `normals` points into a constraint that holds with equality, and may add any
    non-negative multiple of itself to U.
    """
    return factored_error(X, U, sizes, cholesky(gram(X, sizes)), normals)


def factored_error(
    X: Matrix, U: Vector, sizes: Vector, R: Matrix | None, normals: Matrix | None = None
) -> float:
    """`backward_error`, given the Cholesky factor of X' diag(C) X or `None` if it has none."""
    if R is None:
        return inf
    if normals is not None:
        from scipy.optimize import nnls

        whitened = solve_triangular(R, np.column_stack([normals.T, -U]), trans="T")
        whitened /= np.abs(whitened).max() or 1
        U = U + nnls(whitened[:, :-1], whitened[:, -1], maxiter=100 * len(normals))[0] @ normals
    errors = np.abs(X @ solve(R, U))
    error = largest(errors if smallest(sizes) > 0 else errors * (sizes > 0))
    return error if error < inf else inf
