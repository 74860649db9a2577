"""Marks a fit's own work apart from the judging of it, so that a comparison can measure it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem


class Watcher(Protocol):
    """What is told of the work."""

    def steps(self, problem: "Problem", steps: Iterator[Any]) -> Iterator[Any]:
        """The same iterates."""

    def working(self, problem: "Problem") -> AbstractContextManager[None]:
        """Encloses work that yields no iterate, such as the choice of a start."""


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
# Whether sequential loops are compiled, whatever their turns so far. They are for a timing, which
# must not depend on what ran before it, and not for a count of the reads that they would hide.
COMPILING: ContextVar[bool | None] = ContextVar("compiling", default=None)


def watched(problem: "Problem", steps: Iterator[Any]) -> Iterator[Any]:
    """The steps, by way of any watcher."""
    watcher = WATCHER.get()
    return steps if watcher is None else watcher.steps(problem, steps)


def working(problem: "Problem") -> AbstractContextManager[None]:
    """Tell any watcher that the enclosed work is the fit's own."""
    watcher = WATCHER.get()
    return nullcontext() if watcher is None else watcher.working(problem)
