"""One function that a student writes, and the ways in which it tends to go wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace as Case
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]
Inputs = dict[str, Any]  # in the order of the function's parameters
Random = np.random.Generator

TRIALS = 6  # consecutive seeds, which is enough for every model to have its turn


class Slip(NamedTuple):
    """A mistake: what to tell the student, and the answer that it gives, from the reference's.

    A `rare` slip shows only on inputs that are made for it, which come on some turns.
    """

    hint: str
    answer: Callable[[Function, Inputs], Any]
    rare: bool = False


def misread(hint: str, change: Callable[[Case], Inputs]) -> Slip:
    """A slip that amounts to running the reference with some of its inputs changed."""
    return Slip(hint, lambda reference, inputs: reference(**inputs | change(Case(**inputs))))


def altered(hint: str, change: Callable[[Any, Case], Any]) -> Slip:
    """A slip that amounts to changing the right answer."""
    return Slip(hint, lambda reference, inputs: change(reference(**inputs), Case(**inputs)))


def instead(hint: str, method: Function, **options: Any) -> Slip:
    """A slip that amounts to another method."""
    return Slip(hint, lambda _, inputs: partial(method, **options)(Case(**inputs)))


def flipped(reason: str) -> Slip:
    """The right answer with the wrong sign."""
    return altered(f"The sign is flipped. {reason}", lambda right, _: -right)


UNWEIGHTED = misread("The prior weights w are missing.", lambda a: {"w": np.ones(len(a.w))})
NO_PHI = misread(
    "The factor 1/phi is missing. The log-likelihood carries it, and so does each derivative.",
    lambda _: {"phi": 1.0},
)
PHI_INVERTED = misread(
    "phi is on the wrong side of a fraction: more dispersion means less information.",
    lambda a: {"phi": 1 / a.phi},
)
START_FIRST = altered(
    "Your first iterate is the start itself. Yield after each step, not before it.",
    lambda right, a: [a.beta, *right],
)


@dataclass(frozen=True)
class Part:
    """A function to write.

    Attributes:
        reference: Gives the right answer, by way of a card's module, and has the function's name.
        draw: Makes inputs, from a random generator and a number that says whose turn it is.
        slips: The mistakes that are recognized.
        length: For an iteration, the number of iterates that these inputs call for.
        suits: Whether these inputs are fair: far from anywhere that rounding could matter.
        discrete: Whether the answer is a choice, which a slip could get right by luck.
    """

    reference: Function
    draw: Callable[[Random, int], Inputs]
    slips: tuple[Slip, ...]
    length: Callable[[Case], int] | None = None
    suits: Callable[[Case], bool] = lambda _: True
    discrete: bool = False

    @property
    def name(self) -> str:
        """What the student's function is called."""
        return self.reference.__name__

    @np.errstate(all="ignore")
    def inputs(self, seed: int) -> Inputs:
        """The first fair inputs that this seed draws."""
        random = np.random.default_rng(seed)
        while True:
            inputs = self.draw(random, seed)
            if self.suits(Case(**inputs)) and not (self.discrete and self._confuses(inputs)):
                return inputs

    def _confuses(self, inputs: Inputs) -> bool:
        """Whether any two of the reference and the slips give the same answer."""
        answers = [
            self.reference(**inputs),
            *(s.answer(self.reference, inputs) for s in self.slips if not s.rare),
        ]
        return len({np.asarray(answer).tobytes() for answer in answers}) < len(answers)
