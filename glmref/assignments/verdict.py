"""Compares attempts with the reference, and works out which slip would explain them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glmref.assignments.attempt import BLANK, Attempt, attempt
from glmref.assignments.part import START_FIRST, Inputs, Part, Slip
from glmref.numerics.arrays import Mask, Vector

RELATIVE, ABSOLUTE = 1e-6, 1e-10  # the first is a share of the answer's largest entry
NOT_FINITE = "Look for 0/0, an overflow, or the logarithm or root of a negative number."
SHAPES = "That is an axis too many. A vector has shape (p,), and * works entry by entry, unlike @."


@dataclass(frozen=True)
class Verdict:
    """Whether a function is right; if not, where it first departs, why, and on which seed."""

    name: str
    passed: bool
    finding: str
    hint: str = ""
    seed: int | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"{'PASSED' if self.passed else 'FAILED'}: {self.name} {self.finding}"]
        lines += [f"Hint: {self.hint}"] * bool(self.hint)
        lines += [f"Note: {note}" for note in self.notes]
        if self.seed is not None:
            lines.append(f'To get these inputs: args = inputs("{self.name}", seed={self.seed})')
        return "\n".join(lines)


class Trial(NamedTuple):
    """One set of inputs, the right values, the student's, and how many agree before one departs."""

    seed: int
    inputs: Inputs
    expected: list[Vector]
    made: Attempt
    agreed: int

    @property
    def passed(self) -> bool:
        return self.agreed == len(self.expected)


@np.errstate(all="ignore")
def judge(part: Part, made: Sequence[Attempt], seed: int) -> Verdict:
    """The verdict on attempts at the inputs of this seed and the next few."""
    trials = [_trial(part, one, seed + number) for number, one in enumerate(made)]
    notes = tuple(dict.fromkeys(note for one in made for note in one.notes))
    failed = next((trial for trial in trials if not trial.passed), None)
    if failed is None:
        how = ", iterate by iterate" if part.length else ""
        finding = f"agrees with the reference on {len(trials)} random inputs{how}."
        return Verdict(part.name, True, finding, notes=notes)
    if BLANK in failed.made.fault:
        return Verdict(part.name, False, failed.made.fault)
    finding, advice = departure(part, failed.expected, failed.made, failed.agreed)
    slips = (*part.slips, START_FIRST) if part.length else part.slips
    fits = {slip.hint: _fit(part, slip, trials) for slip in slips}
    hint = max(fits, key=fits.__getitem__) if any(fits.values()) else advice
    return Verdict(part.name, False, finding, hint, failed.seed, notes)


def _trial(part: Part, made: Attempt, seed: int) -> Trial:
    inputs = part.inputs(seed)
    right = attempt(part, part.reference, inputs)
    if right.fault:
        raise RuntimeError(f"On seed {seed}, the reference for {part.name} {right.fault}")
    return Trial(seed, inputs, right.values, made, agreement(right.values, made.values))


def agreement(expected: Sequence[Vector], got: Sequence[Vector], relative: float = RELATIVE) -> int:
    """The number of leading values that are the same but for rounding."""
    for number, (right, value) in enumerate(zip(expected, got, strict=False)):
        if right.shape != value.shape or _wrong(right, value, relative).any():
            return number
    return min(len(expected), len(got))


def _wrong(right: Vector, value: Vector, relative: float = RELATIVE) -> Mask:
    allowed = relative * np.abs(right).max(initial=0) + ABSOLUTE
    return np.asarray(~(np.abs(value - right) <= allowed))


def departure(part: Part, expected: list[Vector], made: Attempt, agreed: int) -> tuple[str, str]:
    """What went wrong after so many right values, and advice that needs no known slip."""
    if agreed == len(made.values):
        if not made.fault:
            return f"stopped after {agreed} of {len(expected)} iterates.", ""
        return (f"agreed up to iterate {agreed}, and then " if agreed else "") + made.fault, ""
    right, value = expected[agreed], made.values[agreed]
    place = [f"iterate {agreed + 1}"] if part.length else []
    if right.shape != value.shape:
        finding = f"gave shape {value.shape}{''.join(f' at {at}' for at in place)}"
        advice = SHAPES if value.ndim > right.ndim else ""
        if part.discrete and right.ndim:
            advice = "Give True or False for each column, not a list of their numbers."
        return f"{finding}, but shape {right.shape} is expected.", advice
    entry = tuple(np.argwhere(_wrong(right, value))[0].tolist())
    place += [f"entry {list(entry)}"] * bool(entry)
    where = f"first departs at {', '.join(place)}" if place else "departs"
    finding = f"{where}: expected {right[entry]:.9g}, got {value[entry]:.9g}."
    if part.discrete and entry and value[entry] in (0, 1):
        return f"{where}: expected {bool(right[entry])}, got {bool(value[entry])}.", ""
    if not np.isfinite(value).all():
        return finding, NOT_FINITE
    ratio = value[entry] / right[entry]
    if np.count_nonzero(right) > 1 and ratio and agreement([ratio * right], [value]):
        return finding, f"Every entry is {ratio:.6g} times what it should be."
    return finding, ""


def _fit(part: Part, slip: Slip, trials: Sequence[Trial]) -> int:
    """How many of the student's values a slip reproduces; 0 unless it explains each departure."""
    total = explained = 0
    for trial in trials:
        values, needed = trial.made.values, min(trial.agreed + 1, len(trial.expected))
        if len(values) < needed or not np.isfinite(values[needed - 1]).all():
            continue  # the attempt broke down, which is no evidence either way

        def mistaken(*arguments: object, names: Inputs = trial.inputs) -> object:
            return slip.answer(part.reference, dict(zip(names, arguments, strict=True)))

        same = agreement(attempt(part, mistaken, trial.inputs).values, values)
        if same < needed:
            return 0
        total, explained = total + same, explained + (not trial.passed)
    return total if explained else 0
