"""Finds the notebooks in a folder of submissions, and whose and which each one is."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from glmref.assignments.catalogue import WEEKS

WEEK = re.compile(r"week[-_ ]?(\d\d?)(?!\d)(?:-\d$)?", re.I)  # a second upload may end in -1
COPY = re.compile(r"(?: - Copy| copy(?: \d+)?|-Copy\d+)?(?:\s*\(\d+\))?$")  # marks a second file
MOODLE = re.compile(r"_assignsubmission_.*")
LITTER = re.compile(r"\..*|.*\.csv|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.I)
NO_NOTEBOOK = "It is not a notebook (.ipynb), and there is none under this name."


@dataclass
class Submission:
    """A student's notebook: its code cells and its assignment, or why it cannot be marked."""

    student: str
    file: str
    week: str = ""
    cells: list[str] = field(default_factory=list)
    fault: str = ""


class Item(NamedTuple):
    """A notebook, or a file or folder that holds none, with the names that lead to it."""

    names: tuple[str, ...]
    path: Path

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix.lower() == ".ipynb" and not self.path.is_dir()


def gather(folder: Path, week: str | None) -> tuple[list[Submission], list[Path]]:
    """The submissions, and what was not read. A student with no notebook has a faulty one."""
    items = _items(folder)
    named = {item.names for item in items if item.is_notebook}
    wrappers = _wrappers(named)
    submissions, unread = [], []
    for item in items:
        inside = item.names[: len(wrappers)] == wrappers
        names = item.names[len(wrappers) :] if inside else item.names
        file = item.path.relative_to(folder).as_posix()
        student = "/".join(names) or _bare(folder / file.partition("/")[0])
        if item.is_notebook:
            submissions.append(_read(item.path, student, file, week))
        elif not names or any(item.names == other[: len(item.names)] for other in named):
            unread.append(item.path)
        else:
            fault = "The folder holds no notebook." if item.path.is_dir() else NO_NOTEBOOK
            submissions.append(Submission(student, file, week or "", fault=fault))
    return submissions, unread


def _items(folder: Path) -> list[Item]:
    """What a folder holds. A subfolder is one student's, unless its notebooks name several."""
    items = []
    for entry in sorted(path for path in folder.iterdir() if not LITTER.fullmatch(path.name)):
        name = _student(_bare(entry))
        own = (name,) if name else ()
        inside = _items(entry) if entry.is_dir() else []
        people = {item.names for item in inside if item.is_notebook}
        if not people:
            items.append(Item(own, entry))
        elif own and (len(people) == 1 or MOODLE.search(entry.name)):
            items += [Item(own, item.path) for item in inside]
        else:
            items += [Item(own + item.names, item.path) for item in inside]
    return items


def _wrappers(named: set[tuple[str, ...]]) -> tuple[str, ...]:
    """The folders that hold every notebook, and so tell no two students apart."""
    folders = min(named, default=())[:-1]
    while not all(names[:-1][: len(folders)] == folders for names in named):
        folders = folders[:-1]
    return folders


def _bare(path: Path) -> str:
    """The name of a folder, or that of a file without its extension."""
    return unicodedata.normalize(
        "NFC", path.name if path.is_dir() else path.stem.removesuffix(".ipynb")
    )


def _student(name: str) -> str:
    """What is left of a name without the assignment's."""
    pieces = WEEK.split(COPY.sub("", MOODLE.sub("", name)), maxsplit=1)
    if len(pieces) > 1:
        pieces = [pieces[0].rstrip("-_ "), pieces[2].lstrip("-_ ")]
    return " ".join(filter(None, pieces))


def _read(path: Path, student: str, file: str, week: str | None) -> Submission:
    try:
        notebook = json.loads(path.read_bytes())
        cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        fault = f"It cannot be read as a notebook ({type(error).__name__}: {error})."
        return Submission(student, file, week or "", fault=fault)
    defined = set(re.findall(r"^\s*def\s+(\w+)", "\n".join(cells), re.M))
    found, fault = _which(notebook.get("metadata"), file, defined), ""
    if not (week or found):
        fault = "It is none of the assignments. If it should be one, pass --week."
    elif week and found and _count(found, defined) and not _count(week, defined):
        fault = f"It has the functions of {found}, and none of {week}."
    return Submission(student, file, week or found, cells, fault)


def _count(week: str, defined: set[str]) -> int:
    return sum(part.name in defined for part in WEEKS[week])


def _which(metadata: Any, file: str, defined: set[str]) -> str:
    """Of the weeks whose functions it defines, the one that its metadata or its name gives."""
    named = {f"week-{int(number):02}" for number in WEEK.findall(file)}
    label = metadata.get("glmref") if isinstance(metadata, dict) else None

    def evidence(week: str) -> tuple[int, ...]:
        count = _count(week, defined)
        return count > 0, label == {"assignment": week}, week in named, count

    best = max(WEEKS, key=evidence)
    return best if any(evidence(best)) else ""
