"""Turns each item of a stream into checked data, with the columns of the first."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from glmref.errors import InputError, unknown
from glmref.foundations.families import Family
from glmref.foundations.links import BaseLink
from glmref.interface import arrays, choices, frames
from glmref.interface.data import Data, read

PARTS = ("X", "y", "weights", "offset")


def unpack(item: Any, columns: Mapping[str, Any]) -> dict[str, Any]:
    """X, y and any weights and offset. `columns` names those of a data frame that are not X."""
    frames.require_readable("It", item)
    if hasattr(item, "columns"):
        return _split(item, columns)
    if isinstance(item, Mapping):
        for key in set(item) - set(PARTS):
            raise unknown("key", key, PARTS)
        if {"X", "y"} <= set(item):
            return dict(item)
    elif isinstance(item, tuple | list) and 2 <= len(item) <= 4:
        return dict(zip(PARTS, item, strict=False))
    raise InputError(
        f"It is of type {type(item).__name__}, but must be (X, y), (X, y, weights), "
        "(X, y, weights, offset), a dict of those or a data frame. For a single batch, pass "
        "[(X, y)] or [frame]; for a file, a reader such as pandas.read_csv(file, chunksize=10_000)."
    )


def _split(frame: Any, columns: Mapping[str, Any]) -> dict[str, Any]:
    if not columns:
        raise InputError("It is a data frame. Name the column that holds y, with response=.")
    present = frames.column_labels(frame) or ()
    for name, count in Counter(present).items():
        if count > 1:
            raise InputError(f"It has {count} columns named {name!r}.")
    wanted = {
        part: [str(n) for n in (name if isinstance(name, list) else [name])]
        for part, name in columns.items()
    }
    taken = [name for names in wanted.values() for name in names]
    for name in taken:
        if name not in present:
            raise unknown("column", name, present)
    rest = [j for j, name in enumerate(present) if name not in taken]
    # In polars, a frame with no columns has no rows either.
    X = frames.select(frame, rest) if rest else np.empty((len(frame), 0))
    return {"X": X} | {part: arrays.in_order(frame, names) for part, names in wanted.items()}


def is_empty(parts: Mapping[str, Any]) -> bool:
    """Whether a batch has no rows that count, as after a filter."""
    if _has_no_rows(parts["y"]) and _has_no_rows(parts["X"]):
        return True
    return (
        parts.get("weights") is not None and not arrays.numbers("weights", parts["weights"]).any()
    )


def _has_no_rows(value: Any) -> bool:
    if hasattr(value, "shape"):  # a sparse matrix has no len
        return bool(value.shape[:1] == (0,))
    return hasattr(value, "__len__") and not len(value)


def read_batch(
    parts: Mapping[str, Any], link: BaseLink, family: Family, named: bool, first: Data | None
) -> Data:
    """The batch, checked but for the values in X. The family is `named` if the caller chose it."""
    X, y = parts["X"], parts["y"]
    if not named:
        choices.model(link, None, y)  # the log link implies Poisson only while y holds counts
    if np.isscalar(y) and np.iterable(X):
        raise InputError("It looks like one row. Give X the shape (1, p), and y the shape (1,).")
    labels = frames.column_labels(X)
    if first and first.labels and labels and labels != first.labels:
        if odd := sorted(set(labels) ^ set(first.labels)):
            raise InputError(f"Only one of it and the first batch has the column {odd[0]!r}.")
        X = arrays.in_order(X, first.labels)
    if (
        first
        and first.responses
        and set(first.responses) == set(frames.column_labels(y, "y") or ())
    ):
        y = arrays.in_order(y, first.responses, "y")  # successes and failures
    data = read(X, y, family, parts.get("weights"), parts.get("offset"))
    if first is None:
        return data
    data = replace(data, labels=data.labels or first.labels)
    if data.X.shape[1] != first.X.shape[1]:
        raise InputError(
            f"X has {data.X.shape[1]} columns, but the first batch had {first.X.shape[1]}. A "
            "vector is one column, so give a single row the shape (1, p)."
        )
    if (data.offset is None) != (first.offset is None):
        raise InputError("Either every batch has an offset, if only of zeros, or none has.")
    return data
