"""The intercept, the columns' names and the coordinates in which a fit is carried out."""

from dataclasses import dataclass, replace

import numpy as np

from glmref.errors import InputError
from glmref.interface.data import Data
from glmref.numerics import coordinates as systems
from glmref.numerics.arrays import Matrix, Vector, blocks
from glmref.numerics.coordinates import Coordinates
from glmref.numerics.declaration import Method


@dataclass(frozen=True)
class Layout:
    """The coefficients of a model. A subclass adds the coordinates in which they are fitted."""

    names: tuple[str, ...]
    intercept: int | None  # its column
    prepended: bool  # whether that column was added

    @property
    def aliased(self) -> tuple[str, ...]:
        """The names of the columns that were left out as combinations of earlier ones."""
        return ()

    def to_user(self, working: Matrix) -> Matrix:
        """Working coefficients, or rows of them, in the user's units."""
        return working

    def complete(self, X: Matrix) -> Matrix:
        """Rows in the user's form, with the intercept's column if the fit added one."""
        return np.column_stack([np.ones(len(X)), X]) if self.prepended else X


@dataclass(frozen=True)
class Design(Layout):
    """The fit's own copy of X, so that later changes to the caller's cannot alter a result."""

    coordinates: Coordinates

    @property
    def aliased(self) -> tuple[str, ...]:
        kept = set(self.coordinates.kept.tolist())
        return tuple(name for j, name in enumerate(self.names) if j not in kept)

    def to_user(self, working: Matrix) -> Matrix:
        return working @ self.coordinates.T.T


def lay_out(data: Data, intercept: bool) -> Layout:
    """Find the intercept or add one, and name the coefficients."""
    X = data.X
    rows = slice(None) if data.counted is None else data.counted
    first, last = X[data.row(0)], X[data.row(-1)]
    candidates = np.flatnonzero((first == last) & (first != 0))
    column = next((int(j) for j in candidates if (X[rows, j] == first[j]).all()), None)
    prepended = bool(intercept) and column is None
    return name_coefficients(data.labels, X.shape[1], 0 if prepended else column, prepended)


def name_coefficients(
    labels: tuple[str, ...] | None, p: int, intercept: int | None, prepended: bool
) -> Layout:
    """The layout for p columns, with their labels if they have any."""
    if labels is None:
        names = ["intercept" if j == intercept else f"x{j}" for j in range(prepended + p)]
        return Layout(tuple(names), intercept, prepended)
    return Layout(("intercept",) * prepended + labels, intercept, prepended)


def prepare(data: Data, layout: Layout, standardize: bool, method: Method | None) -> Design:
    """Choose coordinates that suit an unpenalized method."""
    w, invariant = data.keep(data.w), method is None or method.invariant
    converted = _converted(data, layout)
    X = _own_copy(data, layout) if converted is None else converted
    n, p = X.shape
    if p > n:
        raise InputError(
            f"X has more columns ({p}) than rows that count ({n}), so no unpenalized estimate is "
            "unique. That calls for fewer columns, or for a penalty such as ridge or the lasso: "
            'pass penalty="lasso" and a positive lam.'
        )
    if p == 0 or not (X[0].any() or X.any()):
        raise InputError("X has no nonzero column. To fit a mean alone, pass intercept=True.")

    coordinates = systems.if_well_conditioned(X, w) if invariant or not standardize else None
    if coordinates is None:
        # A stochastic method has a fixed number of steps, so even mild collinearity costs accuracy.
        least = 0.2 if method and method.noisy else systems.WELL_CONDITIONED
        X = X if converted is None else _own_copy(data, layout)  # which may be overwritten
        coordinates = systems.standardized(X, w, layout.intercept, least)
        if not (invariant or standardize):
            coordinates = systems.as_given(_own_copy(data, layout), coordinates)
    return Design(layout.names, layout.intercept, layout.prepended, coordinates)


def repivot(design: Design, data: Data, stiffness: Vector) -> Design:
    """The same design, in coordinates that suit rows of wildly different stiffness."""
    X = _own_copy(data, design)
    coordinates = systems.pivoted(X, stiffness, design.coordinates, design.intercept)
    return replace(design, coordinates=coordinates)


def unrounded(design: Design, data: Data) -> Coordinates:
    """Coordinates with no rounding of ours in them, in which to decide whether rows are tied."""
    X = _own_copy(data, design)
    return systems.shifted(X, design.coordinates, design.intercept)


def _converted(data: Data, layout: Layout) -> Matrix | None:
    """A frame's or a sparse matrix's numbers, copied once and in the order in which they came."""
    if data.counted is not None:
        return None
    X = (data.padded if layout.prepended else data.X) if data.owned else None
    if X is None and data.columns is not None and np.isfortran(data.X):  # a view of a frame
        added = int(layout.prepended)
        X = np.empty((len(data.X), len(layout.names)), order="F")
        X[:, :added], X[:, added:] = 1, data.X
    if X is not None:
        data.require_finite_design()
    return X


def _own_copy(data: Data, layout: Layout) -> Matrix:
    """The rows that count, with a column for an intercept that had to be added."""
    X, added = data.X, int(layout.prepended)
    rows = slice(None) if data.counted is None else np.flatnonzero(data.counted)
    own = np.empty((len(X) if isinstance(rows, slice) else len(rows), added + X.shape[1]))
    own[:, :added] = 1
    squares = 0.0
    for block in blocks(own, 50_000):
        own[block, added:] = X[block] if isinstance(rows, slice) else X[rows[block]]
        squares += np.vdot(own[block], own[block])  # finds any NaN while the block is in the cache
    if not np.isfinite(squares):
        data.require_finite_design()
    return own
