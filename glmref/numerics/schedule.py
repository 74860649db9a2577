"""How many rows each step takes, and at what rate, when no end of the run is aimed at."""

from dataclasses import dataclass, field
from math import inf, sqrt
from typing import TYPE_CHECKING

import numpy as np

from glmref.numerics.arrays import Rows
from glmref.numerics.mini_batch import default_size
from glmref.numerics.preconditioner import Preconditioner
from glmref.numerics.rule import Rule

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem

WIDEST = 200  # columns; with more, a preconditioner costs more time than it saves
GROWTH, FEWEST, MOST = 6, 16, 8192  # a mini-batch adds a sixth to the rows, within these limits
RATE, STEADY = 0.6, 250_000  # the share of a Newton step, and the rows after which it falls
RELEARN = 1.3  # the factor by which the rows grow before the preconditioner is updated
SETTLING = 1000  # rows whose iterates the average all but forgets
REPEATS, NEAR = 8, 0.1  # more steps on wild rows, until one moves their etas by less than this
COMMON = 0.05  # the share of nonzero entries from which a late column begins the steps afresh


@dataclass(eq=False)
class Schedule:
    """A rule on its way through the rows, in mini-batches of about the root of their number."""

    rule: Rule
    seen: int = 0
    weight: float = 0.0

    def size(self) -> int:
        """The rows in the next mini-batch."""
        return self.rule.batch_size or default_size(self.seen + 16)

    def step(self, problem: "Problem", rows: Rows | slice) -> None:
        """Step on that mini-batch, or on what there is of it."""
        w = problem.w[rows]
        part = len(w) / self.size()  # lowers the default rate, or a few last rows could undo many
        self.seen, self.weight = self.seen + len(w), self.weight + float(w.sum())
        self._take(problem, rows, self.weight / self.seen, part)

    def sweep(self, problem: "Problem", order: Rows) -> None:
        """Step through all of these rows."""
        while len(order):
            rows, order = order[: self.size()], order[self.size() :]
            self.step(problem, rows)

    def _take(self, problem: "Problem", rows: Rows | slice, unit: float, part: float) -> None:
        base = part * (1 + self.rule.t / 50) ** -self.rule.decay
        self.rule.take(problem, rows, unit, base ** self.rule.fall(endless=True))


@dataclass(eq=False)
class Preconditioned(Schedule):
    """Steps that are nearly Newton's need not be many, so the mini-batches grow geometrically."""

    M: Preconditioner = field(default_factory=Preconditioner)
    origin: int = 0  # the rows that had been seen when the steps last began afresh
    learnt: int = 0  # the rows since then, when M last changed

    def size(self) -> int:
        return min(max((self.seen - self.origin) // GROWTH, FEWEST), MOST)

    def step(self, problem: "Problem", rows: Rows | slice) -> None:
        """A late column needs as many steps as the others had, so they begin afresh with it."""
        if (first := self._arrival(problem, rows)) is None:
            super().step(problem, rows)
            return
        part = problem.rows(rows)
        if first:
            super().step(part, slice(first))
        self.M, self.origin, self.learnt = self.M.successor(), self.seen, 0
        self.sweep(part, np.arange(first, len(part.y)))

    def _arrival(self, problem: "Problem", rows: Rows | slice) -> int | None:
        """The first of these rows to hold a late column, unless it is as rare as a rare dummy."""
        if not len(self.rule.absent) or self.seen - self.origin <= SETTLING / 2:
            return None
        present = problem.X[rows][:, self.rule.absent] != 0
        firsts = present.argmax(axis=0)
        common = present.sum(axis=0) > COMMON * (len(present) - firsts)
        return int(firsts[common].min()) if common.any() else None

    def _take(self, problem: "Problem", rows: Rows | slice, unit: float, part: float) -> None:
        batch, age = self.rule.batch(problem, rows, unit), self.seen - self.origin
        if age > RELEARN * self.learnt:
            self.M.memory = sqrt(self.origin / age)
            self.M.learn(batch, kept=(self.learnt / age) ** 2)
            self.learnt = 0 if self.M.R is None else age
        rate = part * RATE * min(STEADY / age, 1) ** self.rule.decay
        wild = self.M.pace(batch, rate, age)
        # M will hold beta near to where a wild row leaves it, and one step may not fit that row.
        for _ in range(REPEATS if len(wild) and problem.family.means == (0, inf) else 0):
            assert batch.direction is not None
            if np.abs(wild @ (move := batch.rate * batch.direction)).max() < NEAR:
                break
            self.rule.beta = self.rule.beta - move
            batch = self.rule.batch(problem, rows, unit)
            self.M.aim(batch, rate)
        settled = min(2 * age / SETTLING, 1) ** 3 if self.origin else 1
        batch.forgetting, batch.emphasis = SETTLING / self.seen, settled * self.M.emphasis
        self.rule.update(batch)


def preconditions(rule: Rule, problem: "Problem") -> bool:
    """Whether the rule is preconditioned. A prox forbids it, and a wall needs a vanishing rate."""
    left_to_us = rule.step is None and rule.batch_size is None
    free = not rule.penalty.lam and problem.etas == (-inf, inf)
    return rule.may_precondition() and left_to_us and free and len(rule.beta) <= WIDEST
