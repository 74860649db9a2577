"""formulaic's parser, changed where it would read another model than R does."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import reduce
from operator import mul
from typing import Any

from formulaic import Formula
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import Operator, OrderedSet

# formulaic tells terms apart by their text, so a column named "1" would pass for the intercept.
# Each name is therefore tagged with a character that no expression holds.
TAG = "\0"


def tokens(right: str) -> list[Any]:
    """The tokens of a right side, with no tags."""
    return list(DefaultFormulaParser().get_tokens(right))


def expand(right: str, dot: Sequence[str]) -> list[list[Any]]:
    """The factors of each term, where a dot stands for these columns."""
    context = {"__formulaic_variables_available__": [name + TAG for name in dot]}
    terms: Any = Formula(right, _parser=_Parser(_Operators()), _context=context)
    return [list(term.factors) for term in terms]


def untagged(text: str) -> str:
    """A factor's text or a column's name, as the user knows it."""
    return text.replace(TAG, "")


class _Parser(DefaultFormulaParser):  # type: ignore[misc]
    def get_tokens_from_formula(self, formula: str, *, context: Any) -> Iterable[Any]:
        for token in map(copy, super().get_tokens_from_formula(formula, context=context)):
            if token.kind is token.Kind.NAME:
                token.token += TAG
            yield token


class _Operators(DefaultOperatorResolver):  # type: ignore[misc]
    @property
    def operators(self) -> list[Operator]:
        # R's %in% adds no term for the outer factor, and binds between ":" and "*".
        within = Operator("in", arity=2, precedence=250, associativity="left", to_terms=_within)
        return [within, *(operator for operator in super().operators if operator.symbol != "in")]


def _within(nested: Any, outer: Any) -> Any:
    return OrderedSet(term * reduce(mul, outer) for term in nested)
