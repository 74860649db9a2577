"""Least angle regression with the lasso modification (Efron and others, 2004)."""

from collections.abc import Iterator
from math import copysign, inf, nextafter, sqrt

import numpy as np
from scipy.linalg import lapack, qr_delete

from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Vector
from glmref.numerics.declaration import Method
from glmref.numerics.driver import Iterate
from glmref.numerics.line_search import Stalled

TIED = 1 - 1e-11  # two numbers in a ratio above this count as equal
NOISE = 5e-14  # the share of a vector's length that rounding could account for


def lars(problem: Problem, beta: Vector) -> Iterator[Iterate]:
    """Yield each knot from lambda_max down, and last the solution at the problem's lambda."""
    omega, goal = problem.penalty.factors, problem.penalty.lam
    line = Segment(problem, np.where(omega > 0, 0.0, beta))  # step 1
    beta, pull = line.cleaned(line.beta_bar), line.e
    lam = float((np.abs(pull[omega > 0]) / omega[omega > 0]).max(initial=0))
    lam = lam if TIED * lam > goal else goal
    yield Iterate(beta, {"lam": lam})
    switches = 0  # at this knot; only rounding could make them endless
    while lam > goal and switches < 1000 + len(beta) ** 2:
        kappa = line.ratios(beta, pull, lam)  # step 3
        j = int(kappa.argmin())
        least = min(kappa.item(j), (lam - goal) / goal if goal else inf)
        if least > 0:  # step 4
            stay, go = 1 / (1 + least), 1 / (1 + 1 / least)
            beta, pull = line.cleaned(stay * beta + go * line.beta_bar), stay * pull + go * line.e
            beta[line.active & (kappa < least / TIED)] = 0
            lam = min(stay * lam, nextafter(lam, 0)) if TIED * stay * lam > goal else goal
            switches = 0
            yield Iterate(beta, {"lam": lam})
        if lam > goal:  # step 5
            line.drop(j) if line.active[j] else line.add(j, copysign(1, line.e[j]))
            switches += 1
    for _ in range(3 if lam == goal else 0):  # these only correct rounding
        beta = line.refined(beta, lam)
        yield Iterate(beta, {"lam": lam})
    raise Stalled


class Segment:
    """One straight piece of the path: the active columns, their factors QR, and where they lead."""

    def __init__(self, problem: Problem, null: Vector) -> None:
        self.problem, self.omega = problem, problem.penalty.factors
        self.root = np.sqrt(problem.w / problem.total)
        self.X = np.multiply(problem.X, self.root[:, None], order="F")
        n, p = self.X.shape
        self.Q = np.zeros((n, min(n, p)), order="F")  # the first k columns are in use
        self.R = np.zeros((min(n, p), min(n, p)), order="F")
        self.k, self.order, self.signs = 0, np.zeros(p, dtype=np.intp), np.zeros(p)
        self.active = np.zeros(p, dtype=bool)  # penalized, and with a sign
        self.closed = np.zeros(p, dtype=bool)  # in QR, or in its span
        # Solve for the change from the null model, so that a large mean of y costs no digits.
        self.null, self.r = null, self.root * problem.terms(null).r
        noise = NOISE * np.linalg.norm(self.r) + 2e-16 * np.linalg.norm(self.root * problem.y)
        self.least_pull, self.least_beta = noise * problem.spreads, noise / problem.spreads
        self._project()
        for j in np.flatnonzero(self.omega == 0).tolist():
            self.add(j, 0.0)

    def _project(self) -> None:
        """Split r into Q zeta and what is left."""
        self.zeta = self.r.dot(self.Q)
        self.left = self.r - self.Q[:, : self.k].dot(self.zeta[: self.k])
        self._aim()

    def _aim(self) -> None:
        """Step 2: the least-squares fit on the active columns, and the pulls there."""
        self.beta_bar, self.e = self._moved(self.null, self.zeta[: self.k]), self.X.T.dot(self.left)
        self.e[np.abs(self.e) <= self.least_pull] = 0

    def _solve(self, b: Vector, *, transposed: bool = False) -> Vector:
        return lapack.dtrtrs(self.R[:, : self.k], b, 0, transposed)[0] if self.k else b

    def _moved(self, beta: Vector, zeta: Vector) -> Vector:
        """The coefficients whose fitted values are those of beta, plus Q zeta."""
        beta = beta.copy()
        beta[self.order[: self.k]] += self._solve(zeta)
        return beta

    def ratios(self, beta: Vector, pull: Vector, lam: float) -> Vector:
        """Each column's room at this knot, over the amount by which it would overshoot at zero."""
        bound, active = lam * self.omega, self.active
        room = bound - np.sign(self.e) * pull
        room = np.where(active, np.abs(beta), room * (room > (1 - TIED) * bound))
        excess = np.where(self.closed, -self.signs * self.beta_bar, np.abs(self.e))
        crossing = excess > active * self.least_beta
        return np.where(crossing, room, inf) / np.where(crossing, excess, 1.0)

    def cleaned(self, beta: Vector) -> Vector:
        """These coefficients, with a zero for each that is only rounding."""
        return np.where((np.abs(beta) <= self.least_beta) | (self.signs * beta < 0), 0.0, beta)

    def refined(self, beta: Vector, lam: float) -> Vector:
        """The point of this line at lambda, solved for from the residuals of beta."""
        zeta = (self.root * self.problem.terms(beta).r) @ self.Q[:, : self.k]
        forces = (lam * self.omega * self.signs)[self.order[: self.k]]
        return self.cleaned(self._moved(beta, zeta - self._solve(forces, transposed=True)))

    def add(self, j: int, sign: float) -> None:
        """Extend QR by Gram-Schmidt, unless the column adds nothing."""
        k, Q, x, length = self.k, self.Q[:, : self.k], self.X[:, j], self.problem.spreads[j]
        self.closed[j] = True
        border = x.dot(Q)
        q = x - Q.dot(border)
        if q.dot(q) < length**2 / 2:  # cancellation leaves q short of orthogonal
            again = q.dot(Q)
            q, border = q - Q.dot(again), border + again
        corner = sqrt(q.dot(q))
        if corner > 2 * NOISE * length:
            q /= corner
            self.Q[:, k], self.R[:k, k], self.R[k, k] = q, border, corner
            self.k, self.order[k], self.signs[j], self.active[j] = k + 1, j, sign, sign
            self.zeta[k] = q.dot(self.left)
            self.left -= self.zeta[k] * q
            self._aim()

    def drop(self, j: int) -> None:
        """Remove a column from QR by plane rotations."""
        k, place = self.k - 1, int((self.order == j).argmax())
        Q, R = qr_delete(self.Q[:, : k + 1], self.R[: k + 1, : k + 1], place, 1, "col", True, False)
        self.Q[:, :k], self.R[:k, :k] = Q[:, :k], R[:k]
        self.k, self.order[place:k], self.signs[j] = k, self.order[place + 1 : k + 1], 0
        self.active[j] = False
        self.closed = self.active | (self.omega == 0)
        self._project()


METHOD = Method(
    lars,
    families=("gaussian",),
    links=("identity",),
    penalties=("lasso", "adaptive-lasso"),
    penalty="lasso",
    homotopy=True,
    budget=100_000,
)
