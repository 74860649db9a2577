"""Checks the shapes, values and labels of what users pass, and says exactly what is wrong."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glmref.errors import InputError
from glmref.interface import conversion, frames
from glmref.numerics.arrays import Mask, Matrix, Vector

Names = Sequence[str] | None


def numbers(name: str, value: ArrayLike) -> Matrix:
    """A float64 array of the value, in which missing entries are NaN. It may share memory."""
    return conversion.convert(name, value).values


def labels_of(value: object) -> tuple[Names, Any]:
    """The `columns` and `index` with which `require` names an entry of this value."""
    return frames.column_labels(value), frames.index_of(value)


def require(
    name: str, values: Matrix, good: Mask, rule: str, columns: Names = None, index: Any = None
) -> None:
    """Raise an error that names the first entry which is not good, and the rule that it breaks."""
    if not good.all():
        at = tuple(int(i) for i in np.unravel_index(good.argmin(), good.shape))
        more = good.size - np.count_nonzero(good) - 1
        others = f" (and {more} more)" if more else ""
        labelled = columns or index is not None  # then a NaN may have been None, NA or null
        shown = "missing" if labelled and np.isnan(values[at]) else f"{values[at]:.15g}"
        raise InputError(f"{frames.place(name, at, columns, index)} is {shown}{others}: {rule}")


def require_finite(
    name: str, values: Matrix, counted: Mask | None = None, columns: Names = None, index: Any = None
) -> None:
    """Refuse NaN and infinity, in the rows that count."""
    if not np.isfinite(np.dot(np.ones(len(values)), values)).all():  # one pass, and no large mask
        good = np.isfinite(values) if counted is None else (np.isfinite(values).T | ~counted).T
        rule = "every value must be finite. Drop or fill in missing values first."
        require(name, values, good, rule, columns, index)


def matrix(name: str, value: ArrayLike) -> Matrix:
    """A matrix; a vector is taken as a single column."""
    array = numbers(name, value)
    if array.ndim > 2:
        raise InputError(f"{name} has shape {array.shape}, but must have one or two dimensions.")
    return array if array.ndim == 2 else array.reshape(-1, 1)


def vector(name: str, value: ArrayLike, length: int, unit: str = "rows") -> Vector:
    """A fresh vector with an entry for each of X's rows or columns; a column is flattened."""
    array = matrix(name, value)
    if array.shape[1] != 1:
        raise InputError(f"{name} has shape {array.shape}, but must be a vector or one column.")
    if len(array) != length:
        raise InputError(f"{name} has {len(array)} entries, but X has {length} {unit}.")
    return array[:, 0].copy()


def given_names(names: Sequence[str], p: int) -> tuple[str, ...]:
    """The caller's name for each of p columns."""
    several = np.iterable(names) and not isinstance(names, str)
    labels = tuple(map(frames.text, names if several else [names]))
    if len(labels) != p:
        raise InputError(f"names has {len(labels)} entries, but X has {p} columns.")
    return labels


def in_order(value: Any, wanted: Names, name: str = "X") -> Any:
    """A data frame's wanted columns. With no names on either side, the value as it is."""
    labels = frames.column_labels(value, name)
    if labels is None or not wanted or labels == tuple(wanted):
        return value
    counts, needed = Counter(labels), Counter(wanted)
    if absent := [label for label in needed if label not in counts]:
        others = f" (and lacks {len(absent) - 1} more)" if len(absent) > 1 else ""
        raise InputError(f"{name} has no column named {absent[0]!r}{others}, which the fit needs.")
    for label in wanted:
        if counts[label] > 1 or needed[label] > 1:
            raise InputError(
                f"Several columns are named {label!r}, so those of {name} cannot be matched by "
                f"name. Rename them, or pass {name}.to_numpy() to go by position."
            )
    positions = {label: j for j, label in enumerate(labels)}
    return frames.select(value, [positions[label] for label in wanted])


def require_same_names(name: str, values: object, columns: Sequence[str]) -> None:
    """Refuse to pair a series with the columns by position when its labels say otherwise."""
    if (index := frames.index_of(values)) is None:
        return
    labels = list(map(frames.text, index))
    unlabelled = labels == list(map(str, range(len(labels)))) and set(labels) != set(columns)
    if unlabelled or set(labels).isdisjoint(columns):
        return
    for label, column in zip(labels, columns, strict=False):
        if label != column:
            raise InputError(
                f"{name} has the label {label!r} in the place of the column {column!r}. Put "
                f"it in the order of the columns, or pass {name}.to_numpy()."
            )


def require_same_index(**values: object) -> Any:
    """Refuse to pair rows by position when their labels disagree. Returns any common index."""
    indexes = {name: frames.index_of(value) for name, value in values.items()}
    labelled = [(name, index) for name, index in indexes.items() if index is not None]
    for name, index in labelled[1:]:
        first, reference = labelled[0]
        if not index.equals(reference):
            raise InputError(
                f"The index of {name} differs from that of {first}{_difference(index, reference)}. "
                f"Align them, or pass {name}.to_numpy() to pair the rows by position."
            )
    return labelled[0][1] if labelled else None


def _difference(index: Any, reference: Any) -> str:
    if len(index) != len(reference):
        return f": it has {len(index)} rows, not {len(reference)}"
    for row, (one, other) in enumerate(zip(map(repr, index), map(repr, reference), strict=True)):
        if one != other:
            return f": row {row} is labelled {one}, not {other}"
    return ""
