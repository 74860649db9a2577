"""The degrees of freedom of a penalized fit: the trace of its hat matrix."""

from dataclasses import replace
from math import nan
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import orth, svdvals

from glmref.numerics.arrays import Vector
from glmref.numerics.faces import face_design, penalty_hessian

if TYPE_CHECKING:
    from glmref.foundations.likelihood import Problem


def degrees_of_freedom(problem: "Problem", beta: Vector) -> float:
    """trace Z (Z'Z + P'')^-1 Z', for the weighted design Z of the face on which beta lies.

    A concave penalty's bend is left out. The result is NaN if the penalty has no faces.
    """
    face = problem.penalty.face(beta)
    if face is None:
        return nan
    if face.unknown.max() < 0:
        return 0
    face = replace(face, bend=face.bend.clip(0))
    Z = face_design(problem.X, face)
    if face.bend.any():
        Z *= np.sqrt(problem.w * problem.terms(beta).W / problem.total)[:, None]
    bend = face.gather(face.bend)
    if face.radial is not None:  # turn to axes along which the penalty's Hessian is diagonal
        bend, axes = np.linalg.eigh(penalty_hessian(face))
        Z, bend = Z @ axes, np.where(bend > 1e-12 * face.bend.max(), bend, 0)
    # Each direction that costs nothing counts in full, and the rest is a ridge regression.
    free = Z[:, bend == 0]
    basis = orth(free / np.linalg.norm(free, axis=0).clip(1e-300)) if free.size else free
    rest = Z[:, bend > 0] / np.sqrt(bend[bend > 0])
    rest -= basis @ (basis.T @ rest)
    if not rest.size:  # for which svdvals would make a square matrix of all the rows
        return len(basis.T)
    squares = svdvals(rest) ** 2
    return len(basis.T) + float((squares / (1 + squares)).sum())
