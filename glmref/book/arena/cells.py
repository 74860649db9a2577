"""The names, numbers and messages of the arena's tables, as Markdown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import isnan

from glmref.arena import table as printed
from glmref.arena.entry import Entry
from glmref.arena.stored import Record
from glmref.book.arena.results import FOLDER, distance, excess
from glmref.book.compose import table

BLANK, TIMES = "\N{EN DASH}", "\N{MULTIPLICATION SIGN}"
METHODS = f"{FOLDER}/methods.md"
MARKUP = re.compile(r"[&<>$`\[\\|*_]")


def literal(text: str) -> str:
    """Text that Markdown leaves as it is."""
    return MARKUP.sub(lambda found: f"&#{ord(found[0])};", text)


def path(record: Record) -> str:
    """Where a problem's page would be in the repository."""
    return f"{FOLDER}/{record.problem.id}.md"


def problem(record: Record) -> str:
    """A link to a problem's page, from a page that is two folders deep in the repository."""
    return f"[{record.problem.id}](../../{path(record)}){{.unbroken}}"


def methods(names: Iterable[str]) -> str:
    """Links to the methods' summaries."""
    return ", ".join(f"[{name}](../../{METHODS}#{name}){{.unbroken}}" for name in names)


def figure(value: float, unit: str = "") -> str:
    """Three significant digits, or the whole of a larger number."""
    return BLANK if isnan(value) else f"{value:{',.0f' if value >= 100 else '.3g'}}{unit}"


def multiple(value: float) -> str:
    """A ratio of costs."""
    return figure(round(value, 1), TIMES)


def row(record: Record, entry: Entry) -> dict[str, str]:
    """Every cell that a table may show of one run, by the heading of its column."""
    result = record.comparison
    shown = dict(zip(printed.HEADER, printed.cells(entry), strict=True))
    shown["ms"] = (
        "-" if isnan(entry.time) else ">" * (not entry.converged) + figure(1e3 * entry.time)
    )
    return {
        heading if heading == "ms" else heading.capitalize(): BLANK if text == "-" else _whole(text)
        for heading, text in shown.items()
    } | {
        "Problem": problem(record),
        "Method": methods([entry.method]),
        "Time / best": multiple(excess(entry, result, "time")),
        "Passes / best": multiple(excess(entry, result, "passes")),
        "Distance from default": figure(distance(result, entry.method)),
    }


def tabulated(columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> str:
    """A table of these columns, less any that says nothing. It is empty if there are no rows."""
    rows = list(rows)
    kept = [column for column in columns if any(cells[column] != BLANK for cells in rows)]
    return table(kept, ([cells[column] for column in kept] for cells in rows)) if rows else ""


def _whole(text: str) -> str:
    """A status or a number, which may not break at its space or its exponent's sign."""
    return (
        f'<span class="unbroken">{literal(text)}</span>'
        if re.search("[- ]", text)
        else literal(text)
    )
