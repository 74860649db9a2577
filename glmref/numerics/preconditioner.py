"""A running estimate of the loss's Hessian, by which SGD divides its gradients."""

from dataclasses import dataclass
from math import inf

import numpy as np

from glmref.numerics.arrays import Matrix, Vector
from glmref.numerics.linear import cholesky, gram, leverages, solve
from glmref.numerics.mini_batch import MiniBatch, smoothed

RIDGE = 2  # times the trace, over the number of rows sampled
FEW = 512  # rows up to which every step is tested; beyond, the test would be much of its cost


@dataclass(eq=False)
class Preconditioner:
    """M: the Hessian of a few rows from recent mini-batches, plus a ridge that fades.

    Its trace and its shape are averaged apart, so that a wild mini-batch can spoil neither.
    """

    shape: Matrix | float = 0.0
    trace: float = 0.0
    event: float = inf  # the smallest positive response that it has seen
    floor: float = 0.0  # on the trace that sets the ridge, for rare events
    sampled: float = 0.0  # rows, counted as fewer if their weights are unequal
    trusted: float = 0.0  # the least N x slope since a step last passed the test
    covered: bool = False  # whether the samples outweigh the ridge in every direction
    surprised: bool = False  # whether a large mini-batch has held a wild row
    emphasis: Vector | float = 1e-9  # M's diagonal over its usual trace; tiny with no M
    R: Matrix | None = None  # the Cholesky factor of M, once some row has had a curvature
    earlier: Matrix | float = 0.0  # the Hessian of the rows before a late column
    memory: float = 0.0  # the weight with which that is added to M

    def successor(self) -> "Preconditioner":
        """A fresh one. Only the earlier rows can tell a late dummy from the intercept."""
        return Preconditioner(earlier=self.trace * self.shape + self.earlier * min(self.memory, 1))

    def learn(self, batch: MiniBatch, kept: float) -> None:
        """Take in the first rows of this mini-batch, leaving the share `kept` to earlier ones."""
        sample = batch.head(max(4 * batch.X.shape[1], 128))
        if (event := min(self.event, sample.smallest_event())) < self.event or not self.floor:
            self.event, self.floor = event, len(sample.X) * sample.floor(event)
        H = gram(sample.X, sample.share * sample.bends())
        if 0 < (trace := float(H.trace())) < inf:
            self.trace = smoothed(self.trace, trace, kept)
            self.sampled += float(sample.share.sum() ** 2 / sample.share.dot(sample.share))
            self._become(kept * self.shape + (1 - kept) / trace * H, batch)

    def pace(self, batch: MiniBatch, rate: float, seen: int) -> Matrix:
        """Aim the step. Any rows that would overshoot alone are added to M, and returned."""
        self.aim(batch, rate)
        if 0 < batch.rate < rate:  # the samples may have missed such rows, as with a rare dummy
            c = _cautious(batch)
            if (wild := rate * leverages(batch.X, c, self.R) > 1).any():
                self.surprised |= len(c) > FEW
                lasting = np.minimum(c, _fitted(batch, c))
                missed = gram(batch.X[wild], lasting[wild]) * (len(c) / seen)
                self._become(self.shape + 2 * missed / self.trace, batch)
                self.aim(batch, rate)
                return np.asarray(batch.X[wild])
        return batch.X[:0]

    def _become(self, shape: Matrix, batch: MiniBatch) -> None:
        H = self.trace * shape + self.memory * self.earlier
        ridge = RIDGE * max(self.trace, self.floor) / self.sampled * np.eye(len(H))
        # A shape that would leave M all but singular is ignored.
        if (R := cholesky(H + ridge)) is not None:
            self.shape, self.R, self.covered = shape, R, cholesky(H - 3 * ridge) is not None
            diagonal = H.diagonal() + ridge.diagonal()
            # A wild row pins its coefficients down, unless `_cautious` has inflated its curvature.
            wild = 0 if batch.family.means == (0, 1) else self.trace * (shape.trace() - 1)
            self.emphasis = diagonal / (diagonal.sum() - max(wild, 0))

    def aim(self, batch: MiniBatch, rate: float) -> None:
        """Set the direction to M^-1 gradient, and the rate to this one unless it overshoots."""
        if self.R is None:
            batch.rate = 0.0
            return
        if not batch.terms.d.max() < inf:
            batch.restrain(rate * leverages(batch.X, batch.share, self.R))
        gradient, N = batch.gradient(), len(batch.X)
        batch.direction, batch.rate = solve(self.R, gradient), rate
        slope = float(gradient.dot(batch.direction))
        if N > FEW and self.covered and not self.surprised and N * slope < 2 * self.trusted:
            self.trusted = min(self.trusted, N * slope)
            return
        bend = float(_cautious(batch).dot((batch.X @ batch.direction) ** 2))
        self.trusted = N * slope
        if rate * bend > slope:
            batch.rate, self.trusted = slope / bend, 0.0


def _cautious(batch: MiniBatch) -> Vector:
    """The rows' weighted curvatures. A badly fitted proportion is flat, but not further on."""
    if batch.family.means != (0, 1):
        return batch.share * batch.bends()
    further = np.where(batch.terms.d < inf, np.abs(batch.u * batch.terms.q) / 2, 0)
    return batch.share * np.maximum(batch.bends(), further)


def _fitted(batch: MiniBatch, c: Vector) -> Vector:
    """The weighted curvatures that the rows will have once they are fitted, or a typical one."""
    if batch.family.means == (0, 1):
        return c
    exact = batch.share * batch.evaluate(batch.eta + batch.gaps()).W
    return np.fmax(exact, batch.share * np.median(batch.bends()))
