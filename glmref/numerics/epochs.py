"""Feeds an online rule from data in memory, in repeated passes."""

from collections.abc import Iterator
from copy import copy
from math import ceil, inf
from typing import TYPE_CHECKING, Any

import numpy as np

from glmref.numerics.arrays import Rows, Vector
from glmref.numerics.counting import whole
from glmref.numerics.driver import Diverged
from glmref.numerics.mini_batch import default_size
from glmref.numerics.rule import Rule
from glmref.numerics.schedule import SETTLING, Preconditioned, preconditions

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem

STEPS = 3000  # the fewest that the default number of epochs takes
EPOCHS = 10  # and the fewest epochs
BRIEF = 3  # epochs; over many more, a rate that falls to zero serves rare columns better


def shuffled(n: int, size: int, draw: np.random.Generator | None) -> list[Rows]:
    """The mini-batches of one epoch, as nearly equal as can be; in order if there is no `draw`."""
    return np.array_split(np.arange(n) if draw is None else draw.permutation(n), ceil(n / size))


def by_rows(problem: "Problem") -> "Problem":
    """The problem with X stored row by row, so that a mini-batch is quick to gather."""
    problem = copy(problem)
    problem.X = np.require(problem.X, requirements="C")  # keeps an X whose reads are counted
    return problem


def passes(
    kind: type[Rule],
    problem: "Problem",
    beta: Vector,
    *,
    epochs: int | None = None,
    shuffle: bool = True,
    seed: int = 0,
    **options: Any,
) -> Iterator[Vector]:
    """The estimate after each pass over the rows. A plain default rate falls steadily to zero."""
    rule, n = kind(beta.copy(), problem.penalty, **options), len(problem.y)
    gatherable, latest = by_rows(problem), beta
    turns = np.arange(n)
    if rule.step is None and shuffle:  # a heavy row would jolt beta, so it takes several turns
        parts = np.ceil(problem.w * (n / (2 * problem.total))).astype(int).clip(1)
        turns, gatherable.w = turns.repeat(parts), problem.w / parts
        n = len(turns)
    size = rule.batch_size or default_size(n)
    each, draw = ceil(n / size), np.random.default_rng(seed) if shuffle else None
    count = max(EPOCHS, ceil(STEPS / each)) if epochs is None else whole("epochs", epochs, 100_000)
    brief = count <= BRIEF and n >= 2 * SETTLING
    schedule = Preconditioned(rule) if brief and preconditions(rule, problem) else None
    for epoch in range(1, count + 1):
        if schedule:
            schedule.sweep(gatherable, turns[shuffled(n, n, draw)[0]])
        else:
            for rows in shuffled(n, size, draw):
                taper = (1 - rule.t / (count * each)) ** rule.fall(endless=False)
                rule.take(gatherable, turns[rows], problem.total / n, taper)
        # Noise may leave some row without a valid mean, which safe steps go on to mend.
        mends = rule.step is None or rule.stable
        if not mends or epoch == count or problem.loss(rule.estimate()) < inf:
            latest = rule.estimate().copy()
        yield latest
    if rule.blew_up(problem, beta):
        raise Diverged
