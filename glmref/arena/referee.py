"""The one objective that scores every estimate, its minimum, and the common start."""

from collections.abc import Iterator
from math import inf, nan
from typing import Any

from glmref.arena.trial import Fitter
from glmref.errors import NoFiniteEstimate, NotConverged
from glmref.foundations.likelihood import Problem
from glmref.interface.penalized.scaling import Scaled
from glmref.numerics.arrays import Vector
from glmref.numerics.declaration import EVERY, Method


def _stay(problem: Problem, beta: Vector) -> Iterator[Vector]:
    yield beta


# `fit` starts a stochastic method from a constant mean, which does none of its work for it.
BYSTANDER = Method(_stay, penalties=EVERY, noisy=True)


class Referee:
    """Holds a copy of the problem that no method ever sees.

    Attributes:
        start: A start for everyone, in the user's units.
        convex: Whether every local minimum is known to be global.
        attained: Whether there is a minimum at all.
        best: The lowest objective that it has scored, the default fit's among them.
        proved: Whether the default fit converged.
    """

    def __init__(self, fitter: Fitter, shared: dict[str, Any]) -> None:
        self._opening = fitter(**shared | {"method": BYSTANDER, "max_iter": 0})
        problem, self.start = self._opening._problem, self._opening.beta
        self.aliased, self.penalized = self._opening.aliased, bool(self._opening.lam)
        self.convex = problem.family.concave(problem.link) and not problem.penalty.kind.concavity
        self.best, self.attained, self.proved = inf, True, False
        try:
            self.score(fitter(**shared | {"start": None, "tol": None, "max_iter": None}).beta)
            self.proved = True
        except NoFiniteEstimate:
            self.attained = False
        except NotConverged:
            pass

    def score(self, beta: Vector) -> float:
        """The objective at coefficients in the user's units."""
        opening = self._opening
        if isinstance(opening._layout, Scaled):
            working = opening._layout.from_user(beta)
        else:
            working = opening._design.coordinates.back @ beta
        value = opening._problem.objective(working)
        if not value < inf:  # the change of units can round a point on a wall to just beyond it
            value = opening._problem.objective(working + 1e-11 * (opening._working - working))
        value = value if value < inf else inf
        self.best = min(self.best, value)
        return value

    @property
    def minimum(self) -> float:
        """What gaps are measured from; NaN if there is no minimum."""
        return self.best if self.attained and self.best < inf else nan

    def at_minimum(self, value: float, tol: float) -> bool:
        """Whether a value is as low as a method that stops at this residual can be asked to get."""
        scale = abs(self.minimum) + 1e-3 * self._opening.objective
        return value - self.minimum <= max(tol, 1e-6) * scale + 1e-20
