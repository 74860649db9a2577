"""Labels of any kind, turned into the numbers 0, 1, 2, ..."""

from collections.abc import Hashable, Iterable

import numpy as np

from glmref.errors import InputError
from glmref.numerics.arrays import Rows


def is_missing(cell: object) -> bool:
    """Whether a label is one of the usual stand-ins for no label."""
    try:
        return bool(cell is None or cell is np.ma.masked or cell != cell or cell == "")
    except (TypeError, ValueError):  # pandas' NA is neither true nor false, and nor is an array
        return np.ndim(np.asarray(cell)) == 0


def number_labels(name: str, labels: Iterable[Hashable]) -> Rows:
    """A number for each label, counting in the order in which they first appear."""
    if hasattr(labels, "collect"):
        raise InputError(f"{name} is a lazy frame, which holds no rows yet. Call its collect().")
    if isinstance(labels, str | dict | set) or not np.iterable(labels):
        raise InputError(f"{name} is {labels!r}, but must be a sequence with a label each.")
    if len(shape := getattr(labels, "shape", ())) > 1:  # a frame would iterate over its columns
        if shape[1:] != (1,):
            raise InputError(f"{name} has shape {shape}, but must be a vector or one column.")
        labels = np.asanyarray(labels).ravel()
    numbers: dict[Hashable, int] = {}
    found = []
    for k, label in enumerate(labels):
        if is_missing(label):
            raise InputError(f"{name}[{k}] is missing, but each entry must have a label.")
        if isinstance(label, tuple | range) or not isinstance(label, Hashable):
            raise InputError(
                f"{name}[{k}] is {label!r}, but each entry must be one label, such as a number "
                "or a name: [0, 0, 1] puts the first two together."
            )
        found.append(numbers.setdefault(label, len(numbers)))
    return np.array(found, dtype=np.intp)
