"""One method's line in a comparison."""

from dataclasses import dataclass, field
from math import nan
from typing import Literal

from glmref.numerics.arrays import Rows, Vector

Status = Literal[
    "converged",
    "boundary",
    "local optimum",
    "completed",
    "stopped",
    "timed out",
    "failed",
    "no estimate",
    "refused",
]
ARRIVED = ("converged", "boundary")


@dataclass(frozen=True, eq=False)
class Curve:
    """The course of a run: its start, and then each step.

    Attributes:
        iterations: The steps so far.
        passes: The passes over the data so far.
        time: The seconds so far.
        gap: How far the objective is above its minimum.
        optimality: The optimality residual.
    """

    iterations: Rows
    passes: Vector
    time: Vector
    gap: Vector
    optimality: Vector


@dataclass(frozen=True, eq=False)
class Entry:
    """What one method did. A number that does not apply is NaN.

    Attributes:
        method: Its name.
        status: How it ended. Only `"converged"` and `"boundary"` mean that it reached its goal.
        reason: Why it did not, if it did not.
        same_objective: Whether its goal is the minimum of the shared objective.
        rank: Its place by time, among those that reached that minimum.
        objective: The shared objective at its estimate.
        gap: How far that is above the minimum.
        optimality: The optimality residual; for another estimator, that of its own equations.
        iterations: Its steps.
        passes: The entries of X that it read, as a multiple of all of them.
        passes_estimated: Whether that is extrapolated from the earlier steps.
        time: The seconds that its steps took, without the monitoring.
        support: The number of its coefficients that are not zero, the intercept included.
        beta: Its estimate or last iterate, in the units of X; `None` if it has neither.
        curve: Its course, if it has one on the shared objective.
    """

    method: str
    status: Status
    reason: str = ""
    same_objective: bool = True
    rank: float = nan
    objective: float = nan
    gap: float = nan
    optimality: float = nan
    iterations: float = nan
    passes: float = nan
    passes_estimated: bool = False
    time: float = nan
    support: float = nan
    beta: Vector | None = field(default=None, repr=False)
    curve: Curve | None = field(default=None, repr=False)

    @property
    def converged(self) -> bool:
        """Whether it reached its goal."""
        return self.status in ARRIVED

    @property
    def label(self) -> str:
        """Its name, with a warning unless it reached the minimum of the shared objective."""
        if not self.converged:
            return f"{self.method} ({self.status})"
        return self.method if self.same_objective else f"{self.method} (other estimator)"
