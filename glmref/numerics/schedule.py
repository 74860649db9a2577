"""How many rows each step takes, and at what rate, when no end of the run is aimed at."""

from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING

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
    learnt: int = 0  # the rows that had been seen when M last changed

    def size(self) -> int:
        return min(max(self.seen // GROWTH, FEWEST), MOST)

    def _take(self, problem: "Problem", rows: Rows | slice, unit: float, part: float) -> None:
        batch = self.rule.batch(problem, rows, unit)
        if self.seen > RELEARN * self.learnt:
            self.M.learn(batch, kept=(self.learnt / self.seen) ** 2)
            self.learnt = 0 if self.M.R is None else self.seen
        self.M.pace(batch, part * RATE * min(STEADY / self.seen, 1) ** self.rule.decay, self.seen)
        batch.forgetting, batch.emphasis = SETTLING / self.seen, self.M.emphasis
        self.rule.update(batch)


def preconditions(rule: Rule, problem: "Problem") -> bool:
    """Whether the rule is preconditioned. A prox forbids it, and a wall needs a vanishing rate."""
    left_to_us = rule.step is None and rule.batch_size is None
    free = not rule.penalty.lam and problem.etas == (-inf, inf)
    return rule.may_precondition() and left_to_us and free and len(rule.beta) <= WIDEST
