"""Checks X, y, weights and offset against one another and against the family."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glmref.errors import InputError
from glmref.foundations.families import Family
from glmref.interface import arrays, frames
from glmref.interface.conversion import convert
from glmref.numerics.arrays import Mask, Matrix, Vector


@dataclass(frozen=True)
class Data:
    """The input, with every row. X may be the caller's own array, and is never changed.

    Attributes:
        labels: What results call the columns of X.
        owned: Whether X is a copy that was made in reading it, which a fit may keep as its own.
        padded: For such a copy of a frame, perhaps a column-major [1, X] that shares its memory.
        columns: The names that X came with, even if `names=` replaced them in `labels`.
        responses: The names that y came with.
        index: The rows' labels, if any argument came from pandas.
    """

    X: Matrix
    y: Vector
    w: Vector
    offset: Vector | None
    labels: tuple[str, ...] | None
    counted: Mask | None  # the rows of positive weight, or None if that is all of them
    owned: bool = False
    padded: Matrix | None = None
    columns: tuple[str, ...] | None = None
    responses: tuple[str, ...] | None = None
    index: Any = None

    def keep(self, values: Matrix) -> Matrix:
        """The entries of the rows that count."""
        return values if self.counted is None else values[self.counted]

    def remainder(self) -> "Data":
        """What a result keeps: of the caller's X, only the rows that a working design lacks."""
        return replace(self, X=self.X[self.w == 0], padded=None)

    def require_finite_design(self) -> None:
        """Refuse NaN and infinity in X."""
        arrays.require_finite("X", self.X, self.counted, self.labels, self.index)

    def row(self, k: int) -> int:
        """The user's number for the k-th row that counts."""
        return k if self.counted is None else int(np.flatnonzero(self.counted)[k])

    def row_name(self, k: int) -> str:
        """What a message calls the k-th row that counts."""
        return frames.row_name(self.index, self.row(k))

    def matched(self, X: Any) -> Any:
        """New rows, with any named columns put in the order of the fit's."""
        given = set(frames.column_labels(X) or ())
        # The names that X came with prevail, unless only those of names= are all there.
        renamed = not given.issuperset(self.columns or ()) and given.issuperset(self.labels or ())
        return arrays.in_order(X, self.labels if renamed or not self.columns else self.columns)


def read(
    X: ArrayLike,
    y: ArrayLike,
    family: Family,
    weights: ArrayLike | None,
    offset: ArrayLike | None,
    names: Sequence[str] | None = None,
) -> Data:
    """Check everything but the values in X, which callers do in a pass that they make anyway.

    Rows of weight zero may hold any numbers, since they do not count.
    """
    values, owned, padded = convert("X", X)
    design, columns = arrays.matrix("X", values), frames.column_labels(X)
    n, p = design.shape
    if n == 0:
        raise InputError("X has no rows.")
    labels = columns if names is None else arrays.given_names(names, p)
    index = arrays.require_same_index(X=X, y=y, weights=weights, offset=offset)
    w = np.ones(n)
    if weights is not None:
        w = arrays.vector("weights", weights, n)
        rule = "weights must be finite, not negative."
        arrays.require("weights", w, (w >= 0) & (w < inf), rule, *arrays.labels_of(weights))
    response, responses = arrays.matrix("y", y), frames.column_labels(y)
    if response.shape == (n, 2):
        response, w = _from_counts(response, w, family, responses, index)
    response = arrays.vector("y", response, n)
    shift = None if offset is None else arrays.vector("offset", offset, n)

    counted = None if w.all() else w > 0
    if counted is not None and not counted.any():
        raise InputError("weights are all zero, which leaves no rows.")
    arrays.require_finite("y", response, counted, responses, index)
    if shift is not None:
        arrays.require_finite("offset", shift, counted, *arrays.labels_of(offset))
    supported = family.supports(response) | (w == 0)
    if not supported.all():
        rule = _support_rule(response[w > 0], family)
        arrays.require("y", response, supported, rule, responses, index)
    data = Data(
        design, response, w, shift, labels, counted, owned, padded, columns, responses, index
    )
    for name, values in (("y", data.keep(response)), ("weights", w)):
        if (largest := np.abs(values).max()) and not 1e-150 <= largest <= 1e150:
            raise InputError(
                f"The largest entry of {name} has size {largest:.3g}, whose square is beyond the "
                f"range of floating point. Rescale {name}."
            )
    return data


def _from_counts(
    counts: Matrix, w: Vector, family: Family, columns: arrays.Names, index: Any
) -> tuple[Vector, Vector]:
    """Proportions and weights from two columns of successes and failures."""
    if family.means != (0, 1):
        raise InputError(
            "y has two columns, which stand for successes and failures and need the binomial "
            f"family, not {family.name}."
        )
    good = ((counts >= 0) & (counts < inf)) | (w == 0)[:, None]
    arrays.require("y", counts, good, "counts must be finite, not negative.", columns, index)
    trials = np.where(w > 0, counts.sum(axis=1), 0)
    return counts[:, 0] / trials, w * trials


def _support_rule(y: Vector, family: Family) -> str:
    low, high = family.means
    if (low, high) != (0, 1):
        at_least = "at least" if family.supports(np.array([low], dtype=float))[0] else "above"
        limits = f"{at_least} {low:g}" if high == inf else f"between {low:g} and {high:g}"
        return f"the {family.name} family needs y {limits}."
    rule, values = f"the {family.name} family needs y between 0 and 1. ", np.unique(y)
    if len(values) == 2:
        return rule + (
            f"Recode the labels {values[0]:g} and {values[1]:g} as 0 and 1, by passing "
            f"y == {values[1]:g}."
        )
    return rule + (
        "For counts of successes, pass y / trials with weights=trials, or two columns of "
        "successes and failures."
    )
