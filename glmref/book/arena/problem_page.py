"""The page of one problem."""

from collections.abc import Iterable, Sequence
from math import isnan

from glmref.arena.entry import Entry
from glmref.arena.stored import Record
from glmref.arena.table import grouped
from glmref.book import plot_markup
from glmref.book.arena import cells, curves, heat_maps
from glmref.book.arena.results import CLOSE, Arena, arrived, model
from glmref.book.compose import linked

COSTS = ("ms", "Passes", "Iterations")
MODEL = ("link", "family", "penalty", "lam")
SNIPPET = """\
import glmref
from glmref.arena.problems import BY_ID

arguments = BY_ID["{id}"].arguments()  # X, y and the model
result = glmref.compare(**arguments, time_limit={limit})
print(result)"""


def page(record: Record, arena: Arena) -> str:
    """Its Markdown, with repository links. A section with nothing to show is left out."""
    problem, result = record.problem, record.comparison
    short = [entry for entry in result if entry.same_objective and not entry.converged]
    others = [entry for entry in result if not entry.same_objective]
    sections = {
        "Reached the minimum": _section(
            record,
            arrived(result),
            f"Quickest first. Times within {CLOSE - 1:.0%} are a tie, whatever their ranks.",
            ("Rank", "Method", *COSTS, "Status", "Gap", "Optimality", "Support"),
        ),
        "Did not reach it": _section(
            record,
            short,
            "These have no rank. A cost after > is what the method had spent when it ended.",
            ("Method", "Status", "Gap", "Optimality", *COSTS, "Support"),
        ),
        "Other estimators": _section(
            record,
            others,
            "These solve other equations, so the shared objective neither scores nor ranks them.",
            ("Method", "Status", "Distance from default", *COSTS, "Support"),
        ),
        "Convergence": _convergence(record, arena),
        "Agreement": _agreement(record),
        "Not eligible": "\n".join(
            f"- {cells.methods(names)} would need {cells.literal(need)}"
            for need, names in grouped(result.ineligible.items()).items()
        ),
        "Run it yourself": _reproduction(record),
    }
    opening = [f"# {problem.title}", problem.description, _facts(record, arena)]
    return (
        "\n\n".join(
            [
                *opening,
                *map(cells.literal, result.notes),
                *(f"## {title}\n\n{text}" for title, text in sections.items() if text),
            ]
        )
        + "\n"
    )


def _facts(record: Record, arena: Arena) -> str:
    problem, fitted = record.problem, model(record)
    penalty = rf"{linked([fitted['penalty']], arena.cards)}, $\lambda = {fitted['lam']}$"
    options = [f"`{k}={v!r}`" for k, v in problem.settings.items() if k not in MODEL]
    facts = {
        "Model": f"`{fitted['family']}` family, `{fitted['link']}` link",
        "Penalty": penalty * bool(fitted["penalty"]),
        "Data": f"{'real' if problem.real else 'simulated'}, {int(fitted['rows']):,} rows, "
        f"{fitted['columns']} coefficients",
        "Options": ", ".join(options),
        "Cards": linked(problem.cards, arena.cards, " · "),
        "Key": "[How to read these results](index.md#how-to-read-the-results)",
    }
    listed = "\n".join(f"    - **{label}** {fact}" for label, fact in facts.items() if fact)
    return f'!!! glance "At a glance"\n\n{listed}'


def _section(record: Record, entries: Sequence[Entry], lead: str, columns: Sequence[str]) -> str:
    """A table of those that have figures, and then every reason."""
    rows = [cells.row(record, entry) for entry in entries if not isnan(entry.time)]
    table = f"{lead}\n\n{cells.tabulated(columns, rows)}" if rows else ""
    return "\n\n".join(filter(None, [table, _reasons(entries)]))


def _reasons(entries: Iterable[Entry]) -> str:
    """Each distinct reason once, without the method's name if it opens with that."""
    reasons = grouped(
        (e.method, f"**{e.status}**: {cells.literal(e.reason.removeprefix(f'{e.method} '))}")
        for e in entries
        if e.reason
    )
    return "\n".join(
        f"- {cells.methods(names)} · {reason.removesuffix('.')}."
        for reason, names in reasons.items()
    )


def _convergence(record: Record, arena: Arena) -> str:
    if not any(entry.curve for entry in record.comparison):
        return ""
    return plot_markup.markdown(
        curves.convergence(record.comparison, curves.styles(arena)),
        alt="How near each method is to the minimum as its cost grows, on log scales. The tables "
        "above give the point at which each curve ends.",
        caption="Lower and further left is better, down to rounding error. A curve begins after "
        "the first step, and ends in ● if the method reached the minimum, or in ○ if not. Methods "
        "that take the same steps hide one another: untick one to see the other.",
    )


def _agreement(record: Record) -> str:
    if len(record.comparison.agreement().methods) < 2:
        return ""
    return plot_markup.markdown(
        heat_maps.agreement(record.comparison),
        alt="A heat map of how far apart each two methods' estimates are. The line beneath it "
        "names the pair that is least alike.",
        caption="The stronger the colour, the more two estimates differ. ○ marks a method that "
        "ended short of its goal, and &#42; another estimator. Point at a cell for its value.",
    )


def _reproduction(record: Record) -> str:
    name, setting = record.problem.id, record.setting
    return (
        f"```python\n{SNIPPET.format(id=name, limit=setting.time_limit)}\n```\n\n"
        f"`python -m glmref.arena {name}` measures it on one thread, and stores "
        f"[the results](results/{name}.json) that this page shows. They are from "
        f"{cells.literal(str(setting))}."
    )
