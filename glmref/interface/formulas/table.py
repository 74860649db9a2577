"""A user's data as named columns of equal length, each converted and checked when first used."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from glmref.errors import InputError, unknown
from glmref.interface import arrays, frames

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


class Table:
    """A pandas or polars frame, or a dict of columns in which a single value stands for all rows.

    Attributes:
        names: The names of its own columns.
        n: The number of rows.
    """

    def __init__(self, data: Any) -> None:
        frames.require_readable("data", data)
        if isinstance(data, pd.Series):  # one row of a frame
            data = data.to_dict()
        self._data, self._labelled = data, {}
        if isinstance(data, Mapping):
            self._keys = list(data)
            self.n = max((len(v) for v in data.values() if has_rows(v)), default=1)
        elif frames.is_frame(data):
            self._keys, self.n = list(data.columns), len(data)
            self._labelled = {"the data": data} if isinstance(data, pd.DataFrame) else {}
        else:
            raise InputError(
                "A formula needs its data as a pandas or polars DataFrame, or as a dict of "
                f"columns, not as {type(data).__name__}."
            )
        self.names = list(map(frames.text, self._keys))
        self._read: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._read or name in self.names

    def __getitem__(self, name: str) -> Any:
        """The column, in the form that `tidy` gives."""
        if name not in self._read:
            self.add(name, self.raw(name))
        return self._read[name]

    @property
    def index(self) -> Any:
        """The rows' labels, which count from 0 if the data came with none."""
        return next((values.index for values in self._labelled.values()), pd.RangeIndex(self.n))

    def labelled(self, column: Any) -> Any:
        """A column, with the rows' labels if it is a series."""
        return column.set_axis(self.index) if isinstance(column, pd.Series) else column

    def add(self, name: str, values: Any) -> None:
        """Treat these values as a column."""
        self._read[name] = tidy(f"Column {name!r}", self.aligned(name, values))

    def raw(self, name: str) -> Any:
        """The column as it was given."""
        if name not in self.names:
            raise unknown("column", name, self.names)
        if self.names.count(name) > 1:
            raise InputError(f"The data have {self.names.count(name)} columns named {name!r}.")
        values = self._data[self._keys[self.names.index(name)]]
        return values if has_rows(values) else [values] * self.n

    def require_rows(self, name: str, values: Any) -> None:
        """Refuse anything but an entry for each row."""
        if not has_rows(values) or len(values) != self.n:
            count = len(values) if has_rows(values) else "no"
            raise InputError(f"{name} has {count} rows, but the data have {self.n}.")

    def aligned(self, name: str, values: Any) -> Any:
        """A user's values, once it is clear that they pair with the rows."""
        self.require_rows(name, values)
        if isinstance(values, pd.Series | pd.DataFrame):
            arrays.require_same_index(**self._labelled, **{name: values})
            self._labelled = self._labelled or {f"column {name}": values}
        return values

    def computed(self, name: str, values: Any) -> Any:
        """An expression's values, as `tidy` gives them, unless it has put the rows out of order."""
        self.require_rows(name, values)
        if (index := frames.index_of(values)) is not None and not index.equals(self.index):
            raise InputError(
                f"The index of {name} differs from that of the data. Put its rows in the data's "
                "order, or write I((...).to_numpy()) to pair them by position."
            )
        return tidy(name, values)


def has_rows(value: Any) -> bool:
    """Whether the value is a sequence, an array or a series."""
    if isinstance(value, str | bytes | Mapping | set | type):
        return False
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0


def tidy(what: str, values: Any) -> Any:
    """A matrix, or a series of floats, Booleans, text, categories or dates, with none missing.

    Whole numbers become floats, whose powers and products do not wrap around.
    """
    if not isinstance(values, pd.Series) and _is_matrix(values):
        matrix = arrays.matrix(what, values)
        arrays.require_finite(what, matrix)
        return matrix
    column, index = _series(values), frames.index_of(values)
    kind = pd.api.types.infer_dtype(column)
    if kind in NUMBERS:
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        if not np.isfinite(numbers.sum()):
            _require_present(what, numbers, np.isfinite(numbers), index)
        if kind == "integer" and np.abs(numbers).max(initial=0) >= 2**53:
            return column  # they may be labels, which rounding would merge
        return pd.Series(numbers, copy=False)
    _require_present(what, column.array, column.notna().to_numpy(), index)
    if kind in ("mixed", "mixed-integer", "complex"):
        kinds = sorted({type(value).__name__ for value in column})
        raise InputError(f"{what} holds {' and '.join(kinds)}. Make it all numbers or all text.")
    return column.astype(bool) if kind == "boolean" else column


def _is_matrix(values: Any) -> bool:
    if hasattr(values, "shape"):
        return len(values.shape) > 1
    return len(values) > 0 and has_rows(values[0])


def _series(values: Any) -> Any:
    """A pandas series whose index counts the rows."""
    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    if not frames.is_series(values):
        return pd.Series(values)
    if type(values.dtype).__name__ == "Enum":  # polars' only type whose levels have an order
        return pd.Series(pd.Categorical(values.to_numpy(), list(values.dtype.categories)))
    return pd.Series(values.to_numpy(), copy=False)


def _require_present(what: str, values: Any, good: Any, index: Any) -> None:
    if not good.all():
        row, more = int(good.argmin()), len(good) - int(good.sum()) - 1
        shown = "missing (or NaN)" if pd.isna(values[row]) else values[row]
        others = f" (and {more} more)" if more else ""
        raise InputError(
            f"{what} is {shown} in {frames.row_name(index, row)}{others}. "
            "No row is dropped for you: drop or mend such rows first."
        )
