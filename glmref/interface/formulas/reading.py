"""Turns the arguments of `fit_formula` into those of `fit`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from glmref.errors import InputError
from glmref.interface import choices
from glmref.interface.choices import LinkChoice
from glmref.interface.formulas import grammar, syntax
from glmref.interface.formulas.encoding import Encoding
from glmref.interface.formulas.expressions import Expression
from glmref.interface.formulas.table import Table
from glmref.interface.formulas.variables import Variable

PER_ROW = ("weights", "offset", "clusters")


def read_formula(
    formula: str, data: Any, link: LinkChoice, config: dict[str, Any], scope: Mapping[str, Any]
) -> tuple[dict[str, Any], Encoding]:
    """Every argument of `fit` but the link, and the encoding for new data."""
    left, right = syntax.sides(formula)
    table = Table(data)
    if not table.n:
        raise InputError("The data have no rows.")
    # As in R, the left side is arithmetic: s / n is a proportion, not a nesting.
    response = Variable(Expression(left, table, scope, bare=left in table))
    named = {key: config[key] for key in PER_ROW if isinstance(config.get(key), str)}
    taken = {*response.expression.columns.values(), *named.values()}
    terms, texts, mentioned = syntax.parse(right, [n for n in table.names if n not in taken])
    for name in mentioned:  # so that a misspelt "- name" is not ignored
        Expression(name, table, scope, bare=True)
    if not terms:
        raise InputError(f"The formula {formula!r} leaves no coefficient to estimate.")
    if any(grammar.untagged(factor.expr) == left for term in terms for factor in term):
        raise InputError(f"The response, {left}, is on the right side of the formula too.")

    arguments = dict(config)
    offsets = [Expression(text, table, scope, bare=False) for text in texts]
    for key in PER_ROW:
        if key in named:
            arguments[key] = np.asarray(table[named[key]])
        elif arguments.get(key) is not None:
            table.aligned(key, arguments[key])
    if "offset" in named:
        offsets.append(Expression(named["offset"], table, scope, bare=True))
        del arguments["offset"]

    encoding, y = Encoding(terms, table, scope), response.learn(table)
    if response.levels is not None:
        y = _successes(response, y, link, config)
        if not isinstance(response.levels[0], bool):
            encoding.notes.append(f"The mean is the chance that {left} is {response.levels[1]!r}.")
    X, offset = encoding.learn(table, offsets, arguments.get("offset"))
    return arguments | {"X": X, "y": y, "offset": offset, "names": encoding.names}, encoding


def _successes(response: Variable, factor: Any, link: LinkChoice, config: dict[str, Any]) -> Any:
    """1 for True, or for the second of two levels."""
    levels = response.levels or []
    if isinstance(levels[0], bool):
        return np.asarray(factor.__wrapped__, dtype=bool)
    if len(levels) != 2:
        raise InputError(
            f"The response {response.text} has {len(levels)} levels, but must be numbers or have "
            f"two. Say which one is a success, as in: {response.text} == {levels[-1]!r} ~ ..."
        )
    y = factor.codes
    family = choices.model(link, config.get("family"), y)[1]
    if family.means != (0, 1):
        raise InputError(
            f"The response {response.text} is a factor, which needs the binomial family, not "
            f"{family.name}."
        )
    return y
