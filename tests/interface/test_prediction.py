"""Predictions for new rows take short cuts, which must lose neither accuracy nor a check."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import glmref
from glmref import InputError
from glmref.foundations.links import LINKS
from glmref.interface import conversion
from glmref.interface.prediction import INVERSES

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3))
Y = (X[:, 0] + rng.logistic(size=80) > 0).astype(float)


@pytest.mark.parametrize("name", INVERSES)
def test_the_quick_inverses_are_those_of_the_links(name):
    eta = np.linspace(-37, 37, 149)
    with np.errstate(all="ignore"):
        assert_allclose(INVERSES[name](eta), LINKS[name].mean(eta)[0], rtol=1e-12)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("config", [{}, {"penalty": "lasso", "lam": 9.0}], ids=["dense", "zeros"])
@pytest.mark.parametrize("order", "CF")
def test_a_bad_value_is_named_whatever_its_coefficient(bad, config, order):
    new = X.copy(order)
    new[5, 2] = bad
    with pytest.raises(InputError, match=r"X\[5, 2\]"):
        glmref.fit(X, Y, "logit", intercept=True, **config).predict(new)


def test_the_rows_are_not_copied(monkeypatch):
    monkeypatch.setattr(conversion, "_require_room", lambda *_: None)  # it reserves unused memory
    fit = glmref.fit(np.hstack([X, X**2, X**3, X**4]), Y, "identity", intercept=True)
    new = np.ones((20_000, 12))
    tracemalloc.start()
    mu = fit.predict(new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < new.nbytes / 4
    assert_allclose(mu, fit.beta.sum())


def test_a_dict_of_columns_is_told_what_to_be():
    with pytest.raises(InputError, match="Make a data frame"):
        glmref.fit(X, Y, "logit").predict({"a": [1], "b": [2], "c": [3]})
