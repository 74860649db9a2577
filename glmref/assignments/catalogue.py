"""The twelve assignments and their parts."""

from importlib import import_module

from glmref.assignments.part import Part
from glmref.errors import unknown

WEEKS: dict[str, tuple[Part, ...]] = {
    f"week-{week:02}": import_module(f"glmref.assignments.weeks.week_{week:02}").PARTS
    for week in range(1, 13)
}
PARTS = {part.name: part for parts in WEEKS.values() for part in parts}


def find(name: str) -> Part:
    """The part of this name, in whichever week."""
    if name not in PARTS:
        raise unknown("function", name, PARTS)
    return PARTS[name]
