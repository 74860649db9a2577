"""A variable's values as numbers or as a factor, and the same again for new data."""

import reprlib
from typing import Any

import numpy as np
import pandas as pd
from formulaic.materializers.types import FactorValues
from formulaic.transforms import C

from glmref.errors import InputError
from glmref.interface.formulas.expressions import Expression
from glmref.interface.formulas.table import Table
from glmref.interface.formulas.vocabulary import Marked
from glmref.numerics.arrays import Matrix


class Variable:
    """An expression, with what the data of the fit showed about it.

    Attributes:
        levels: Those in use, in order, if it is a factor: text, Booleans, categories or `C(...)`.
        portable: Whether a row's value follows from that row alone, as prediction requires.
    """

    def __init__(self, expression: Expression) -> None:
        self.expression, self.text = expression, expression.text
        self.levels: list[Any] | None = None
        self.portable = True

    def learn(self, table: Table) -> Any:
        """The values for the data of the fit, as formulaic takes them."""
        value = self._evaluate(table)
        if isinstance(value, Marked):
            self.levels = _levels(value)
        values = self._encoded(value)
        self.portable = self.expression.is_column or self._is_row_by_row(table, value)
        return values

    def __call__(self, table: Table) -> Any:
        """The values for new data."""
        if not self.portable:
            raise InputError(
                f"{self.text} depends on the other rows, so it would mean something else in new "
                "data. Use center(x) or scale(x), which remember, or make it a column of the data."
            )
        return self._encoded(self._evaluate(table))

    def codes(self, value: Marked) -> Any:
        """The position of each row's level."""
        assert self.levels is not None
        codes, found = pd.factorize(value.values)
        position = {level: k for k, level in enumerate(self.levels)}
        for k, level in enumerate(found):
            if level not in position:
                raise InputError(
                    f"{self.text} is {_plain(level)!r} in row {np.argmax(codes == k)}, which is "
                    f"not among the model's levels: {_SHORT.repr(self.levels)}."
                )
        return np.array([position[level] for level in found], dtype=int)[codes]

    def _evaluate(self, table: Table) -> Any:
        value = self.expression(table)
        if isinstance(value, FactorValues):
            if value.__formulaic_metadata__.kind.value == "categorical":
                raise InputError(f"{self.text} is not supported. Mark a factor with C(...).")
            inner = value.__wrapped__
            for column in inner.values() if isinstance(inner, dict) else [inner]:
                table.computed(self.text, column)
            return value
        if isinstance(value, Marked):
            if np.ndim(values := table.computed(self.text, value.values)) != 1:
                raise InputError(f"{self.text} has several columns, but a factor has one.")
            return Marked(values, value.contrasts, value.levels)
        if not self.expression.is_column:
            value = table.computed(self.text, value)
        if value.dtype.kind in "fiu" and self.levels is None:
            return np.asarray(value, dtype=float)
        self._require_factor(value, table)
        return Marked(value)

    def _require_factor(self, values: Any, table: Table) -> None:
        """Refuse what is not numbers, and yet was hardly meant as a factor."""
        if self.levels is not None or values.dtype.kind == "b" or values.dtype == "category":
            return
        if (kind := pd.api.types.infer_dtype(values)) not in ("string", "empty"):
            raise InputError(
                f"{self.text} holds values of the kind {kind}. Convert it to numbers, or write "
                f"C({self.text}) for a factor."
            )
        if (count := values.nunique()) > max(50, table.n / 2):
            raise InputError(
                f"{self.text} is text with {count} different values in {table.n} rows. Convert it "
                f"to numbers, leave it out, or write C({self.text}) if it is a factor."
            )

    def _encoded(self, value: Any) -> Any:
        if not isinstance(value, Marked):
            return value
        if self.levels is None:
            raise InputError(f"{self.text} was numbers in the fit, but is {value.values.dtype}.")
        categories = pd.Index(self.levels, dtype=object)
        return C(pd.Categorical.from_codes(self.codes(value), categories), value.contrasts)

    def _is_row_by_row(self, table: Table, value: Any) -> bool:
        """Whether the rows with the extreme values give those values when they stand alone."""
        whole = self._numbers(value)
        for row in {int(whole[:, 0].argmin()), int(whole[:, 0].argmax())}:
            names = self.expression.columns.values()
            alone = Table({n: table.labelled(table[n]).take([row, row], axis=0) for n in names})
            try:
                again = self._numbers(self._evaluate(alone))
            except InputError:
                return False
            if not np.allclose(again, whole[row], rtol=1e-9, atol=1e-12 * np.abs(whole[row]).max()):
                return False
        return True

    def _numbers(self, value: Any) -> Matrix:
        if isinstance(value, Marked):
            value = self.codes(value)
        value = getattr(value, "__wrapped__", value)
        columns = list(value.values()) if isinstance(value, dict) else [value]
        return np.column_stack(columns)


_SHORT = reprlib.Repr()
_SHORT.maxlist = 12


def _levels(factor: Marked) -> list[Any]:
    """The levels that occur: in the order given, or that of the categories, or else sorted."""
    used = list(pd.Categorical(factor.values).remove_unused_categories().categories)
    if factor.levels is not None:
        present = set(used)
        used = [level for level in dict.fromkeys(factor.levels) if level in present]
    return [_plain(level) for level in used]


def _plain(level: Any) -> Any:
    """The level as it should be printed: 2, not np.float64(2.0)."""
    level = level.item() if isinstance(level, np.generic) else level
    return int(level) if isinstance(level, float) and level.is_integer() else level
