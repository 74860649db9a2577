"""One variable of a formula, such as `x` or `bs(log(x), df=4)`, and what its names stand for."""

import ast
import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from formulaic.utils.stateful_transforms import stateful_eval

from glmref.errors import InputError, unknown
from glmref.interface.formulas.syntax import PYTHON, STRING
from glmref.interface.formulas.table import Table, has_rows
from glmref.interface.formulas.vocabulary import INSTEAD, VOCABULARY


@dataclass(frozen=True)
class Imported:
    """A module or one of the vocabulary's entries, held by name so that it can be pickled."""

    name: str
    module: bool

    def load(self) -> Any:
        return import_module(self.name) if self.module else VOCABULARY[self.name]


class Expression:
    """Python code whose names are settled once, on the data of the fit.

    A name is a column, or else a variable of the caller's, or else in the vocabulary. As in R, only
    a function can be called, so a column named `scale` does not hide `scale(x)`. A variable with an
    entry for each row counts as a column, which new data must then have.

    Attributes:
        text: What the user wrote.
        columns: The column that each placeholder in the code stands for.
    """

    def __init__(self, text: str, table: Table, scope: Mapping[str, Any], bare: bool) -> None:
        self.text = text
        self.columns: dict[str, str] = {}
        self._others: dict[str, Any] = {}
        self._state: dict[str, Any] = {}  # what transforms learn, such as a spline's knots
        binder = _Binder(self, table, scope)
        tree = binder.column(text) if bare else binder.visit(binder.parse(text))
        self._code = ast.unparse(tree)

    @property
    def is_column(self) -> bool:
        """Whether it is a column and nothing more."""
        return self._code in self.columns

    def __call__(self, table: Table) -> Any:
        """Its value. Transforms learn their state in the first call, and keep it."""
        values = {key: table[name] for key, name in self.columns.items()}
        if self.is_column:
            return values[self._code]
        # With their own labels, the columns align rightly with any series that the code reaches.
        values = {key: table.labelled(column) for key, column in values.items()}
        for key, value in self._others.items():
            values[key] = value.load() if isinstance(value, Imported) else value
        try:
            return stateful_eval(self._code, values, None, self._state, None)
        except Exception as error:
            raise InputError(f"Cannot evaluate {self.text}: {error}") from error


def _count(value: Any) -> Any:
    """Booleans as 0 and 1, for arithmetic: numpy takes their sum to mean "or"."""
    return value.astype(float) if getattr(value, "dtype", None) == np.bool_ else value


def _is_logical(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr)


class _Binder(ast.NodeTransformer):
    """Replaces each name by a placeholder, and tells the expression what that stands for."""

    def __init__(self, owner: Expression, table: Table, scope: Mapping[str, Any]) -> None:
        self.owner, self.table, self.scope = owner, table, scope
        self.quoted: dict[str, str] = {}
        self.local: set[str] = set()

    def parse(self, text: str) -> ast.expr:
        def unquote(match: re.Match[str]) -> str:
            if match[1]:
                return match[1]
            key = f"_quoted{len(self.quoted)}"
            self.quoted[key] = match[2]
            return key

        try:
            tree = ast.parse(re.sub(rf"({STRING})|`([^`]*)`", unquote, text), mode="eval").body
        except SyntaxError:
            raise InputError(
                f"Cannot read {text!r}. Put an awkward name between backticks. {PYTHON}"
            ) from None
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                self.local.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.local.add(node.id)
        return tree

    def column(self, name: str) -> ast.Name:
        if name not in self.table:
            if not self._is_per_row(name):
                raise unknown("column", name, self.table.names)
            if hasattr(self.scope[name], "columns"):
                raise InputError(f"{name} is a data frame. Pass it as data, and name its columns.")
            self.table.add(name, self.scope[name])
        key = f"_column{len(self.owner.columns)}"
        self.owner.columns[key] = name
        return ast.Name(key)

    def visit_Name(self, node: ast.Name) -> ast.Name:
        name = self.quoted.get(node.id, node.id)
        if name in self.local:
            return node
        if name in self.table or self._is_per_row(name):
            return self.column(name)
        if name in self.scope:
            return self._other(self.scope[name])
        return self._other(Imported(name, False)) if name in VOCABULARY else self.column(name)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        name = ast.unparse(node)  # R's names have dots in them
        return self.column(name) if name in self.table else self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not _is_logical(node):
            node.left, node.right = self._counted(node.left), self._counted(node.right)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if any(map(_is_logical, [node.left, *node.comparators])):
            raise InputError(
                f"In {self.owner.text}, Python would apply & or | before the comparison, unlike R. "
                "Put each comparison in parentheses, as in (x > 0) & (z > 0)."
            )
        return self.generic_visit(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.USub | ast.UAdd):
            node.operand = self._counted(node.operand)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not isinstance(node.func, ast.Name):
            return self.generic_visit(node)
        name = node.func.id
        if name == "Q" and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
            return self.column(str(node.args[0].value))
        own = self.scope.get(name)
        # An imported namesake, such as math's log or scikit-learn's scale, is not the one meant.
        defined_here = getattr(own, "__module__", None) == self.scope.get("__name__")
        if callable(own) and (defined_here or name not in VOCABULARY):
            function = self._other(own)
        elif name in VOCABULARY:
            function = self._other(Imported(name, False))
        else:
            advice = INSTEAD.get(name, "Define it, or use numpy's, as np.<name>.")
            raise InputError(f"Unknown function {name!r} in {self.owner.text}. {advice}")
        arguments, keywords = map(self.visit, node.args), map(self.visit, node.keywords)
        return ast.Call(function, list(arguments), list(keywords))

    def _counted(self, operand: ast.expr) -> ast.Call:
        return ast.Call(self._other(_count), [operand], [])

    def _is_per_row(self, name: str) -> bool:
        value = self.scope.get(name)
        return has_rows(value) and len(self.scope[name]) == self.table.n

    def _other(self, value: Any) -> ast.Name:
        if isinstance(value, ModuleType):
            value = Imported(value.__name__, True)
        elif has_rows(value) or isinstance(value, dict | set):
            value = deepcopy(value)  # later changes to the caller's must not alter predictions
        key = f"_other{len(self.owner._others)}"
        self.owner._others[key] = value
        return ast.Name(key)
