"""Newton's equations on a large face, solved by products with X and no square matrix."""

from typing import TYPE_CHECKING, Any

import numpy as np

from glmref.numerics.arrays import Vector, largest
from glmref.numerics.penalty_base import Face

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem


def conjugate_gradients(
    problem: "Problem",
    c: Vector,
    face: Face,
    force: Vector,
    limit: int,
    precision: Any,
    share: float = 0.01,
) -> tuple[Vector, bool]:
    """Solve (X' diag(c) X + P'') moves = force to within a share of it, and say if that worked.

    A few digits need only single precision, which halves the memory that each product reads.
    """
    moving = np.flatnonzero(face.unknown >= 0)
    unknown, total = face.unknown[moving], float(c.sum())
    tied = len(moving) > len(force)
    X: Any = problem.X
    units = problem.spreads[moving] if precision is np.float32 else np.ones(len(moving))
    if precision is np.float32:
        X = problem.rough.part(moving)
    elif len(moving) < X.shape[1]:
        X = X[:, moving]
    weights = (c / total).astype(precision)
    bend, data = face.bend[moving], total * problem.spreads[moving] ** 2
    diagonal = np.bincount(unknown, data + bend)
    if face.radial is not None:
        group, axis = face.radial[0][moving], face.radial[1][moving]
        scaled = axis / diagonal
        boost = scaled / np.maximum(1 - np.bincount(group, axis * scaled), 1e-12)[group]

    def times(moves: Vector) -> Vector:
        v = moves[unknown] if tied else moves
        scaled = v * units
        size = largest(np.abs(scaled))
        eta = X.dot((scaled / size).astype(precision))
        product = (total * size * units) * X.T.dot(weights * eta) + bend * v
        if face.radial is not None:
            product -= axis * np.bincount(group, axis * v)[group]
        return np.asarray(np.bincount(unknown, product) if tied else product)

    def precondition(r: Vector) -> Vector:
        """Solve with X'cX cut down to its diagonal, by the Sherman-Morrison formula."""
        if face.radial is None:
            return r / diagonal
        return r / diagonal + boost * np.bincount(group, scaled * r)[group]

    moves, rest = np.zeros(len(force)), force.copy()
    direction = precondition(rest)
    left = rest @ direction
    goal = share**2 * left
    for _ in range(limit):
        product = times(direction)
        step = left / max(direction.dot(product), 1e-13 * diagonal.dot(direction * direction))
        moves += step * direction
        rest -= step * product
        better = precondition(rest)
        left, previous = rest.dot(better), left
        if not left > goal:
            break
        direction = better + left / previous * direction
    return moves, bool(left <= goal)
