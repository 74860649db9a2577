"""Bias reduction by an adjusted score (Firth, 1993; Kosmidis and Firth, 2009)."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from itertools import count
from math import inf

import numpy as np

from glmref.classical.quasi_newton import Inverse, two_loop
from glmref.foundations.likelihood import Problem
from glmref.foundations.observed_hessian import row_curvatures
from glmref.numerics.arrays import Vector
from glmref.numerics.declaration import Method
from glmref.numerics.driver import Iterate
from glmref.numerics.line_search import SUFFICIENT, Stalled, backtrack
from glmref.numerics.linear import cholesky, factor, gram, leverages, solve
from glmref.numerics.residual import backward_error

# log m' (less a constant) and its two derivatives, zeta and zeta_dot. These forms stay exact
# where m' itself has underflowed.
LOG_SLOPES: dict[str, Callable[[Vector], tuple[Vector, Vector | float, Vector | float]]] = {
    "logit": lambda v: (v - 2 * np.logaddexp(0, v), -np.tanh(v / 2), -1 / (1 + np.cosh(v))),
    "probit": lambda v: (-v * v / 2, -v, -1.0),
    "cloglog": lambda v: (v - (e := np.exp(v.clip(max=300))), 1 - e, -e),
    "cauchit": lambda v: (-np.log(s := 1 + v * v), -2 * v / s, 2 * (v * v - 1) / s**2),
    "log": lambda v: (v, 1.0, 0.0),
}
SEVERAL_ROOTS = "This is a root of the adjusted score, and it need not be the only one."


class Surrogate:
    """F = ell + sum(leverage log m') / 2 with the leverages frozen, as a loss to be lowered."""

    def __init__(self, problem: Problem, leverage: Vector) -> None:
        self.problem, self.leverage = problem, leverage
        self._last: tuple[bytes, list[Vector]] = b"", []

    def adjustment(self, beta: Vector) -> list[Vector]:
        """Each row's leverage log m' / 2, and its first two derivatives in eta."""
        if beta.tobytes() != self._last[0]:
            parts = LOG_SLOPES[self.problem.link.name](self.problem.terms(beta).eta)
            self._last = beta.tobytes(), [self.leverage * part / 2 for part in parts]
        return self._last[1]

    def loss(self, beta: Vector) -> float:
        return self.problem.deviance(beta) / 2 - float(self.adjustment(beta)[0].sum())

    def gradient(self, beta: Vector) -> Vector:
        return -self.problem.score(beta) - self.adjustment(beta)[1] @ self.problem.X

    def inverse(self, beta: Vector, U: Vector) -> Inverse:
        """C0, for Newton's step or, if that has no top or leaves the range, a more cautious one."""
        problem = self.problem
        bends = -row_curvatures(problem, beta) - self.adjustment(beta)[2]
        R, edge = cholesky(gram(problem.X, bends)), problem.etas[1]
        if R is None or (edge < inf and problem.eta(beta + solve(R, U)).max() >= edge):
            W = problem.w * problem.terms(beta).W
            R = factor(problem.X, np.maximum(np.abs(bends), W))
        return partial(solve, R)

    def residual(self, beta: Vector) -> float:
        """The relative change to the rows' terms that would make the slope of F zero."""
        sizes = self.problem.row_sizes(beta) + np.abs(self.adjustment(beta)[1])
        return backward_error(self.problem.X, self.gradient(beta), sizes)


def freeze(problem: Problem, beta: Vector) -> Surrogate:
    """The surrogate whose slope at beta is the adjusted score."""
    return Surrogate(problem, leverages(problem.X, problem.w * problem.terms(beta).W))


def leap(problem: Problem, beta: Vector, U: Vector, delta: Vector) -> Surrogate | None:
    """The surrogate at beta + delta, if the adjusted scores at both ends show enough gain."""
    if not problem.loss(beta + delta) < inf:
        return None
    F = freeze(problem, beta + delta)
    gain = (U - F.gradient(beta + delta)) @ delta / 2
    return F if gain > SUFFICIENT * (U @ delta) else None


def saturated(problem: Problem) -> bool:
    """Whether there are only p distinct rows, so that the root is unique."""
    p, seen = problem.X.shape[1], set()
    for x, offset in zip(problem.X, problem.eta(np.zeros(p)), strict=True):
        seen.add((x.tobytes(), offset))
        if len(seen) > p:
            return False
    return True


def firth(problem: Problem, beta: Vector, *, even_start: bool = True) -> Iterator[Vector | Iterate]:
    """Freeze the leverages, step on the surrogate, and learn what the freezing hides."""
    (n, p), edge = problem.X.shape, problem.etas[1]  # finite only for the log-binomial model
    note = {} if saturated(problem) else {"note": SEVERAL_ROOTS}
    F = Surrogate(problem, np.full(n, p / n))
    with suppress(Stalled):
        while even_start and edge == inf and F.residual(beta) > 0.01:  # step 1
            U = -F.gradient(beta)
            yield (beta := backtrack(F, beta, F.inverse(beta, U)(U)))
    F = freeze(problem, beta)  # step 2
    pairs = deque[tuple[Vector, Vector]](maxlen=20)
    for t in count(1):
        last, U = beta, -F.gradient(beta)
        C0 = F.inverse(beta, U)  # step 3
        delta = two_loop(U, pairs, C0)  # step 4
        if pairs and (ahead := leap(problem, beta, U, delta)):
            beta, F = beta + delta, ahead
        else:  # step 5
            pairs.clear()
            with suppress(Stalled) if t == 1 else nullcontext():  # the start may be a root already
                beta = backtrack(F, beta, C0(U))
            F = freeze(problem, beta)
        move, fall = beta - last, U + F.gradient(beta)  # step 6
        if t >= 5 and move @ fall > 0:
            pairs.append((move, fall))
        yield Iterate(beta, note | {"_residual": F.residual(beta)})
        if problem.terms(beta).eta.max() > edge - 1e-12:  # a mean has reached 1
            raise Stalled


def residual(problem: Problem, beta: Vector, extra: dict[str, float]) -> float:
    """How far the adjusted score is from zero, with the leverages of beta itself."""
    return extra["_residual"]


METHOD = Method(
    firth,
    families=("binomial", "poisson"),
    links=tuple(LOG_SLOPES),
    budget=2000,
    invariant=True,
    residual=residual,
    survives_separation=True,
    with_start={"even_start": False},
)
