"""The tables that stand beside the advice on choosing a method."""

from collections.abc import Sequence

from glmref.arena.entrants import DEFAULT
from glmref.arena.entry import Entry
from glmref.arena.stored import Record
from glmref.arena.table import grouped
from glmref.book.arena import cells
from glmref.book.arena.results import Arena, arrived, excess, fewest_passes, part, quickest
from glmref.book.compose import table

MOST_NAMES = 3
BEHIND = 2  # the multiple of the least cost from which the default is said to lose


def leaders(arena: Arena, *problems: str) -> str:
    """For each problem: who was best by time and by passes, the default, and who went wrong."""

    def row(record: Record) -> dict[str, str]:
        result = record.comparison
        quick, lean = quickest(result), fewest_passes(result)
        endings = grouped((entry.method, entry.status) for entry in result if _troubled(entry))
        return {
            "Problem": cells.problem(record),
            "Quickest": _best(quick, cells.figure(1e3 * quick[0].time, "&nbsp;ms"))
            if quick
            else "none",
            "Fewest passes": _best(lean, cells.figure(lean[0].passes, "&nbsp;passes"))
            if lean
            else "none",
            "The default": _costs(result[DEFAULT]),
            "In trouble": "<br>".join(
                f"{s}: {_names(names, record)}" for s, names in endings.items()
            )
            or cells.BLANK,
        }

    rows = [row(record) for record in arena.chosen(problems)]
    return cells.tabulated(list(rows[0]), rows)


def runs(arena: Arena, problem: str, *methods: str) -> str:
    """The named methods on one problem. The name of a part stands for all of its methods."""
    (record,) = arena.chosen([problem])
    entries = [e for e in record.comparison if e.method in methods or part(e.method) in methods]
    columns = ("Method", "Status", "Gap", "Support", "Iterations", "Passes", "ms")
    rows = cells.tabulated(columns, (cells.row(record, entry) for entry in entries))
    return f"On {cells.problem(record)}:\n\n{rows}"


def estimators(arena: Arena, *problems: str) -> str:
    """How far each other estimator is from the default's estimate, and what it costs."""
    return cells.tabulated(
        ("Problem", "Method", "Status", "Distance from default", "Passes", "ms"),
        (
            cells.row(record, entry)
            for record in arena.chosen(problems)
            for entry in record.comparison
            if not entry.same_objective
        ),
    )


def losses(arena: Arena) -> str:
    """Every problem on which the default missed a minimum that another found, or lagged."""
    rows = []
    for record, entry in arena.runs(DEFAULT):
        result = record.comparison
        lagged = any(excess(entry, result, cost) >= BEHIND for cost in ("time", "passes"))
        if arrived(result) and (lagged or not entry.converged):
            shown = cells.row(record, entry)
            winners = _names([best.method for best in quickest(result)], record)
            rows.append(
                [
                    *(shown[k] for k in ("Problem", "Status", "Passes / best", "Time / best")),
                    winners,
                ]
            )
    return table(["Problem", "The default", "Passes / best", "Time / best", "Quickest"], rows)


def _troubled(entry: Entry) -> bool:
    """An online method is not expected to arrive, so it may run out of epochs or of time."""
    spent = part(entry.method) == "streaming" and entry.status in ("completed", "timed out")
    return entry.same_objective and not (entry.converged or spent)


def _best(entries: Sequence[Entry], cost: str) -> str:
    tied = f" and {len(entries) - MOST_NAMES} more" if len(entries) > MOST_NAMES else ""
    return f"{cells.methods(entry.method for entry in entries[:MOST_NAMES])}{tied}<br>{cost}"


def _costs(entry: Entry) -> str:
    if not entry.converged:
        return f"**{entry.status}**"
    time, passes = (
        cells.figure(1e3 * entry.time, "&nbsp;ms"),
        cells.figure(entry.passes, "&nbsp;passes"),
    )
    return f"{time}<br>{passes}"


def _names(names: Sequence[str], record: Record) -> str:
    if len(names) <= MOST_NAMES:
        return cells.methods(names)
    return f"[{len(names)} methods](../../{cells.path(record)})"
