"""Carries an active-set step on from a concave penalty's tangent to the penalty itself."""

import numpy as np

from glmref.numerics.arrays import Vector, largest
from glmref.numerics.penalty_base import Separable
from glmref.numerics.penalty_term import Term
from glmref.numerics.updating import UpdatedCholesky


def settle(penalty: Term, factor: UpdatedCholesky, beta: Vector, l1: Vector) -> Vector:
    """Descend on the factor's quadratic plus the penalty, from its minimum with the tangent l1.

    It takes Newton's step where the sum is convex. Elsewhere a new tangent would creep away from
    a saddle, so its step is doubled for as long as that gains. No step touches X.
    """
    kind, beta, pull = penalty.kind, beta.copy(), l1 * np.sign(beta)
    assert isinstance(kind, Separable)
    for _ in range(10):
        active = factor.columns
        lams, b, held = penalty.lams[active], beta[active], pull[active]
        size, signs = np.abs(b), np.sign(b)
        force, bend = held - signs * kind.slope(size, lams), kind.bend(size, lams)
        if not len(b) or largest(np.abs(force)) < 1e-12 * penalty.lam:
            break
        delta = factor.solve_less(force, -bend)
        if delta is None:
            delta, fall, growth = factor.solve(force), force, 2.0
        else:
            fall, growth = force - bend * delta, 0.5
        signs *= lams > 0
        corner = (1 + 1e-12) / max(largest(-signs * delta / (size + 1e-300)), 1e-300)
        curve, slope = fall.dot(delta) / 2, held.dot(delta)
        step, best, lowest = min(1.0, corner), 0.0, kind.value(b, lams) * (1 + 1e-15)
        for _ in range(12):
            height = step * (step * curve - slope) + kind.value(b + step * delta, lams)
            if height < lowest:
                best, lowest = step, height
            if best and (best != step or step == corner):
                break
            step = min(step * growth, corner)
        if not best:
            break
        b = b + best * delta
        stay = (signs * b > 0) | (lams == 0)
        beta[active], pull[active] = np.where(stay, b, 0.0), held - best * fall
        factor.keep(stay)
    return beta
