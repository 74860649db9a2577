"""A comparison as a table."""

from collections.abc import Iterable
from math import isnan
from typing import TYPE_CHECKING

from glmref.arena.entry import Entry
from glmref.interface.summary import Summary

if TYPE_CHECKING:
    from glmref.arena.comparison import Comparison

HEADER = ["", "rank", "status", "gap", "optimality", "iterations", "passes", "seconds", "support"]
UNFINISHED = "> marks what a method had spent when it ended short of its goal."
ESTIMATED = "~ marks passes that were counted for the earlier steps, and extrapolated."
OTHERS = "* marks another estimator, which the shared objective neither scores nor ranks."


def summarize(result: "Comparison") -> Summary:
    """The table, with each distinct reason given once."""
    keys = [
        (UNFINISHED, any(not (entry.converged or isnan(entry.time)) for entry in result)),
        (ESTIMATED, any(entry.passes_estimated and entry.passes > 0 for entry in result)),
        (OTHERS, not all(entry.same_objective for entry in result)),
    ]
    notes = [*result.notes]
    if marks := " ".join(key for key, used in keys if used):
        notes.append(marks)
    reasons = grouped((entry.method, entry.reason) for entry in result if entry.reason)
    for reason, names in reasons.items():
        methods = ", ".join(names)
        subject = "" if reason.startswith(f"{methods} ") else f"{methods}: "
        notes.append(f"{subject}{reason.removesuffix('.')}.")
    if needs := grouped(result.ineligible.items()):
        listed = "; ".join(f"{', '.join(names)} ({need})" for need, names in needs.items())
        notes.append(f"Not eligible, with what they need: {listed}.")
    return Summary(result.title, HEADER, [cells(entry) for entry in result], [], notes)


def cells(entry: Entry) -> list[str]:
    """One row. The costs of a method that did not arrive are shown as lower bounds."""
    bound = "" if entry.converged else ">"
    passes = ",.0f" if entry.passes >= 100 else ".3g"
    return [
        entry.method + "*" * (not entry.same_objective),
        _cell(entry.rank, ".0f"),
        entry.status,
        _cell(entry.gap, ".1e") if entry.gap else "0",
        _cell(entry.optimality, ".1e"),
        _cell(entry.iterations, ",.0f", bound),
        _cell(entry.passes, passes, bound + "~" * entry.passes_estimated),
        _cell(entry.time, ".5f" if entry.time < 0.01 else ".3f", bound),
        _cell(entry.support, ",.0f"),
    ]


def _cell(value: float, form: str, mark: str = "") -> str:
    return "-" if isnan(value) else f"{mark}{value:{form}}"


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The names that share each reason, given pairs of a name and a reason."""
    methods: dict[str, list[str]] = {}
    for method, reason in pairs:
        methods.setdefault(reason, []).append(method)
    return methods
