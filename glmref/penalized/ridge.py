"""Ridge regression (Hoerl and Kennard, 1970)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import lapack, qr, solve_triangular

from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Matrix, Vector
from glmref.numerics.declaration import Method
from glmref.numerics.linear import cholesky, gram, qr_factor, solve
from glmref.numerics.penalty_base import Level, Separable


class Ridge(Separable):
    """lambda / 2 times the sum of the beta_j^2."""

    name = "ridge"

    def value(self, beta: Vector, lam: Level) -> float:
        return float((lam * beta**2).sum()) / 2

    def slope(self, size: Vector, lam: Level) -> Vector:
        return lam * size

    def bend(self, size: Vector, lam: Level) -> Vector:
        return lam + np.zeros(len(size))

    @staticmethod
    def threshold(v: Any, step: float, lam: Any, shape: float) -> Any:
        return v / (1 + step * lam)


def ridge(problem: Problem, beta: Vector) -> Iterator[Vector]:
    """The first iterate is the solution; any later one only corrects its rounding."""
    X, w, lams = problem.X, problem.w / problem.total, problem.penalty.lams
    used = X.any(axis=0)
    free, held = np.flatnonzero(used & (lams == 0)), np.flatnonzero(used & (lams > 0))
    beta = np.where(used, beta, 0.0)
    if len(held) <= len(X):
        Z = X if used.all() else X[:, used]
        while True:
            beta = beta.copy()
            beta[used] += stacked_step(Z, w, problem.terms(beta).r, lams[used], beta[used])
            yield beta

    # Step 1. Taking the largest columns first keeps the digits of the small ones.
    held = held[np.argsort(-problem.spreads[held] / np.sqrt(lams[held]))]
    root = np.sqrt(lams[held])
    Q, R = qr((X[:, held] / root).T, mode="economic", overwrite_a=True)
    Z, unit = np.hstack([X[:, free], R.T]), np.repeat([0.0, 1.0], [len(free), len(R)])
    beta[held], small = 0, np.append(beta[free], np.zeros(len(R)))
    while True:
        small += stacked_step(Z, w, problem.terms(beta).r, unit, small)
        beta = beta.copy()
        beta[free], beta[held] = small[: len(free)], Q @ small[len(free) :] / root  # step 5
        yield beta


def stacked_step(X: Matrix, w: Vector, r: Vector, lams: Vector, beta: Vector) -> Vector:
    """The way from beta, whose residuals are r, to the solution."""
    R = cholesky(gram(X, w) + np.diag(lams), least=0.01)  # step 2
    if R is not None:
        rough = solve(R, (w * r) @ X - lams * beta)
        return rough + solve(R, (w * (r - X @ rough)) @ X - lams * (beta + rough))
    data = qr_factor(X, w, r)  # step 3
    prior = np.sqrt(lams)[:, None] * np.column_stack([np.eye(len(beta)), -beta])
    top, size = np.vstack([prior, np.zeros(len(data))]), len(data)
    R = lapack.dtpqrt(size, min(size, 32), top, data)[0]  # the QR of two triangles
    delta: Vector = solve_triangular(R[:-1, :-1], R[:-1, -1], check_finite=False)  # step 4
    return delta


METHOD = Method(
    ridge,
    families=("gaussian",),
    links=("identity",),
    penalties=("ridge",),
    penalty="ridge",
    budget=100,
)
