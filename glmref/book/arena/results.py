"""A book's stored results, and the questions that its pages ask of them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import isnan, nan

from glmref.arena import stored
from glmref.arena.comparison import Comparison
from glmref.arena.entrants import DEFAULT
from glmref.arena.entry import Entry
from glmref.arena.problems import PROBLEMS
from glmref.arena.stored import Record
from glmref.book.card import REGIMES, Card
from glmref.book.layout import Book
from glmref.errors import unknown
from glmref.interface.catalogue import modules

FOLDER = "docs/arena"
TITLE = re.compile(
    r"(?P<family>.+) family, (?P<link>.+) link, (?P<rows>\d+) rows, (?P<columns>\d+) coefficients"
    r"(?:, (?P<penalty>\S+) penalty, lam = (?P<lam>\S+))?"
)
CLOSE = 1.25  # times that differ by less than this factor are not told apart


@dataclass(frozen=True)
class Arena:
    """The records by problem, of which a book may have none, and the cards to link to."""

    records: Mapping[str, Record]
    cards: Mapping[str, Card]

    def chosen(self, names: Iterable[str]) -> list[Record]:
        """The records of the problems that a page names."""
        for name in (names := list(names)):
            if name not in self.records:
                raise unknown("problem", name, self.records)
        return [self.records[name] for name in names]

    def by_regime(self) -> dict[str, list[Record]]:
        """The records under a heading for each regime."""
        ordered = sorted(self.records.values(), key=lambda r: REGIMES.index(r.problem.regime))
        groups = groupby(ordered, lambda record: record.problem.regime)
        return {regime.capitalize(): list(group) for regime, group in groups}

    def runs(self, method: str) -> list[tuple[Record, Entry]]:
        """A method's entry in each problem that it ran on."""
        return [(r, r.comparison[method]) for r in self.records.values() if method in r.comparison]


def records(book: Book) -> tuple[dict[str, Record], list[str]]:
    """The records, if the book has a folder of them, or else a fault for each that it lacks."""
    folder = book.root / FOLDER / "results"
    if not folder.is_dir():
        return {}, []
    faults = [
        f"{FOLDER}/results has no {problem.id}.json: run python -m glmref.arena {problem.id}"
        for problem in PROBLEMS
        if not (folder / f"{problem.id}.json").exists()
    ]
    return {} if faults else stored.load(folder), faults


def model(record: Record) -> dict[str, str]:
    """The family, link, rows, columns, penalty and lam that were measured. Two may be empty."""
    found = TITLE.fullmatch(record.comparison.title)
    assert found, record.comparison.title
    return found.groupdict("")


def part(method: str) -> str:
    """The part of the book that holds a method's card; empty for the default recipe."""
    return modules()[method].split(".")[1] if method in modules() else ""


def arrived(result: Comparison) -> list[Entry]:
    """Those that reached the shared minimum, quickest first. No other can be best at anything."""
    return [entry for entry in result if entry.same_objective and entry.converged]


def quickest(result: Comparison) -> list[Entry]:
    """The quickest of them, and any too close to it to tell."""
    entries = arrived(result)
    return [entry for entry in entries if entry.time <= CLOSE * entries[0].time]


def fewest_passes(result: Comparison) -> list[Entry]:
    """Those of them that read the least."""
    entries = [entry for entry in arrived(result) if not isnan(entry.passes)]
    least = min((entry.passes for entry in entries), default=nan)
    return [entry for entry in entries if entry.passes == least]


def excess(entry: Entry, result: Comparison, cost: str) -> float:
    """Its `"time"` or `"passes"` as a multiple of the least; NaN unless it reached the minimum."""
    best = {"time": quickest, "passes": fewest_passes}[cost](result)
    if entry not in arrived(result) or not best:
        return nan
    return float(getattr(entry, cost) / getattr(best[0], cost))


def distance(result: Comparison, method: str) -> float:
    """How far its standardized estimate is from the default's; NaN unless both have one."""
    pairs = result.agreement()
    if not {method, DEFAULT} <= set(pairs.methods):
        return nan
    return float(pairs.distance[pairs.methods.index(method), pairs.methods.index(DEFAULT)])
