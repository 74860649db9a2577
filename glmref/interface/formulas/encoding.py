"""The right side of a formula, which turns data into a design and an offset."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor, Term
from numpy.typing import ArrayLike

from glmref.errors import InputError
from glmref.interface import arrays
from glmref.interface.formulas.expressions import Expression
from glmref.interface.formulas.grammar import untagged
from glmref.interface.formulas.table import Table
from glmref.interface.formulas.variables import Variable
from glmref.numerics.arrays import Matrix, Vector


class Encoding:
    """Evaluates the variables, and leaves their contrasts and products to formulaic.

    Attributes:
        notes: What a reader of the summary must know.
        names: The names of the design's columns, once `learn` has run.
    """

    def __init__(self, terms: list[list[Any]], table: Table, scope: Mapping[str, Any]) -> None:
        self.notes: list[str] = []
        self.names: list[str] = []
        self._variables: dict[str, Variable] = {}
        self._offsets: list[Variable] = []
        self._needs_offset = False
        self._spec = ModelSpec(
            formula=[Term([self._bind(f, table, scope) for f in term]) for term in terms],
            output="numpy",
            na_action="ignore",  # each variable has been checked
        )

    def learn(
        self, table: Table, offsets: list[Expression], offset: ArrayLike | None
    ) -> tuple[Matrix, Vector | None]:
        """The design and the whole offset for the data of the fit."""
        values = {text: variable.learn(table) for text, variable in self._variables.items()}
        for variable in self._variables.values():
            if variable.levels is not None and len(variable.levels) < 2:
                text, level = variable.text, variable.levels[0]
                raise InputError(f"{text} has only the level {level!r}, but a factor needs two.")
        matrix = self._materialize(values, table)
        self._spec = matrix.model_spec
        self.names = list(map(untagged, self._spec.column_names))
        if self._spec.terms and not self._spec.terms[0].degree:
            self.names[0] = "intercept"
        self._offsets, self._needs_offset = list(map(Variable, offsets)), offset is not None
        parts = [variable.learn(table) for variable in self._offsets]
        return matrix.__wrapped__, self._total(parts, offset, table)

    def encode(self, data: Any, offset: ArrayLike | None) -> tuple[Matrix, Vector | None]:
        """The design and the whole offset for new data."""
        if offset is None and self._needs_offset:
            raise InputError("The fit had offset= as an array, so new rows need offset= too.")
        if offset is not None and self._offsets and not self._needs_offset:
            texts = " + ".join(variable.text for variable in self._offsets)
            raise InputError(f"The offset, {texts}, is read from the new data. Pass no offset=.")
        table = Table(data)
        if not table.n:
            return np.empty((0, len(self.names))), np.empty(0)
        values = {text: variable(table) for text, variable in self._variables.items()}
        parts = [variable(table) for variable in self._offsets]
        offset = table[offset] if isinstance(offset, str) else offset
        return self._materialize(values, table).__wrapped__, self._total(parts, offset, table)

    def _bind(self, factor: Any, table: Table, scope: Mapping[str, Any]) -> Any:
        """A factor that formulaic has only to look up."""
        method = factor.eval_method.value
        if method == "literal":
            return factor
        if factor.expr not in self._variables:
            expression = Expression(untagged(factor.expr), table, scope, bare=method == "lookup")
            self._variables[factor.expr] = Variable(expression)
        return Factor(factor.expr, eval_method="lookup")

    def _materialize(self, values: dict[str, Any], table: Table) -> Any:
        try:
            return self._spec.get_model_matrix(pd.DataFrame(index=range(table.n)), context=values)
        except (ValueError, TypeError, FormulaicError) as error:
            raise InputError(f"Cannot build the design: {untagged(str(error))}") from error

    def _total(self, parts: list[Any], offset: ArrayLike | None, table: Table) -> Vector | None:
        vectors = []
        for variable, part in zip(self._offsets, parts, strict=True):
            if variable.levels is not None or np.ndim(part) != 1:
                raise InputError(f"The offset {variable.text} must be one column of numbers.")
            vectors.append(np.asarray(part))
        if offset is not None:
            vectors.append(arrays.vector("offset", table.aligned("offset", offset), table.n))
        return np.sum(vectors, axis=0) if vectors else None
