"""Finds the notebooks in a folder of submissions, and whose and which each one is."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from glmref.assignments.catalogue import WEEKS

WEEK = re.compile(r"week[-_ ]?(\d\d?)(?!\d)(?:-\d$)?", re.I)  # a second upload may end in -1
CLUTTER = re.compile(r"\s*\(\d+\)$|_assignsubmission_.*")  # from a browser, and from Moodle


@dataclass
class Submission:
    """A student's notebook: its code cells and its assignment, or why it cannot be marked."""

    student: str
    file: str
    week: str = ""
    cells: list[str] = field(default_factory=list)
    fault: str = ""


def gather(folder: Path, week: str | None) -> tuple[list[Submission], list[Path]]:
    """The submissions, and the files that belong to none. A subfolder is one student's."""
    submissions, strays = [], []
    for entry in sorted(folder.iterdir()):
        inside = [entry, *sorted(entry.rglob("*"))] if entry.is_dir() else [entry]
        shown = [path for path in inside if not _is_hidden(path.relative_to(folder))]
        notebooks = [
            path for path in shown if path.suffix.lower() == ".ipynb" and not path.is_dir()
        ]
        student = _student(entry.name if entry.is_dir() else entry.stem)
        for path in notebooks:
            submissions.append(_read(path, student, path.relative_to(folder).as_posix(), week))
        if shown and not notebooks:
            if entry.is_dir():
                fault = "The folder holds no notebook."
                submissions.append(Submission(student, entry.name, week or "", fault=fault))
            else:
                strays.append(entry)
    return submissions, strays


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part in ("__MACOSX", "__pycache__") for part in path.parts)


def _student(name: str) -> str:
    """What is left of a name without the assignment's, or all of it if nothing is."""
    name = unicodedata.normalize("NFC", name)
    pieces = WEEK.split(CLUTTER.sub("", name), maxsplit=1)
    if len(pieces) > 1:
        pieces = [pieces[0].rstrip("-_ "), pieces[2].lstrip("-_ ")]
    return " ".join(filter(None, pieces)) or name


def _read(path: Path, student: str, file: str, week: str | None) -> Submission:
    try:
        notebook = json.loads(path.read_bytes())
        cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        fault = f"It cannot be read as a notebook ({type(error).__name__}: {error})."
        return Submission(student, file, week or "", fault=fault)
    week = week or _which(notebook.get("metadata"), file, "\n".join(cells))
    fault = "" if week else "It is none of the assignments. If it should be one, pass --week."
    return Submission(student, file, week, cells, fault)


def _which(metadata: Any, file: str, code: str) -> str:
    """Of the weeks whose functions it defines, the one that its metadata or its name gives."""
    defined = set(re.findall(r"^def\s+(\w+)", code, re.M))
    named = {f"week-{int(number):02}" for number in WEEK.findall(file)}
    label = metadata.get("glmref") if isinstance(metadata, dict) else None

    def evidence(week: str) -> tuple[int, ...]:
        count = sum(part.name in defined for part in WEEKS[week])
        return count > 0, label == {"assignment": week}, week in named, count

    best = max(WEEKS, key=evidence)
    return best if any(evidence(best)) else ""
