"""Input as people have it is accepted; bad input is refused with its place named."""

import math
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import glmref

x = [0, 1, 0, 1, 0, 1, 0, 1]
y = [0, 1, 1, 1, 0, 0, 0, 1]
X = np.column_stack([np.ones(8), x])
LOG_ODDS = [np.log(1 / 3), np.log(9)]  # one success in four, against three in four
NAMESAKE = glmref.Link(np.log, lambda mu: 1 / mu, lambda mu: -1 / mu**2, np.exp, name="log")


def changed(values, index, value):
    values = np.array(values, dtype=float if isinstance(value, float | int) else object)
    values[index] = value
    return values


@pytest.mark.parametrize(
    "arguments",
    [
        {"X": X.tolist(), "y": tuple(y)},
        {"X": X.astype(bool), "y": np.array(y, dtype=bool)},
        {"X": X, "y": np.array(y)[:, None]},
        {"X": x, "y": y, "intercept": True},
        {"X": X, "y": y, "intercept": True},
        {"X": [Decimal(v) for v in x], "y": y, "intercept": True},
        {"X": [0, 1, 5], "y": [[1, 3], [3, 1], [0, 0]], "intercept": True},
        {"X": [0, 1], "y": [0.25, 0.75], "weights": [4, 4], "intercept": True},
        {"X": pd.DataFrame({"one": 1, "x": x}), "y": pd.Series(y, dtype="boolean")},
        {"X": np.ma.masked_invalid(X), "y": y, "family": "BINOMIAL", "method": "Newton"},
    ],
)
def test_input_as_people_have_it(arguments):
    np.testing.assert_allclose(glmref.fit(link="Logit", **arguments).beta, LOG_ODDS, rtol=1e-7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": changed(X, (3, 1), np.nan)}, r"X\[3, 1\] \(row 3, column 1\) is nan"),
        ({"X": changed(X, (3, 1), "n/a")}, r"X\[3, 1\].* is 'n/a', not a real number"),
        ({"X": changed(X, (3, 1), None)}, r"X\[3, 1\].* is None"),
        ({"X": pd.DataFrame({"age": changed(x, 2, np.inf)})}, r"row 2, column 'age'\) is inf"),
        ({"X": pd.DataFrame({"a": x, "b": pd.array([*x[1:], None])})}, r"row 7, column 'b'"),
        ({"X": np.ma.masked_equal(changed(X, (2, 1), -999), -999)}, r"X\[2, 1\]"),
        ({"X": X + 1j}, "not a real number"),
        ({"X": np.arange(8).astype("datetime64[ns]")}, "not a real number"),
        ({"X": [[1, 0]] * 7 + [[1]]}, "ragged"),
        ({"X": np.ones((8, 2, 2))}, r"shape \(8, 2, 2\)"),
        ({"X": X[:0], "y": []}, "no rows"),
        ({"X": np.zeros((8, 2))}, "no nonzero column"),
        ({"X": np.eye(8, 9)}, "ridge or the lasso"),
        ({"y": changed(y, 5, -np.inf)}, r"y\[5\] \(row 5\) is -inf"),
        ({"y": y[:7]}, "y has 7 entries, but X has 8 rows"),
        ({"y": 2 * np.array(y) - 1}, r"y\[0\].*Recode.*y == 1"),
        ({"y": np.array(y) + 1}, r"y\[1\].*Recode.*y == 2"),
        ({"y": np.arange(8)}, "weights=trials"),
        ({"y": ["no", "yes"] * 4}, r"y\[0\].* is 'no'"),
        ({"y": changed(X, (4, 1), -1)}, r"y\[4, 1\]"),
        ({"y": X, "family": "poisson"}, "two columns"),
        ({"y": changed(y, 2, 0.5), "link": "log"}, r"y\[2\].*family="),
        ({"link": "log", "family": "gamma"}, r"y\[0\].*above 0"),
        ({"weights": changed(np.ones(8), 6, -2)}, r"weights\[6\].* is -2"),
        ({"y": 1e-200 * np.array(y), "link": "identity"}, "Rescale y"),
        ({"weights": np.zeros(8)}, "all zero"),
        ({"offset": changed(x, 1, np.nan)}, r"offset\[1\]"),
        ({"X": pd.DataFrame(X), "y": pd.Series(y)[::-1]}, "index of y differs"),
        ({"link": "logti"}, "Did you mean 'logit'"),
        ({"link": "sqrt"}, "needs family="),
        ({"family": "binomal"}, "Did you mean 'binomial'"),
        ({"method": "newtn"}, "Did you mean 'newton'"),
        ({"wieghts": x}, "Did you mean 'weights'"),
        ({"damped": False}, "goes with method="),
        ({"start": [0]}, "start has 1 entries"),
        ({"link": "identity", "family": "binomial", "start": [0.5, 2]}, "start gives row 1"),
        ({"X": [1, -1] * 4, "link": "identity", "family": "poisson"}, "valid poisson mean"),
        ({"X": x, "link": "identity", "family": "poisson"}, "Row 0 of X is all zeros"),
        ({"X": pd.DataFrame({"dose": pd.Categorical(x)})}, "'dose' of X is categorical"),
        ({"X": [*x[1:], 10**400]}, "too large"),
        ({"link": glmref.Link(math.log, np.exp, np.exp, np.exp), "family": "poisson"}, "arrays"),
        ({"method": lambda problem: problem}, "two arguments"),
        ({"names": 5}, "names has 1 entries"),
        ({"link": NAMESAKE, "family": "binomial", "method": "firth"}, "with the own log link"),
        ({"lam": 0.1}, "no penalty"),
        ({"tol": -1}, "tol is -1"),
        ({"max_iter": 2.5}, "max_iter is 2.5"),
        ({"intercept": "no"}, "intercept is 'no'"),
        ({"method": "newton", "damped": "False"}, "damped is 'False'"),
        ({"names": ["a"]}, "names has 1 entries"),
    ],
)
def test_bad_input_is_refused_with_its_place(change, message):
    with pytest.raises(glmref.InputError, match=message):
        glmref.fit(**{"X": X, "y": y, "link": "logit"} | change)


