"""Checks that one fit's model lies within another's, and finds the constraint between them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from glmref.errors import InputError
from glmref.numerics.arrays import Mask, Matrix, Vector
from glmref.numerics.linear import qr_factor

if TYPE_CHECKING:
    from glmref.interface.result import Fit


def require_comparable(first: "Fit", second: "Fit") -> None:
    """Refuse fits of different data, families or links. What counts is values, never names."""
    one, two = first._problem, second._problem
    if first.nobs != second.nobs:
        raise InputError(
            f"The fits have different data: {first.nobs} and {second.nobs} rows of positive weight."
        )
    for name, a, b in (("y", one.y, two.y), ("weights", one.w, two.w)):
        if not (same := _close(a, b)).all():
            k = int(same.argmin())
            raise InputError(
                f"The fits have different data: in {first._data.row_name(k)}, {name} is "
                f"{a[k]:.15g} in one and {b[k]:.15g} in the other."
            )
    terms = one.terms(first._working)
    if not _close(one.link.mean(terms.eta), two.link.mean(terms.eta)).all():
        raise InputError(f"The fits have different links: {one.link.name} and {two.link.name}.")
    if ("family" in first.extra) != ("family" in second.extra):
        raise InputError(
            "One fit estimates a parameter of its family and the other does not. Fit both with "
            "the same method."
        )
    if "family" not in first.extra and not (
        one.family.dispersion == two.family.dispersion
        and _close(one.family.variance(terms.mu), two.family.variance(terms.mu)).all()
    ):
        raise InputError(f"The fits have different families: {one.family} and {two.family}.")


def _close(a: ArrayLike, b: ArrayLike) -> Mask:
    return np.isclose(a, b, rtol=1e-12, atol=0, equal_nan=True)


def constraint(full: "Fit", reduced: "Fit") -> tuple[Matrix, Vector]:
    """The C and zeta for which C beta = zeta, in its own coordinates, reduces the full model."""
    large, small = full._problem, reduced._problem
    p, k = large.X.shape[1], small.X.shape[1]
    offsets = large.eta(np.zeros(p)), small.eta(np.zeros(k))
    w = large.w / large.total
    # Below row p, R holds what the full design cannot express of each later column.
    R = qr_factor(np.column_stack([large.X, small.X]), w, offsets[1] - offsets[0])
    own = qr_factor(R[:, p:-1], np.ones(len(R)))
    whiten = solve_triangular(own, np.eye(k))
    tolerance = min(1e-7 + _rounding(full, R[:p, :p]) + _rounding(reduced, own), 1e-3)
    if np.linalg.norm(R[p:, p:-1] @ whiten, 2) > tolerance:
        columns = R[:, p:-1] @ reduced._design.coordinates.back
        outside = np.linalg.norm(columns[p:], axis=0) / np.linalg.norm(columns, axis=0)
        name = reduced.names[np.nanargmax(outside)]
        raise InputError(
            f"The models are not nested: the column {name!r} of the fit with {k} coefficients is "
            f"not a combination of the columns of the fit with {p}. Compare their aic instead."
        )
    rounding = 1e-13 * np.abs(offsets).max()
    if np.linalg.norm(R[p:, -1]) > tolerance * np.linalg.norm(R[:, -1]) + rounding:
        raise InputError(
            "The models are not nested: their offsets differ by more than a combination of the "
            "larger model's columns."
        )
    if p == k:
        raise InputError(
            "The two fits are of the same model, since their columns span the same space, so "
            "there is nothing to test."
        )
    normals = np.linalg.qr(R[:p, p:-1] @ whiten, mode="complete")[0][:, k:].T
    return normals @ R[:p, :p], normals @ R[:p, -1]


def _rounding(fit: "Fit", R: Matrix) -> float:
    """The angle by which rounding the user's columns can turn the space that they span."""
    coordinates = fit._design.coordinates
    lengths = np.abs(R @ coordinates.back).max(axis=0)
    whiten = coordinates.T @ solve_triangular(R, np.eye(len(R)))
    return 1e-14 * float((lengths @ np.abs(whiten)).max())
