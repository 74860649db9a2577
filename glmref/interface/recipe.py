"""What `method=None` runs: the cards' own algorithms, each taking over where the last fails."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from glmref.classical.barrier import barrier
from glmref.classical.newton import newton
from glmref.classical.ols import METHOD as OLS
from glmref.classical.ols import ols
from glmref.classical.quasi_newton import quasi_newton
from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Vector
from glmref.numerics.driver import Iterate
from glmref.numerics.line_search import Stalled
from glmref.numerics.linear import is_broad


def recipe(problem: Problem, start: Vector, *, walled: bool, warm: bool) -> Iterator[Iterate]:
    """The iterates of each stage in turn, labelled with its card. The driver ends it.

    Args:
        problem: The problem.
        start: A valid start.
        walled: Whether the optimum could lie on the edge of the mean's range.
        warm: Whether the start is a subsample's optimum, so that its Hessian is a good guide.
    """
    beta = start

    def stage(card: str, steps: Iterator[Vector], limit: int) -> Iterator[Iterate]:
        nonlocal beta
        with suppress(Stalled):
            for beta in islice(steps, limit):
                yield Iterate(beta, {"method": card})

    if OLS.accepts(problem.family.name, problem.link.name):
        if not problem.sample:  # with many rows, one Newton step is as exact and much quicker
            yield from stage("ols", ols(problem, beta), 3)
    elif warm or (is_broad(problem.X) and not walled):
        yield from stage("quasi-newton", quasi_newton(problem, beta), 20)
    if walled:
        yield from stage("newton", newton(problem, beta), 12)
        yield from stage("barrier", barrier(problem, start), 60)  # Newton may be jammed on a wall
    for step in newton(problem, beta):
        yield Iterate(step, {"method": "newton"})