def test_more_than_memory_holds_is_refused_before_any_work():
    huge = np.broadcast_to(1.0, (10**7, 10**6))
    with pytest.raises(glmref.InputError, match="memory"):
        glmref.fit(huge, np.zeros(10**7), "identity")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"beta": [0]}, "beta has 1 entries, but X has 2 columns"),
        ({"beta": [0, np.nan]}, r"beta\[1\]"),
        ({"beta": [1, -2], "link": "sqrt", "family": "poisson"}, "beta gives row 1 eta = -1"),
        ({"dispersion": 0}, "dispersion is 0"),
    ],
)
def test_derivatives_refuse_bad_input(change, message):
    arguments = {"X": X, "y": y, "beta": [0, 0], "link": "logit", "family": "binomial"}
    with pytest.raises(glmref.InputError, match=message):
        glmref.observed_hessian(**arguments | change)


@pytest.mark.parametrize("origin", [0, 1e6])
def test_the_callers_arrays_and_the_fit_are_independent(origin):
    arrays = {"X": X + np.array([0, origin]), "y": np.array(y, float), "weights": np.full(8, 2.0)}
    before = {name: values.copy() for name, values in arrays.items()}
    fit = glmref.fit(link="logit", **arrays)
    glmref.score(beta=[0, 0], link="logit", family="binomial", dispersion=3, **arrays)
    for name, values in arrays.items():
        np.testing.assert_array_equal(values, before[name])
        values[:] = 0.5
    # Woolf's formula for the standard error of a log odds ratio.
    assert fit.se()[1] == pytest.approx((1 / 2 + 1 / 6 + 1 / 6 + 1 / 2) ** 0.5)
    np.testing.assert_allclose(fit.mu, 0.25 + np.array(x) / 2)


def test_a_plain_fit_loads_nothing_heavy():
    program = (
        f"import sys, glmref; str(glmref.fit({x}, {y}, 'probit', intercept=True).summary()); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "glmref" in loaded
    assert not {"scipy.stats", "scipy.optimize", "matplotlib", "pandas", "numba"} & set(loaded)
