"""Replaces the many rows of a least-squares problem by a few that give the same loss."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import solve_triangular

from glmref.numerics.arrays import Vector
from glmref.numerics.linear import cholesky, gram, qr_factor

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem


def compressed(problem: "Problem", beta: Vector) -> "Problem":
    """The same objective from p + 1 rows, if that is far fewer. beta should explain y's mean.

    With R'R = X'wX, the loss is that of the design R, plus a constant that the last row holds.
    """
    X, (n, p) = problem.X, problem.X.shape
    if not problem.quadratic or n < 2 * p + 2:
        return problem
    w, r = problem.w / problem.total, problem.terms(beta).r
    R = cholesky(gram(X, w), least=1e-4)
    if R is not None:
        along = solve_triangular(R, -problem.gradient(beta), trans="T")
        left = w @ r**2 - along @ along
    if R is not None and left > 1e-4 * (along @ along):
        R, rest = np.vstack([R, np.zeros(p)]), np.append(along, np.sqrt(left))
    else:  # squares would lose too many digits
        both = qr_factor(X, w, r)
        R, rest = both[:, :p], both[:, p]
    Z = np.asfortranarray(R) * np.sqrt(p + 1)
    small = replace(problem, X=Z, y=Z @ beta + rest * np.sqrt(p + 1), w=np.ones(p + 1), offset=None)
    small.penalty = problem.penalty
    return small
