"""The SGD card's preconditioned steps: their accuracy, their safeguards, and where they apply."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import glmref
from glmref.numerics.mini_batch import MiniBatch
from glmref.numerics.preconditioner import Preconditioner


def correlated(seed, n, p=10):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    for j in range(1, p):
        X[:, j] = 0.9 * X[:, j - 1] + 0.19**0.5 * X[:, j]
    return rng, X, X @ rng.normal(size=p) / p**0.5


def once(X, y, link="logit", **options):
    return glmref.fit_stream([(X, y)], link, method="sgd", **options)


def errors(fit, exact):
    """The root mean square distance from the exact fit, in its standard errors."""
    return np.sqrt(np.mean(((fit.beta - exact.beta) / exact.se()) ** 2))


def test_the_preconditioner_enters_only_the_term_that_telescopes():
    M, J = (sp.Matrix(2, 2, sp.symbols(f"{name}:4")) for name in "mj")
    e, nu, tau = sp.Matrix(sp.symbols("e:2")), sp.Matrix(sp.symbols("nu:2")), sp.Symbol("tau")
    after = (sp.eye(2) - tau * M.inv() * J) * e - tau * M.inv() * nu
    assert sp.simplify(J * e + nu - M * (e - after) / tau).is_zero_matrix


@pytest.mark.parametrize("link", ["logit", "cloglog", "log", "identity"])
def test_one_pass_ends_within_a_standard_error_on_correlated_columns(link):
    rng, X, eta = correlated(0, 40_000)
    draws = {"log": rng.poisson(np.exp(eta)), "identity": 10 * eta + rng.normal(size=len(X))}
    y, order = draws.get(link, rng.binomial(1, expit(eta))), np.argsort(eta)
    exact = glmref.fit(X, y, link, intercept=True)
    assert errors(once(X, y, link, intercept=True), exact) < 1
    shuffled = glmref.fit(X[order], y[order], link, intercept=True, method="sgd", epochs=1)
    assert errors(shuffled, exact) < 1


@pytest.mark.parametrize("seed", range(3))
def test_the_rows_before_a_column_appears_hardly_count_for_it(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40_000, 3))
    X[:20_000, 2] = 0
    # A plain average would give it at most half of its coefficient.
    assert once(X, rng.binomial(1, expit(X[:, 0] + X[:, 2]))).beta[2] > 0.8


@pytest.mark.parametrize("seed", range(4))
def test_standardized_rare_dummies_do_not_run_off(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100_000, 15))
    X[:, 10:] = rng.random((100_000, 5)) < 4e-4
    y = rng.binomial(1, expit(X[:, 0] + X[:, 10:].sum(axis=1)))
    exact = glmref.fit(X, y, "logit", intercept=True)
    fit = glmref.fit(X, y, "logit", intercept=True, method="sgd", epochs=1)
    assert np.abs(fit.beta - exact.beta).max() < 2.5


def test_a_step_stops_at_the_minimum_of_its_mini_batch():
    rng, X, eta = correlated(2, 200, 3)
    y, M = eta + rng.normal(size=200), Preconditioner()
    M.learn(MiniBatch(glmref.problem(X / 3, y, "identity"), slice(None), np.zeros(3), 1.0), 0)
    batch = MiniBatch(glmref.problem(X, y, "identity"), slice(None), np.zeros(3), 1.0)
    M.pace(batch, 0.6, 400)
    move = -X @ batch.direction
    assert_allclose(batch.rate, move @ y / (move @ move))


def test_cuts_and_resumption_do_not_matter_once_mini_batches_are_large():
    rng, X, eta = correlated(3, 70_000, 3)
    y = rng.binomial(1, expit(eta))
    cuts = np.sort(rng.integers(70_000, size=60))
    parts = list(zip(np.split(X, cuts), np.split(y, cuts), strict=True))
    half = glmref.fit_stream(parts[:45], "logit", method="sgd")
    rest = glmref.fit_stream(parts[45:], "logit", method="sgd", resume=half)
    assert_allclose(rest.beta, once(X, y).beta, atol=1e-10)


def test_rows_of_zeros_and_redundant_columns_do_no_harm():
    rng, X, eta = correlated(4, 10_000, 3)
    X[:300], eta[:300] = 0, 0
    y, wide = eta + rng.normal(size=10_000), np.column_stack([X, X[:, 0], np.zeros(10_000)])
    fitted = X @ np.linalg.lstsq(X, y, rcond=None)[0]
    assert np.sqrt(np.mean((once(wide, y, "identity").predict(wide) - fitted) ** 2)) < 0.02


@pytest.mark.parametrize(
    "options",
    [
        {"step": 0.1},
        {"batch_size": 50},
        {"average": False},
        {"start": [0, 0, 0]},
        {"penalty": "ridge", "lam": 0.1},
        {"link": "sqrt", "family": "poisson", "intercept": True},
    ],
    ids=str,
)
def test_these_settings_give_plain_steps(options):
    rng, X, eta = correlated(5, 3000, 3)
    y = rng.binomial(1, expit(eta / 4))
    assert_array_equal(once(X, y, **options).beta, once(X, y, **options, precondition=False).beta)
