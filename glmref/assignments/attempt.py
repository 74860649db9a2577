"""Calls a student's function, and turns whatever happens into arrays and plain words."""

import traceback
import warnings
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import islice
from types import SimpleNamespace as Case
from typing import Any

import numpy as np

from glmref.assignments.part import TRIALS, Function, Inputs, Part
from glmref.numerics.arrays import Vector

BLANK = "is not written yet"
ONE_ARRAY = (
    "Your list holds one array several times over, so a change in place alters every entry. "
    "Append a copy."
)


class Unusable(Exception):
    """What came back cannot be compared with anything."""


@dataclass
class Attempt:
    """The answer or the iterates, what cut them short, and any remarks that cost no marks."""

    values: list[Vector] = field(default_factory=list)
    fault: str = ""
    notes: list[str] = field(default_factory=list)


def attempts(part: Part, function: Function, seed: int) -> list[Attempt]:
    """An attempt on the inputs of this seed, and of each of the next few."""
    return [attempt(part, function, part.inputs(seed + trial)) for trial in range(TRIALS)]


def attempt(part: Part, function: Function, inputs: Inputs) -> Attempt:
    """Run the function on a copy of the inputs, and copy each iterate as it comes."""
    made, given = Attempt(), deepcopy(inputs)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            result = function(*given.values())
            for value in _values(part, result, inputs):
                made.values.append(_numbers(value))
        if isinstance(result, list) and part.length and len(set(map(id, result))) < len(result):
            made.notes.append(ONE_ARRAY)
    except Unusable as error:
        made.fault = str(error)
    except (Exception, SystemExit) as error:
        made.fault = _describe(error, function, part.name)
    for name, value in inputs.items():
        if _differs(value, given[name]):
            made.notes.append(f"It changes its argument {name}. A caller would rather keep theirs.")
    return made


def _values(part: Part, result: Any, inputs: Inputs) -> Iterable[Any]:
    if result is None:
        missing = "yield" if part.length else "return"
        raise Unusable(f"returned None. Is a {missing} missing?")
    if not part.length:
        if isinstance(result, Iterator):
            raise Unusable("is a generator, but has only one answer to give. Use return.")
        return [result]
    if not isinstance(result, Iterable) or (isinstance(result, np.ndarray) and result.ndim < 2):
        raise Unusable("returned a single answer. Yield every iterate, or return a list of them.")
    return islice(result, part.length(Case(**inputs)))


def _numbers(value: Any) -> Vector:
    try:
        if value is not None and not isinstance(value, str) and not np.iscomplexobj(value):
            return np.array(value, dtype=float)
    except (TypeError, ValueError):
        pass
    raise Unusable(f"gave a {type(value).__name__} that is not an array of real numbers.")


def _differs(before: Any, after: Any) -> bool:
    if isinstance(before, list | tuple):
        return len(before) != len(after) or any(map(_differs, before, after))
    return isinstance(before, np.ndarray) and not np.array_equal(before, after)


def _describe(error: BaseException, function: Function, name: str) -> str:
    """The error, with the last line of the student's own code that it passed through."""
    own = getattr(function, "__globals__", None)
    frames = [step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is own]
    last = traceback.StackSummary.extract(iter(frames[-1:]))
    if isinstance(error, NotImplementedError) and last:
        return f"{BLANK}." if last[0].name == name else f"calls {last[0].name}, which {BLANK}."
    where = "".join(f"\n  in {at.name}, line {at.lineno}: {at.line}".rstrip(": ") for at in last)
    return f"raised {summary(error)}{where}"


def summary(error: BaseException) -> str:
    """An error's type, and the start of its message."""
    return f"{type(error).__name__}: {str(error)[:300]}".rstrip(": ")
