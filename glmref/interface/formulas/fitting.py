"""`fit_formula`, which can be imported without formulaic."""

import sys
from collections import ChainMap
from typing import Any

import numpy as np

from glmref.errors import InputError
from glmref.interface import extras
from glmref.interface.choices import LinkChoice
from glmref.interface.fitting import fit
from glmref.interface.result import Fit

SETTLED = {
    "intercept": 'A formula has an intercept unless it says "- 1".',
    "names": "The formula names the coefficients.",
}


def fit_formula(formula: str, data: Any, link: LinkChoice, **config: Any) -> Fit:
    """Fit a model written as in R. It needs the `formula` extra.

    A formula is code, and is run: never take one from a source that you do not trust.

    Args:
        formula: Such as `"y ~ a * b + C(g) + bs(x, df=4) + offset(log(t))"`. A name that is not a
            column is looked up where `fit_formula` is called.
        data: A pandas or polars data frame, or a dict of columns.
        link: As for `fit`.
        **config: Any argument of `fit` but `intercept` and `names`. Each of `weights`, `offset`
            and `clusters` may be the name of a column.

    Returns:
        A fit whose `predict` takes new data, and reads any named offset from them.

    Raises:
        InputError: The formula or the data are unusable. No row is ever dropped: a missing value
            in a column that the model uses is an error.
    """
    try:
        from glmref.interface.formulas.reading import read_formula
    except ImportError as error:
        raise extras.missing("fit_formula", "formula") from error
    for option, reason in SETTLED.items():
        if option in config:
            raise InputError(f"{option}= is no argument of fit_formula. {reason}")
    caller = sys._getframe(1)
    with np.errstate(all="ignore"):
        scope = ChainMap(caller.f_locals, caller.f_globals)
        arguments, encoding = read_formula(formula, data, link, config, scope)
    result = fit(link=link, **arguments)
    for part in (result, getattr(result, "lasso", result)):  # a debiased fit predicts by its lasso
        part._encoder = encoding
    return result
