"""The lists that span the arena: its problems, its settings, and each method's results."""

from collections import Counter

from glmref.arena.entrants import DEFAULT
from glmref.arena.stored import Record
from glmref.arena.table import grouped
from glmref.book.arena import cells
from glmref.book.arena.results import Arena, arrived, fewest_passes, model, quickest
from glmref.book.check import counted
from glmref.book.compose import linked, table

RANKED = ("Problem", "Status", "Time / best", "Passes / best", "Passes", "Iterations", "Gap")
UNRANKED = ("Problem", "Status", "Distance from default", "ms", "Passes", "Iterations")


def problems(arena: Arena) -> str:
    """A table of problems for each regime."""

    def row(record: Record) -> dict[str, str]:
        problem, fitted = record.problem, model(record)
        return {
            "Problem": cells.problem(record),
            "Stresses": problem.stresses,
            "Family": cells.literal(fitted["family"]),
            "Link": cells.literal(fitted["link"]),
            "Penalty": fitted["penalty"] or cells.BLANK,
            "Size": f"{int(fitted['rows']):,}&nbsp;{cells.TIMES}&nbsp;{fitted['columns']}",
            "Data": "real" if problem.real else "simulated",
        }

    return "\n\n".join(
        f"### {regime}\n\n{cells.tabulated(list(row(group[0])), map(row, group))}"
        for regime, group in arena.by_regime().items()
    )


def settings(arena: Arena) -> str:
    """The hardware and versions, and which problems had which if they are not all the same."""
    shared = grouped(
        (cells.problem(r), f"{r.setting}; a limit of {r.setting.time_limit:g} seconds")
        for r in arena.records.values()
    )
    rows = [
        (f"all {len(names)}" if len(shared) == 1 else ", ".join(names), cells.literal(setting))
        for setting, names in shared.items()
    ]
    return table(["Problems", "Measured with"], rows)


def methods(arena: Arena) -> str:
    """A section for the default recipe and for each method, in the order of the cards."""
    named = [
        name
        for record in arena.records.values()
        for name in (*(entry.method for entry in record.comparison), *record.comparison.ineligible)
    ]
    ordered = [name for name in dict.fromkeys([DEFAULT, *arena.cards, *named]) if name in named]
    return "\n\n".join(f"## {name}\n\n{_method(name, arena)}" for name in ordered)


def _method(name: str, arena: Arena) -> str:
    runs = arena.runs(name)
    title = "The recipe of `method=None`" if name == DEFAULT else linked([name], arena.cards)
    endings = Counter(entry.status for _, entry in runs).most_common()
    listed = ", ".join(f"{status} {number}" for status, number in endings)
    said = f"{title}, on {counted(len(runs), 'problem')}{': ' * bool(runs)}{listed}."
    if any(entry in arrived(record.comparison) for record, entry in runs):
        quick, lean = (
            sum(entry in best(record.comparison) for record, entry in runs)
            for best in (quickest, fewest_passes)
        )
        said += (
            f" It was the quickest, or tied for that, on {quick or 'none'}, and needed the "
            f"fewest passes on {lean or 'none'}."
        )
    columns = RANKED if all(entry.same_objective for _, entry in runs) else UNRANKED
    return f"{said}\n\n{cells.tabulated(columns, (cells.row(*run) for run in runs))}"
