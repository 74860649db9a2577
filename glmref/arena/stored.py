"""The arena's results as files of JSON, one for each problem."""

import json
from dataclasses import asdict, dataclass, fields
from math import isfinite, isnan, nan
from pathlib import Path
from typing import Any

import numpy as np

from glmref.arena.agreement import Agreement
from glmref.arena.comparison import Comparison
from glmref.arena.entry import Curve, Entry
from glmref.arena.problems import PROBLEMS, ArenaProblem
from glmref.arena.setting import Setting
from glmref.numerics.arrays import Rows

POINTS = 40  # the most that are kept of a curve
DIGITS = {"objective": 12, "correlation": 7, "passes": 5}  # and 3 of anything else
NUMBERS = [field.name for field in fields(Entry) if field.type is float]


@dataclass(frozen=True, eq=False)
class Record:
    """One problem's stored results.

    Attributes:
        problem: The problem, with its title, description and regime.
        comparison: What `compare` returned, with thinned curves and without the coefficients.
        setting: The hardware and the versions with which it was measured.
    """

    problem: ArenaProblem
    comparison: Comparison
    setting: Setting


def load(folder: Path) -> dict[str, Record]:
    """Every problem's record by id, in the order of `PROBLEMS`."""
    return {problem.id: read(problem, folder) for problem in PROBLEMS}


def read(problem: ArenaProblem, folder: Path) -> Record:
    """One problem's record."""
    stored = json.loads((folder / f"{problem.id}.json").read_text(encoding="utf-8"))
    methods = tuple(stored["estimates"])
    shape = len(methods), len(methods)
    agreements = {
        scale: Agreement(methods, **{k: _array(v).reshape(shape) for k, v in measures.items()})
        for scale, measures in stored["agreement"].items()
    }
    entries = tuple(map(_entry, stored["entries"]))
    names, notes = tuple(stored["names"]), tuple(stored["notes"])
    result = Comparison(stored["title"], names, entries, stored["ineligible"], notes, agreements)
    return Record(problem, result, Setting(**stored["setting"]))


def write(record: Record, folder: Path) -> None:
    """Store a record, replacing any earlier one of that problem."""
    result = record.comparison
    stored = {
        "setting": asdict(record.setting),
        "title": result.title,
        "names": result.names,
        "notes": result.notes,
        "ineligible": result.ineligible,
        "entries": [_fields(entry) for entry in result],
        "estimates": result.agreement().methods,
        "agreement": {
            scale: {
                name: _rounded(getattr(pair, name), name) for name in ("distance", "correlation")
            }
            for scale, pair in result._agreements.items()
        },
    }
    text = json.dumps(stored, separators=(",", ":"), allow_nan=False)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{record.problem.id}.json").write_text(text + "\n", encoding="utf-8")


def thinned(count: int) -> Rows:
    """Places among so many points: the start, the end, and others spread evenly on a log scale."""
    if count <= POINTS:
        return np.arange(count)
    return np.unique(np.append(0, np.geomspace(1, count - 1, POINTS - 1).round().astype(np.intp)))


def _fields(entry: Entry) -> dict[str, Any]:
    stored = {f.name: getattr(entry, f.name) for f in fields(Entry) if f.name != "beta"}
    if entry.curve:
        kept = thinned(len(entry.curve.gap))
        stored["curve"] = {k: _rounded(v[kept], k) for k, v in vars(entry.curve).items()}
    return stored | {name: _rounded(stored[name], name) for name in NUMBERS}


def _entry(stored: dict[str, Any]) -> Entry:
    parts: dict[str, Any] = stored | {name: float(_array(stored[name])) for name in NUMBERS}
    if curve := stored["curve"]:
        arrays = {name: _array(values) for name, values in curve.items()}
        parts["curve"] = Curve(**arrays | {"iterations": np.array(curve["iterations"])})
    return Entry(**parts)


def _rounded(value: Any, name: str) -> Any:
    """JSON has no NaN or infinity, which become null and a string."""
    if np.ndim(value):
        return [_rounded(part, name) for part in value]
    if isinstance(value, int | np.integer):
        return int(value)
    if isfinite(value):
        return float(f"{value:.{DIGITS.get(name, 3)}g}")
    return None if isnan(value) else str(value)


def _array(value: Any) -> Any:
    return np.array(nan if value is None else value, dtype=float)
