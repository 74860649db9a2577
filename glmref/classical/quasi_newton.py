"""BFGS and L-BFGS by the two-loop recursion (Nocedal, 1980)."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from numbers import Integral

from glmref.classical.newton import curvature_factor
from glmref.errors import InputError
from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Vector
from glmref.numerics.declaration import Method
from glmref.numerics.line_search import backtrack
from glmref.numerics.linear import solve

Inverse = Callable[[Vector], Vector]  # multiplies a vector by an estimate of (-H)^-1


def first_inverse(problem: Problem, beta: Vector) -> Inverse:
    """C0, from the Hessian of a sample of the rows if they are many, and otherwise of them all."""
    return partial(solve, curvature_factor(problem.wide_sample(), beta))


def two_loop(v: Vector, pairs: Sequence[tuple[Vector, Vector]], C0: Inverse) -> Vector:
    """C v, for the C that BFGS makes from C0 and these (move, fall) pairs, the oldest first."""
    shares = []
    for move, fall in reversed(pairs):
        shares.append(move @ v / (move @ fall))
        v = v - shares[-1] * fall
    delta = C0(v)
    for (move, fall), share in zip(pairs, reversed(shares), strict=True):
        delta = delta + (share - fall @ delta / (move @ fall)) * move
    return delta


def bfgs(problem: Problem, beta: Vector, C0: Inverse, memory: int | None) -> Iterator[Vector]:
    """The iteration from any C0. It forms no matrix of its own."""
    pairs: list[tuple[Vector, Vector]] = []
    while True:
        U = problem.score(beta)
        delta = two_loop(U, pairs, C0)  # step 2
        new = backtrack(problem, beta, delta)  # step 3
        move, fall = new - beta, U - problem.score(new)  # step 4
        if move @ fall > 0:
            pairs.append((move, fall))
        if memory is not None and len(pairs) > memory:  # step 5
            del pairs[0]
        beta = new
        yield beta


def quasi_newton(problem: Problem, beta: Vector, *, memory: int | None = None) -> Iterator[Vector]:
    """BFGS, or L-BFGS if only the last `memory` pairs are kept."""
    whole = isinstance(memory, Integral) and not isinstance(memory, bool)
    if memory is not None and not (whole and memory >= 0):
        raise InputError(f"memory is {memory!r}, but must be a whole number, 0 or more, or None.")
    return bfgs(problem, beta, first_inverse(problem, beta), memory)  # step 1


METHOD = Method(quasi_newton, invariant=True)
