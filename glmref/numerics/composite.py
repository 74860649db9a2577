"""Curvature, progress and optimality for a smooth loss plus a penalty."""

from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from glmref.numerics.arrays import Vector, largest
from glmref.numerics.line_search import SUFFICIENT, Stalled

if TYPE_CHECKING:
    from glmref.foundations.families import Terms
    from glmref.foundations.likelihood import Problem


def exact_bends(problem: "Problem", beta: Vector) -> Vector:
    """The c for which X' diag(c) X is the Hessian of the loss. Some may be negative."""
    terms = problem.terms(beta)
    return (terms.W - terms.r * terms.q_dot) * (problem.w / problem.total)


def convex_bends(problem: "Problem", beta: Vector) -> Vector:
    """Those c, each raised to a share of its Fisher weight so that they are all positive."""
    share = 1e-6 if problem.family.concave(problem.link) else 0.1
    least = problem.terms(beta).W * (problem.w * (share / problem.total))
    return np.maximum(exact_bends(problem, beta), least + 1e-100 * min(largest(least) or 1, 1))


def kkt_residual(problem: "Problem", beta: Vector) -> float:
    """The largest force that the penalty leaves unbalanced, as a share of the largest pull.

    Both are measured per unit of a column's size. The pull is allowed a little more, for the
    rounding of eta, which matters only if the fit is all but exact.
    """
    pull = -problem.gradient(beta)
    imbalance = problem.penalty.imbalance(beta, pull)
    if problem.penalty.kind.ties and (face := problem.penalty.face(beta)):
        # Tied coefficients move as one, so the force on them all goes by their common size.
        common = face.project(imbalance)
        share = problem.spreads / np.maximum(problem.spreads, face.project(problem.spreads))
        imbalance = (imbalance - common) + common * share
    parts = kkt_parts(problem, beta, problem.terms(beta), pull, imbalance)
    unbalanced, yardstick = map(float, parts)
    if not unbalanced:
        return 0.0
    return unbalanced / yardstick if unbalanced < inf and 0 < yardstick < inf else inf


def kkt_parts(
    problem: "Problem", beta: Vector, terms: "Terms", pull: Vector, imbalance: Vector
) -> tuple[Vector, Vector]:
    """That residual's numerator and denominator. Each array may have a row for each beta."""
    eta, _, r, q, q_dot, W, _ = terms
    parts = beta * problem.spreads  # which may cancel
    size = np.maximum(_top(eta), np.sqrt(np.einsum("...j,...j", parts, parts)))[..., None]
    low, high = problem.etas
    if low > -inf or high < inf or (problem.link.power or 0) < 0:
        # Beside a wall or a pole the score is so steep that rounding would excuse anything.
        size = np.minimum(size, 1e8 * np.minimum(np.abs(eta), np.minimum(eta - low, high - eta)))
    blur = np.abs(q * r) + np.abs(W - r * q_dot) * size
    rounding = 1e-7 * np.sqrt((blur * blur).dot(problem.w) / problem.total)
    return _top(imbalance / problem.spreads), _top(pull / problem.spreads) + rounding


def _top(v: Vector) -> Any:
    """The largest size in a vector, or in each row of a matrix."""
    return largest(np.abs(v)) if v.ndim == 1 else np.abs(v).max(axis=1)


class Origin:
    """A point from which to measure changes, including those that rounding would hide."""

    def __init__(self, problem: "Problem", beta: Vector) -> None:
        self.problem, self.beta = problem, beta
        self.loss, self.gradient = problem.loss(beta), problem.gradient(beta)
        self.penalty = problem.penalty.value(beta)

    def loss_change(self, trial: Vector) -> float:
        """L(trial) - L(beta); infinite if the trial overflows or has an invalid mean."""
        change = self.problem.loss(trial) - self.loss
        if abs(change) <= 1e-6 * abs(self.loss):  # too small to show in the loss, but not its slope
            return float((self.gradient + self.problem.gradient(trial)) @ (trial - self.beta)) / 2
        return change if change < inf else inf

    def change(self, trial: Vector) -> float:
        """The change in the objective, less the most that could be rounding in the penalty."""
        rise = self.problem.penalty.value(trial) - (1 + 4e-15) * self.penalty
        return self.loss_change(trial) + rise


def advance(problem: "Problem", beta: Vector, target: Vector) -> Vector:
    """The first of the target, the point half-way to it, ... that lowers the objective enough.

    Enough is a tenth of what the loss's tangent and the penalty promise (Tseng and Yun, 2009).
    """
    origin, delta = Origin(problem, beta), target - beta
    promised = min(float(origin.gradient.dot(delta)) + problem.penalty.rise(beta, target), 0.0)
    step, trial = 1.0, target
    while step > 1e-120 and np.count_nonzero(trial != beta):
        if origin.change(trial) <= SUFFICIENT * step * promised:
            return trial
        step /= 2
        trial = beta + step * delta
    raise Stalled
