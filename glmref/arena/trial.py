"""Runs one entrant through `fit`, and finds what each of its steps cost."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar, copy_context
from copy import deepcopy
from dataclasses import dataclass, replace
from inspect import Parameter, Signature
from itertools import islice
from math import inf, nan
from typing import Any, TypeVar

import numpy as np

from glmref.arena.entrants import Entrant
from glmref.arena.meter import Meter, Overseer
from glmref.errors import GLMError, InputError
from glmref.foundations.likelihood import Problem
from glmref.interface import catalogue
from glmref.interface.result import Fit
from glmref.numerics.arrays import Vector
from glmref.numerics.declaration import Method
from glmref.numerics.driver import Diverged, Trace
from glmref.numerics.line_search import Stalled
from glmref.numerics.watching import COMPILING, WATCHER

T = TypeVar("T")
Fitter = Callable[..., Fit]  # `fit`, with the data and the link filled in
Outcome = Fit | BaseException

REPEATS, ENOUGH = 4, 0.05  # a run is timed again up to so often, until it has had so many seconds
LONG = 0.2  # seconds beyond which a run of even steps is not worth timing twice
COUNTING_TIME = 0.5  # the least that a count is allowed
FAULTS = Exception, SystemExit  # what ends one method's run, but not the comparison


@dataclass(frozen=True)
class Result:
    """How a run ended, and its cost at the start and after each step. The last entry is the whole.

    Attributes:
        estimated: Whether there was no time to count the reads of every step.
    """

    outcome: Outcome
    trace: Trace | None
    expired: bool
    seconds: Vector
    reads: Vector
    estimated: bool = False


class Trial:
    """One entrant's run under the monitor, which can then be repeated to time and count it."""

    def __init__(self, fitter: Fitter, entrant: Entrant, penalty: str | None, limit: float) -> None:
        self.fitter, self.entrant, self.method = fitter, entrant, entrant.method
        # The default recipe is also the yardstick, so it is always let finish.
        self.limit = limit if self.method else inf
        self.penalty = penalty or (self.method.penalty if self.method else None)
        self._is_card = any(self.method is card for card in catalogue.methods().values())
        self._task: tuple[Problem, Vector, dict[str, Any]] | None = None

    def run(self) -> Result:
        """The outcome, with the quickest of several timings."""
        return _within(COMPILING, True, self._run)

    def _run(self) -> Result:
        outcome, first = self._attempt()
        best = self._quickest(first, outcome)
        if first.expired and first.total - best.total > self.limit / 4:  # spent on a one-time cost
            outcome, first = self._attempt()
            best = self._quickest(first, outcome)
        trace: Trace | None = getattr(outcome, "trace", None)
        if trace is None:
            return Result(outcome, None, first.expired, np.zeros(0), np.zeros(0))
        steps = len(trace) - 1
        seconds, reads = _costs(best, steps), np.full(steps + 1, nan)
        # Counting slows a run, and keeps its loops in Python, so it has a limit of its own.
        opening = seconds[min(2, steps)] if self._single else inf
        counter = Meter(max(self.limit / 6, COUNTING_TIME, opening), counts=True)
        if _within(COMPILING, False, lambda: self._repeat(counter, first)) or counter.expired:
            reads = _extrapolated(counter, steps) if counter.expired else _costs(counter, steps)
        if steps and not reads[-1]:  # the method took X out of numpy's sight
            reads[:] = nan
        return Result(outcome, trace, first.expired, seconds, reads, counter.expired)

    @property
    def _single(self) -> bool:
        """Whether all its work is that of one generator."""
        return self.method is not None and not self.method.corrects

    def _attempt(self) -> tuple[Outcome, Meter]:
        meter = Meter(self.limit)
        try:
            return self._fit(meter), meter
        except FAULTS as error:
            stepped = self._single and any(leg[1:] for leg in meter.legs)
            if stepped and isinstance(error, InputError):
                return GLMError(str(error)), meter  # after a step, it is too late to be a refusal
            return error.with_traceback(None), meter

    def _fit(self, meter: Meter) -> Fit:
        overseer = None if self._single else Overseer(meter, self.penalty)

        def iterate(problem: Problem, beta: Vector, *more: Any, **options: Any) -> Iterator[Any]:
            assert self.method is not None
            if overseer is None:
                self._task = problem, beta.copy(), options
                return self._steps(meter)
            with overseer.working(problem):
                return iter(list(self.method.iterate(problem, beta, *more, **options)))

        method = None
        if self.method:
            iterate.__name__ = self.entrant.name
            vars(iterate)["__signature__"] = _signature(self.method)
            method = replace(self.method, iterate=iterate)
        return _within(WATCHER, overseer, lambda: self.fitter(method=method, **self.entrant.config))

    def _steps(self, meter: Meter) -> Iterator[Any]:
        assert self.method is not None
        assert self._task is not None
        problem, start, options = self._task
        if not self._is_card:  # what it writes into X or y must reach no monitor and no later run
            problem = deepcopy(problem)
        return meter.follow(_lazily(self.method, meter.twin(problem), start, options))

    def _repeat(self, meter: Meter, first: Meter) -> bool:
        """Do the first run's work again, and say whether that took as many steps."""
        try:
            if not self._single:
                self._fit(meter)
            elif self._task:
                with suppress(Stalled, Diverged):
                    deque(islice(self._steps(meter), first.calls), maxlen=0)
        except FAULTS:  # as the first run may have done
            pass
        return meter.calls == first.calls

    def _quickest(self, first: Meter, outcome: Outcome) -> Meter:
        """Imports and compilation fall in one step of one run, so another run is free of them."""
        steps = np.diff(first.legs[0] if self._single and first.legs else [0.0])
        even = len(steps) > 2 and np.max(steps) - np.median(steps) < first.total / 20
        if (first.total > LONG and even) or not hasattr(outcome, "trace"):
            return first
        best, spent = first, 0.0
        for _ in range(REPEATS):
            meter = Meter()
            if self._repeat(meter, first) and meter.total < best.total and _agree(meter, first):
                best = meter
            if (spent := spent + meter.total) > ENOUGH:
                break
        return best


