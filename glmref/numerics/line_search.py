"""Backtracking along a direction of descent."""

from typing import Protocol

import numpy as np

from glmref.numerics.arrays import Vector

SUFFICIENT = 0.1


class Objective(Protocol):
    """What a line search needs of the function that it minimizes."""

    def loss(self, beta: Vector) -> float:
        """The value, which is infinite outside the domain."""

    def gradient(self, beta: Vector) -> Vector:
        """The gradient."""


class Stalled(Exception):
    """No step along the direction, however short, lowers the loss."""


def backtrack(objective: Objective, beta: Vector, delta: Vector) -> Vector:
    """The first of beta + delta, beta + delta/2, ... that lowers the loss enough.

    Enough is a tenth of what the slope at beta promises (Armijo's rule).
    """
    loss, slope = objective.loss(beta), float(objective.gradient(beta).dot(delta))
    step, trial = 1.0, beta + delta
    while -np.inf < slope < 0:
        change = objective.loss(trial) - loss
        if abs(change) <= 1e-6 * abs(loss):
            if not np.count_nonzero(trial - beta):
                break
            # Rounding hides so small a change in the loss, but not in its slope.
            change = step * (slope + float(objective.gradient(trial).dot(delta))) / 2
        if change <= SUFFICIENT * step * slope:
            return trial
        if step < 1e-15 and step * -slope < 1e-15 * abs(loss):
            break  # so short a step promises less than the rounding of the loss
        step /= 2
        trial = beta + step * delta
    raise Stalled
