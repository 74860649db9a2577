"""Cyclic coordinate descent (Friedman et al., 2007), with a line search (Tseng and Yun, 2009)."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import inf
from numbers import Integral

import numpy as np

from glmref.errors import InputError
from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Matrix, Rows, Vector
from glmref.numerics.compiling import sequential
from glmref.numerics.composite import advance, convex_bends
from glmref.numerics.declaration import SEPARABLE, Method
from glmref.numerics.faces import is_compact
from glmref.numerics.penalty_base import Separable
from glmref.numerics.penalty_term import Term
from glmref.penalized.group_lasso import GroupLasso, block_threshold, spectrum
from glmref.penalized.scad import tangent_problem

# Updates these coefficients, and any residuals, in place. Returns how far it moved them, squared.
Sweep = Callable[[Rows, Vector, Vector], float]


def coordinate_descent(
    problem: Problem, beta: Vector, *, updates: str | None = None, revisits: int | None = None
) -> Iterator[Vector]:
    """Minimize the quadratic model plus the penalty over each coefficient, or group, in turn."""
    dense, revisits = settings(problem, updates, revisits)
    everything, sweep, M = np.arange(len(beta)), None, None
    sweeper = by_groups if isinstance(problem.penalty.kind, GroupLasso) else by_coordinates
    while True:
        gram = np.count_nonzero(beta) >= dense
        if sweep is None or not problem.quadratic or (gram and M is None):  # step 1
            penalty = (problem if problem.quadratic else tangent_problem(problem, beta)).penalty
            root = np.sqrt(convex_bends(problem, beta))
            Zt = np.multiply(problem.X.T, root, order="C")
            M = Zt @ Zt.T if gram else None
            sweep = sweeper(penalty, Zt, M)
        if M is None:
            state = problem.row_scores(beta) / problem.total / root
        else:
            state = M @ beta - problem.gradient(beta)
        target = beta.copy()
        moved = sweep(everything, target, state)  # steps 2 and 3
        nonzero = np.flatnonzero(target)
        for _ in range(revisits):  # step 4
            if sweep(nonzero, target, state) <= 1e-4 * moved:
                break
        beta = target if problem.quadratic else advance(problem, beta, target)  # step 5
        yield beta


@sequential
def cycle(
    order: Rows,
    beta: Vector,
    state: Vector,
    Zt: Matrix,
    M: Matrix | None,
    steps: Vector,
    lams: Vector,
    threshold: Callable[[float, float, float, float], float],
    shape: float,
) -> float:
    """One sweep. The state is the residuals e or, given the Gram matrix M, the pulls at zero."""
    moved = 0.0
    for j in order:
        pull = Zt[j] @ state if M is None else state[j] - M[j] @ beta  # step 2
        v = beta[j] + steps[j] * pull
        new = threshold(v, steps[j], lams[j], shape) if lams[j] else v  # step 3
        change, beta[j] = new - beta[j], new
        moved += change * change / steps[j]
        if M is None and change:
            state -= change * Zt[j]
    return moved


def by_coordinates(penalty: Term, Zt: Matrix, M: Matrix | None) -> Sweep:
    """The sweep for a separable penalty, with steps short enough for its threshold rule."""
    kind, lams = penalty.kind, penalty.lams
    assert isinstance(kind, Separable)
    least = 1.001 * kind.concavity * (lams > 0) + 1e-200  # a column of zeros has no curvature
    steps = 1 / np.maximum(np.einsum("ji,ji->j", Zt, Zt), least)
    return lambda order, beta, state: cycle(
        order, beta, state, Zt, M, steps, lams, kind.threshold, kind.shape
    )


@sequential
def cycle_groups(
    order: Rows,
    beta: Vector,
    state: Vector,
    Zt: Matrix,
    M: Matrix | None,
    blocks: tuple[Rows, Rows, Vector, Matrix, Matrix],
) -> float:
    """The same sweep, in which a whole group moves when its first coefficient comes up."""
    members, spans, levels, kappas, axes = blocks
    moved = 0.0
    for j in order:
        G = members[spans[j, 0] : spans[j, 1]]
        if len(G):
            old, kappa, E = beta[G], kappas[j], axes[G]
            pull = Zt[G] @ state if M is None else state[G] - M[G] @ beta  # step 2
            new = E @ block_threshold(kappa * (old @ E) + pull @ E, kappa, levels[j])  # step 3
            change, beta[G] = new - old, new
            moved += kappa @ (change @ E) ** 2
            if M is None and change.any():
                state -= change @ Zt[G]
    return moved


def by_groups(penalty: Term, Zt: Matrix, M: Matrix | None) -> Sweep:
    """The sweep for the group lasso. Eigenvectors of zeros pad every group to the same width."""
    kind, (p, n) = penalty.kind, Zt.shape
    assert isinstance(kind, GroupLasso)
    members, sizes = np.argsort(kind.group, kind="stable"), np.bincount(kind.group)
    width = min(sizes.max(), n)
    spans, kappas, axes = np.zeros((p, 2), int), np.ones((p, width)), np.zeros((p, width))
    for start, end in pairwise(np.unique([0, *sizes.cumsum()])):
        G = members[start:end]
        kappa, E = spectrum(Zt[G].T)
        spans[G[0]], kappas[G[0], : len(kappa)], axes[G, : len(kappa)] = (start, end), kappa, E
    blocks = members, spans, penalty.lams * kind.root, kappas, axes
    return lambda order, beta, state: cycle_groups(order, beta, state, Zt, M, blocks)


def settings(problem: Problem, updates: str | None, revisits: int | None) -> tuple[float, int]:
    """The nonzeros at which Gram updates begin, and how often to revisit: as asked, or by X."""
    X = problem.X
    compact = is_compact(X, X.shape[1])
    if updates not in (None, "residual", "gram"):
        raise InputError(f'updates is {updates!r}, but must be "residual" or "gram".')
    if updates == "gram" and not compact:
        raise InputError('The Gram matrix would be far larger than X. Pass updates="residual".')
    if revisits is None:
        revisits = 100 if X.size > 10_000 else 0
    if not (isinstance(revisits, Integral) and revisits >= 0):
        raise InputError(f"revisits is {revisits!r}, but must be a whole number, 0 or more.")
    if updates is None and compact and problem.quadratic:
        return X.shape[1] / 5, revisits
    return 0 if updates == "gram" else inf, revisits


METHOD = Method(coordinate_descent, penalties=(*SEPARABLE, "group-lasso"), budget=100_000)