def _agree(repeat: Meter, first: Meter) -> bool:
    """Whether a repeat ended where the run that is scored did, so that its time is that run's."""
    if repeat.last is None or first.last is None:
        return repeat.last is first.last
    return np.shape(repeat.last) == np.shape(first.last) and np.allclose(repeat.last, first.last)


def _signature(method: Method) -> Signature:
    """That of a generator with this method's options."""
    first = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in ("problem", "beta")]
    options = [Parameter(k, Parameter.KEYWORD_ONLY, default=v) for k, v in method.options.items()]
    return Signature(first + options)


def _lazily(
    method: Method, problem: Problem, start: Vector, options: dict[str, Any]
) -> Iterator[Any]:
    """The steps, with whatever the method does before it has a generator put into the first."""
    yield from method.steps(problem, start, options)


def _within(variable: ContextVar[Any], value: object, job: Callable[[], T]) -> T:
    context = copy_context()
    context.run(variable.set, value)
    return context.run(job)


def _costs(meter: Meter, steps: int) -> Vector:
    """The cost up to each step of the leg that gave the estimate."""
    known = next((leg[:-1] for leg in meter.legs if len(leg) == steps + 1), [0.0] * steps)
    return np.append(known, meter.total)


def _extrapolated(meter: Meter, steps: int) -> Vector:
    """The same for a single generator, of which only the first steps were measured."""
    known = meter.legs[0][: steps + 1]
    if len(known) < 2:
        return np.full(steps + 1, nan)
    half = (len(known) - 1) // 2  # the later steps are the better guide to those that follow
    rate = (known[-1] - known[half]) / (len(known) - 1 - half)
    return np.append(known, known[-1] + rate * np.arange(1, steps + 2 - len(known)))
