"""The minimax concave penalty (Zhang, 2010)."""

from typing import Any

import numpy as np

from glmref.foundations.penalties import shrink
from glmref.numerics.arrays import Vector
from glmref.numerics.penalty_base import Level, Separable, constant

CALL = "glmref.fit(X, y, link, penalty=glmref.MCP(gamma=3), lam=lam)"


class MCP(Separable):
    """A lasso whose slope falls steadily, to zero at gamma lambda.

    Args:
        gamma: Above 1. The larger it is, the nearer the penalty is to the lasso.
    """

    name = "mcp"

    def __init__(self, gamma: float = 3) -> None:
        self.gamma = self.shape = constant("gamma", gamma, 1, above=True)
        self.concavity = 1 / self.gamma

    def value(self, beta: Vector, lam: Level) -> float:
        size = np.minimum(np.abs(beta), self.gamma * lam)
        return float(np.vdot(size, lam - size / (2 * self.gamma)))

    def slope(self, size: Vector, lam: Level) -> Vector:
        return np.maximum(lam - size / self.gamma, 0)

    def bend(self, size: Vector, lam: Level) -> Vector:
        return np.where(size < self.gamma * lam, -self.concavity, 0.0)

    @staticmethod
    def threshold(v: Any, step: float, lam: Any, gamma: float) -> Any:
        stretched = shrink(v, step * lam) / (1 - step / gamma)
        return np.minimum(np.maximum(stretched, -np.abs(v)), np.abs(v))

    def prox(self, v: Vector, step: float, lam: Level) -> Vector:
        if step < self.gamma:
            return super().prox(v, step, lam)
        return np.where(np.abs(v) > lam * np.sqrt(step * self.gamma), v, 0.0)  # all or nothing

    def __repr__(self) -> str:
        return f"MCP(gamma={self.gamma:g})"
