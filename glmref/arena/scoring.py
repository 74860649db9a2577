"""Turns the results of trials into entries, and puts those in order."""

from dataclasses import replace
from math import inf, isnan, nan

import numpy as np

from glmref.arena.entrants import Entrant
from glmref.arena.entry import Curve, Entry, Status
from glmref.arena.referee import Referee
from glmref.arena.trial import Result
from glmref.errors import GLMError, InputError, NoFiniteEstimate
from glmref.interface.request import Request
from glmref.interface.requirements import UNSETTLED
from glmref.interface.result import Fit
from glmref.numerics.arrays import Vector

TIMED_OUT = "time_limit stopped the iteration before it reached an optimum"
ABOVE = "it met its stopping rule at a point that is not the lowest of the shared objective"


def scored(entrant: Entrant, result: Result, request: Request, referee: Referee | None) -> Entry:
    """The entry. Its gaps are still measured from zero, since the minimum may yet fall."""
    trace, ranked = result.trace, entrant.ranked
    entry = Entry(entrant.name, *_ending(result), ranked)
    if trace is None:
        return entry
    passes = result.reads / (len(request.data.keep(request.data.y)) * len(request.layout.names))
    beta = _estimate(result.outcome, request) if isinstance(result.outcome, Fit) else trace.beta[-1]
    corrects = entrant.method is not None and entrant.method.corrects
    entry = replace(
        entry,
        optimality=nan if corrects else float(trace.optimality[-1]),
        iterations=nan if corrects else len(trace) - 1,
        passes=float(passes[-1]),
        passes_estimated=result.estimated,
        time=float(result.seconds[-1]),
    )
    if corrects or np.isfinite(beta).all():
        entry = replace(entry, beta=beta, support=int(np.count_nonzero(np.nan_to_num(beta))))
    if not ranked or referee is None:
        return entry
    objective = inf if entry.beta is None else referee.score(beta)
    values = np.append(trace.loss[:-1], objective)
    curve = Curve(np.arange(len(trace)), passes, result.seconds, values, trace.optimality)
    return replace(entry, objective=objective, curve=curve)


def standings(entries: list[Entry], referee: Referee | None, tol: float) -> tuple[Entry, ...]:
    """The entries with their gaps and ranks, the best first."""
    if referee is not None:
        entries = [_measured(entry, referee, tol) for entry in entries]
    times = [entry.time for entry in entries if entry.same_objective and entry.converged]
    entries = [
        replace(entry, rank=1 + sum(time < entry.time for time in times))
        if entry.same_objective and entry.converged
        else entry
        for entry in entries
    ]
    return tuple(sorted(entries, key=_place))


def _ending(result: Result) -> tuple[Status, str]:
    outcome = result.outcome
    if isinstance(outcome, NoFiniteEstimate):
        return "no estimate", str(outcome)
    if result.expired:
        return "timed out", TIMED_OUT
    if isinstance(outcome, Fit):
        arrived = outcome.status in ("converged", "boundary")
        return outcome.status, "" if arrived else UNSETTLED[outcome.status]
    if isinstance(outcome, GLMError):
        return "refused" if isinstance(outcome, InputError) else "failed", str(outcome)
    return "failed", f"{type(outcome).__name__}: {outcome}"


def _estimate(fit: Fit, request: Request) -> Vector:
    """Every coefficient. A correction has NaN for one that it left out, and may give only some."""
    names, beta = request.layout.names, np.nan_to_num(fit.beta, posinf=inf, neginf=-inf)
    if fit.names == names:
        return beta
    given = dict(zip(fit.names, beta, strict=True))
    return np.array([given.get(name, nan) for name in names])


def _measured(entry: Entry, referee: Referee, tol: float) -> Entry:
    if entry.curve is None:
        return entry
    gaps = np.maximum(entry.curve.gap - referee.minimum, 0)
    entry = replace(entry, gap=float(gaps[-1]), curve=replace(entry.curve, gap=gaps))
    if entry.converged and not referee.at_minimum(entry.objective, tol):
        return replace(entry, status="failed" if referee.convex else "local optimum", reason=ABOVE)
    return entry


def _place(entry: Entry) -> tuple[int, float]:
    if not isnan(entry.rank):
        return 0, entry.rank
    if not isnan(entry.objective):
        return 1, entry.objective
    return 2 if entry.beta is not None else 3, 0
