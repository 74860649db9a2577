"""Implicit SGD (Toulis and Airoldi, 2017), in mini-batches (Asi, Chadha, Cheng and Duchi, 2020)."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from glmref.numerics.arrays import Vector
from glmref.numerics.declaration import CONVEX
from glmref.numerics.mini_batch import MiniBatch
from glmref.numerics.online import online
from glmref.streaming.sgd import SGD

RESIDUAL = 1e-6  # relative; the Newton step that follows about squares it
MARGIN = 1e-11  # how far inside its bracket a trial stays, in proportion


@dataclass(eq=False, kw_only=True)
class ImplicitSGD(SGD):
    """Step along the score that each row will have after its step."""

    precondition: bool = field(default=False, init=False)

    stable: ClassVar[bool] = True

    def move(self, batch: MiniBatch) -> Vector:
        norms = np.einsum("ij,ij->i", batch.X, batch.X)
        # Moves are averaged, which is safe at any rate. The default rate is safe already, so its
        # moves are made shorter and added, which has less bias.
        divisor = 1 if self.step is None else len(norms)
        zeta = solve(batch, batch.rate * divisor * batch.share * norms)  # steps 1 to 3
        return np.where(norms > 0, zeta / (divisor * norms), 0) @ batch.X  # step 4


def bracket(batch: MiniBatch, reach: Vector) -> tuple[Vector, Vector]:
    """The direction in which each eta moves, and a bound on the distance."""
    valid, gap, u = batch.terms.d < np.inf, batch.gaps(), batch.terms.q * batch.terms.r
    sign = np.sign(np.where(valid, u, np.where(np.isnan(gap), -batch.eta, gap)))
    explicit = np.where(valid, reach * np.abs(u), np.inf)
    return sign, np.minimum(explicit, np.where(sign * gap >= 0, np.abs(gap), np.inf)).clip(0, 1e100)


def solve(batch: MiniBatch, reach: Vector) -> Vector:
    """Each row's root of zeta = reach u(eta + zeta), by Newton's method within a bracket."""
    sign, high = bracket(batch, reach)  # step 2
    low = size = np.zeros(len(reach))
    terms, last = batch.terms, np.full(len(reach), np.inf)
    # A trial with no valid mean has gone too far, unless the row began without one.
    outside = np.where(terms.d < np.inf, np.inf, -np.inf)
    for _ in range(200):  # step 3
        excess = np.where(terms.d < np.inf, size - sign * reach * terms.q * terms.r, outside)
        slope = 1 + reach * (terms.W - terms.r * terms.q_dot)
        low, high = np.where(excess < 0, size, low), np.where(excess > 0, size, high)
        newton = size - excess / np.where((slope > 0) & (slope < np.inf), slope, 1)
        done = (np.abs(excess) <= RESIDUAL * size) | (high - low <= 3 * MARGIN * high)
        if done.all():
            break
        trial = np.minimum(np.maximum(newton, low * (1 + MARGIN)), high * (1 - MARGIN))
        middle = np.expm1((np.log1p(low) + np.log1p(high)) / 2)  # a bracket may span 100 decades
        trial = np.where(done, size, np.where(np.abs(trial - size) < last / 2, trial, middle))
        size, last = trial, np.abs(trial - size)
        terms = batch.evaluate(batch.eta + sign * size)
    return sign * np.clip(newton, low, high)


METHOD = online(ImplicitSGD, CONVEX)
