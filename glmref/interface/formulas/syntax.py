"""Splits a formula into its response, its terms and its offsets."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from formulaic.errors import FormulaicError

from glmref.errors import InputError
from glmref.interface.formulas import grammar

STRING = r""""[^"]*"|'[^']*'"""
QUOTED = rf"{STRING}|`[^`]*`"
OFFSET = "offset("
FORM = 'A formula has the form "response ~ terms".'
PYTHON = "An expression is in Python: write ~ for !, % for %%, and g.isin([...]) for %in%."


class Right(NamedTuple):
    """The right side of a formula.

    Attributes:
        terms: The factors of each term, as formulaic parsed them.
        offsets: What each `offset(...)` encloses.
        mentioned: Every bare name, even of a term that was subtracted.
    """

    terms: list[list[Any]]
    offsets: list[str]
    mentioned: list[str]


def sides(formula: object) -> tuple[str, str]:
    """The text on each side of the tilde, with R's spellings turned into Python's."""
    if not isinstance(formula, str):
        raise InputError(f'formula must be text such as "y ~ x", not {type(formula).__name__}.')
    text = _replace(r"\bas\.factor\(", "factor(", _replace(r"\^", "**", formula))
    parts = re.fullmatch(rf"((?:{QUOTED}|[^~`'\"])*)~(.*)", text, re.DOTALL)
    left, right = (part.strip() for part in parts.groups()) if parts else ("", "")
    if not (left and right):
        raise InputError(f"Cannot read {formula!r}. {FORM}")
    return left.removeprefix("{").removesuffix("}").strip(), right


def parse(right: str, dot: Sequence[str]) -> Right:
    """Expand the right side, in which a dot stands for these columns."""
    try:
        tokens = grammar.tokens(right)
        operators = "".join(token.token for token in tokens if token.kind is token.Kind.OPERATOR)
        terms = [] if set(operators) & set("|~") else grammar.expand(right, dot)
    except (FormulaicError, SyntaxError, TypeError, ValueError) as error:
        reason = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        reason = PYTHON if isinstance(error, SyntaxError) else grammar.untagged(reason)
        raise InputError(
            f"Cannot read {right!r}. Arithmetic goes inside I(...), and an awkward name between "
            f"backticks. {reason}"
        ) from error
    if "~" in operators:
        raise InputError(f"{right!r} has a second tilde. {FORM}")
    if "|" in operators:
        raise InputError(
            f'{right!r} has a "|", but there are no random effects and no models in several parts. '
            'For correlated rows, pass method="gee" and clusters=.'
        )
    _require_bare_intercept(tokens)
    offsets = [term[0].expr for term in terms if len(term) == 1 and _is_offset(term[0])]
    terms = [term for term in terms if not (len(term) == 1 and _is_offset(term[0]))]
    written = [token.token for token in tokens if token.token.startswith(OFFSET)]
    if sorted(written) != sorted(offsets) or any(_is_offset(f) for term in terms for f in term):
        raise InputError(
            "An offset must be added once, as a term of its own. For a negative one, write "
            "+ offset(-x)."
        )
    mentioned = [token.token for token in tokens if token.kind is token.Kind.NAME]
    return Right(terms, [offset.removeprefix("offset") for offset in offsets], mentioned)


def _require_bare_intercept(tokens: list[Any]) -> None:
    """In parentheses, R and formulaic give a 0 or a 1 different meanings."""
    depth = 0
    for before, token in pairwise(tokens):
        if token.kind is token.Kind.CONTEXT:
            depth += 1 if token.token in "([" else -1
        elif depth and token.kind is token.Kind.VALUE and before.token != "**":
            raise InputError(
                'A number is in parentheses, among terms. Put "- 1" or "+ 0" outside them, and '
                "arithmetic inside I(...)."
            )


def _is_offset(factor: Any) -> bool:
    return bool(factor.eval_method.value == "python" and factor.expr.startswith(OFFSET))


def _replace(pattern: str, new: str, text: str) -> str:
    """Replace the pattern wherever it is not in quotes."""
    return re.sub(rf"({QUOTED})|{pattern}", lambda match: match[1] or new, text)
