"""Measures a method's own work, apart from the monitoring that goes on between its steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from time import perf_counter as clock
from typing import Any
from weakref import WeakKeyDictionary

from glmref.arena.counting import counted
from glmref.foundations.likelihood import Problem
from glmref.numerics.driver import Iterate

OVERRUN = 8  # times its limit that a count may run over, to finish a step


class OutOfTime(Exception):
    """The limit passed at a point where the method had no iterate to give."""


class Meter:
    """Adds up the seconds that one run works for or, if it `counts`, the entries of X it reads.

    A problem keeps its last evaluation. So that the monitor's evaluations are no gift to the
    method, nor the method's to the monitor, the work is done on a twin with a memory of its own.

    Attributes:
        total: The cost so far.
        legs: For each sequence of iterates, the total at its start and after each step.
        calls: The steps asked for, including a last one that gave no iterate.
        last: The last iterate.
        expired: Whether `limit` ended the run. It is in seconds from the first work.
    """

    def __init__(self, limit: float = inf, *, counts: bool = False) -> None:
        self.limit, self.counts = limit, counts
        self.total, self.calls, self.expired = 0.0, 0, False
        self.legs: list[list[float]] = []
        self.last: Any = None
        self._deadline: float | None = None

    def twin(self, problem: Problem) -> Problem:
        """The same problem, with nothing evaluated."""
        twin = replace(problem, X=counted(problem.X, self._read if self.counts else None))
        twin.penalty, twin.columns = problem.penalty, problem.columns
        return twin

    def late(self) -> bool:
        """Whether the limit has passed."""
        if self._deadline is None:
            self._deadline = clock() + self.limit
        elif clock() > self._deadline:
            self.expired = True
        return self.expired

    @contextmanager
    def charged(self) -> Iterator[None]:
        """Charge the enclosed work."""
        began = clock()
        try:
            yield
        finally:
            self.total += 0 if self.counts else clock() - began

    def follow(self, steps: Iterator[Any]) -> Iterator[Any]:
        """The steps, each charged, until the limit has passed."""
        leg = [self.total]
        self.legs.append(leg)
        while not self.late():
            self.calls += 1
            with self.charged():
                step = next(steps, _END)
            if step is _END:
                return
            leg.append(self.total)
            self.last = step.beta if isinstance(step, Iterate) else step
            yield step

    def _read(self, entries: int) -> None:
        self.total += entries
        if self._deadline is not None and clock() > self._deadline + OVERRUN * self.limit:
            self.expired = True
            raise OutOfTime


class Overseer:
    """The watcher of a fit that is not one generator: the default recipe, or a correction.

    Such a fit hands one problem to its steps and to its monitor, so the problem borrows its
    twin's memory for the length of each step.
    """

    def __init__(self, meter: Meter, penalty: str | None) -> None:
        """Fits that come before the first with this penalty only set it up, and are not charged."""
        self.meter, self._awaited, self._inside = meter, penalty, False
        self._twins = WeakKeyDictionary[Problem, Problem]()

    def steps(self, problem: Problem, steps: Iterator[Any]) -> Iterator[Any]:
        if self._inside:  # a sub-problem, which is one of many or may take many steps
            self._require_time()
            return self._in_time(steps)
        if self._ignores(problem):
            return steps
        return self._then_check(self.meter.follow(self._borrowing(problem, steps)))

    @contextmanager
    def working(self, problem: Problem) -> Iterator[None]:
        if self._inside or self._ignores(problem):
            yield
        else:
            with self._borrowed(problem), self.meter.charged():
                yield

    def _ignores(self, problem: Problem) -> bool:
        if problem.penalty.kind.name == self._awaited:
            self._awaited = None
        if self._awaited is None and problem not in self._twins:
            self._twins[problem] = self.meter.twin(problem)
        return self._awaited is not None

    @contextmanager
    def _borrowed(self, problem: Problem) -> Iterator[None]:
        own, self._inside = problem.__dict__, True
        problem.__dict__ = self._twins[problem].__dict__
        try:
            yield
        finally:
            problem.__dict__, self._inside = own, False

    def _borrowing(self, problem: Problem, steps: Iterator[Any]) -> Iterator[Any]:
        while True:
            with self._borrowed(problem):
                step = next(steps, _END)
            if step is _END:
                return
            yield step

    def _in_time(self, steps: Iterator[Any]) -> Iterator[Any]:
        for step in steps:
            self._require_time()
            yield step

    def _require_time(self) -> None:
        if self.meter.late():
            raise OutOfTime

    def _then_check(self, steps: Iterator[Any]) -> Iterator[Any]:
        yield from steps
        if self.meter.expired:
            raise OutOfTime


_END = object()
