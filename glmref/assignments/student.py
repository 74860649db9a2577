"""What an assignment's notebook calls."""

import secrets
from typing import Any

import numpy as np

from glmref.assignments.attempt import attempt, attempts
from glmref.assignments.catalogue import find
from glmref.assignments.part import Function, Inputs
from glmref.assignments.verdict import agreement, judge

ON_PAPER = 1e-4  # a paper answer has five digits or so


def fresh_seed() -> int:
    """A seed that owes nothing to any generator that the notebook may have seeded."""
    return secrets.randbelow(10**9)


def check(name: str, function: Function, seed: int | None = None) -> None:
    """Compare a function with the reference, and print where it first departs.

    Args:
        name: The name that the assignment gives the function.
        function: Your version of it.
        seed: The seed of an earlier check, to repeat it. By default the inputs are fresh.
    """
    part, seed = find(name), fresh_seed() if seed is None else seed
    print(judge(part, attempts(part, function, seed), seed))


def inputs(name: str, seed: int) -> Inputs:
    """The arguments that a check drew from this seed, by name."""
    return find(name).inputs(seed)


def example(name: str, function: Function, *, paper: Any, **arguments: Any) -> None:
    """Run a function on a small example, and print its answer beside the one worked on paper."""
    part = find(name)
    usual = part.inputs(0)
    if arguments.keys() != usual.keys():
        raise TypeError(f"{name} takes {', '.join(usual)}, but was given {', '.join(arguments)}.")
    made = attempt(part, function, {key: _like(usual[key], arguments[key]) for key in usual})
    expected = [np.array(value, dtype=float) for value in (paper if part.length else [paper])]
    for label, values in (("On paper:", expected), ("Yours:   ", made.values)):
        if values:
            print(label, ", then ".join(str(value.round(5).tolist()) for value in values))
    if agreement(expected, made.values, ON_PAPER) == len(expected):
        print("They agree.")
    else:
        print(f"{name} {made.fault}" if made.fault else "They differ.")


def _like(usual: Any, value: Any) -> Any:
    """A value written with lists, in the types that a check would pass."""
    if isinstance(usual, np.ndarray):
        return np.array(value, dtype=usual.dtype)
    if isinstance(usual, list):
        return [tuple(map(_like, usual[0], pair)) for pair in value]
    return value
