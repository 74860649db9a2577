"""Turns the `folds` argument of `cross_validate` into a fold for each row."""

import reprlib
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glmref.errors import InputError
from glmref.inference.cross_validation import deal
from glmref.interface import frames
from glmref.interface.data import Data
from glmref.interface.options import row_entries
from glmref.numerics.arrays import Mask, Rows
from glmref.numerics.counting import whole
from glmref.numerics.labels import number_labels


class Folds(NamedTuple):
    """A division of the rows."""

    labels: NDArray[Any]  # for every row, as the user sees them
    numbers: Rows  # for the rows that count: 0, 1, 2, ... in the order of first appearance
    rows: Rows  # the user's number for each row that counts

    def training(self, fold: int) -> Mask:
        """Which of all the rows count and lie outside a fold."""
        mask = np.zeros(len(self.labels), dtype=bool)
        mask[self.rows[self.numbers != fold]] = True
        return mask

    def name(self, fold: int) -> str:
        """What a message calls a fold."""
        return f"fold {self.labels[self.rows[self.numbers == fold][:1]].tolist()[0]!r}"


def read_folds(folds: Any, seed: object, data: Data, X: object) -> Folds:
    """Deal the rows that count into so many folds, or check the user's own labels."""
    rows = np.flatnonzero(data.w)
    if len(rows) < 2:
        raise InputError("Cross-validation needs at least two rows that count, but there is one.")
    if isinstance(folds, Integral) and not isinstance(folds, bool):
        labels = np.full(len(data.y), -1)
        labels[rows] = number_labels("folds", _dealt(int(folds), seed, data).tolist())
        return Folds(labels, labels[rows], rows)
    frames.require_readable("folds", folds)
    if isinstance(folds, str | bytes | dict | set) or not np.iterable(folds):
        raise InputError(
            f"folds is {reprlib.repr(folds)}, but must be a whole number of folds, or a sequence "
            "with a label for each row."
        )
    if not hasattr(folds, "shape"):
        folds = np.fromiter(folds, object)
    if folds.shape[0] != len(data.y):
        raise InputError(
            f"folds has {folds.shape[0]} entries, but X has {len(data.y)} rows. Pass a label for "
            "each row, or the number of folds."
        )
    given = list(row_entries("folds", folds, data, X))
    unused = object()  # the label of a row of weight zero may be anything, or missing
    found = number_labels("folds", [a if w else unused for a, w in zip(given, data.w, strict=True)])
    numbers = np.unique(found[rows], return_inverse=True)[1]
    if not numbers.any():
        raise InputError(
            "folds gives every row that counts the same label, which leaves nothing to fit when "
            "that fold is held out. Use at least two labels."
        )
    alike = len({type(label) for label in given}) == 1 and np.isscalar(given[0])
    return Folds(np.array(given) if alike else np.fromiter(given, object), numbers, rows)


def _dealt(K: int, seed: object, data: Data) -> Rows:
    y = data.keep(data.y)
    if not 2 <= K <= len(y):
        raise InputError(
            f"folds is {K}, but must lie between 2 and the number of rows that count. "
            f"folds={len(y)} leaves out one row at a time."
        )
    return deal(y, K, whole("seed", seed, least=0))
