"""The ridge card: its boxed results, its guarantees and its closed form."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Ridge

import glmref

TESTS = Path(__file__).parents[1]
GLMNET = json.loads((TESTS / "reference/ridge.json").read_text())
DIABETES, LONGLEY = glmref.datasets.diabetes(), glmref.datasets.longley()
SHAPES = [(30, 5), (8, 8), (6, 20)]


def ridge(X, y, lam, **config):
    config = {"standardize": False} | config
    return glmref.fit(X, y, "identity", method="ridge", lam=lam, **config)


def sample(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)) + rng.normal(size=(n, 1)), rng.normal(size=n)


def exact(X, y, lams):
    """The closed form in rational arithmetic."""
    X, y, lams = (sp.Matrix(v).applyfunc(sp.Rational) for v in (X, y, lams))
    ridged = (X.T * X + len(y) * sp.diag(*lams)).to_DM().to_field()
    return np.array(ridged.inv().to_Matrix() * X.T * y, dtype=float).ravel()


def test_both_closed_forms_zero_the_gradient():
    X, y = sp.Matrix([[1, 0, 2], [3, 1, -1]]), sp.Matrix(sp.symbols("y:2"))
    lam, beta = sp.Symbol("lambda"), sp.Matrix(sp.symbols("beta:3"))
    objective = (y - X * beta).dot(y - X * beta) / 4 + lam * beta.dot(beta) / 2
    by_columns = (X.T * X + 2 * lam * sp.eye(3)).inv() * X.T * y
    by_rows = X.T * (X * X.T + 2 * lam * sp.eye(2)).inv() * y
    for solution in (by_columns, by_rows):
        gradient = objective.diff(beta).subs(dict(zip(beta, solution, strict=True)))
        assert gradient.applyfunc(sp.cancel).is_zero_matrix


@pytest.mark.parametrize("shape", SHAPES)
def test_shrinkage_along_the_axes_and_degrees_of_freedom(shape):
    X, y = sample(*shape)
    left, sigma, right = np.linalg.svd(X / np.sqrt(len(y)), full_matrices=False)
    shares, fit = sigma**2 / (sigma**2 + 0.3), ridge(X, y, 0.3)
    assert_allclose(fit.beta, shares * (y @ left) / (np.sqrt(len(y)) * sigma) @ right)
    following = sum(ridge(X, y + unit, 0.3).mu @ unit for unit in np.eye(len(y))) - fit.mu.sum()
    assert_allclose([fit.df, following], shares.sum())


def test_the_error_formula_and_the_range_in_which_it_falls():
    X, truth, phi = sample(12, 4)[0], np.array([1, -1, 0.5, 0]), 2.0
    _, sigma, right = np.linalg.svd(X / np.sqrt(12))
    errors = []
    for lam in np.linspace(0, phi / (12 * ((right @ truth) ** 2).max()), 5):
        linear = np.array([ridge(X, unit, lam).beta for unit in np.eye(12)]).T
        errors.append(np.sum((linear @ X @ truth - truth) ** 2) + phi * np.sum(linear**2))
        terms = (lam**2 * (right @ truth) ** 2 + sigma**2 * phi / 12) / (sigma**2 + lam) ** 2
        assert errors[-1] == pytest.approx(terms.sum())
    assert (np.diff(errors) < 0).all()


def test_the_derivative_of_the_error():
    lam, true, sigma, noise = sp.symbols("lambda true sigma noise")
    term = (lam**2 * true**2 + sigma**2 * noise) / (sigma**2 + lam) ** 2
    slope = 2 * sigma**2 * (lam * true**2 - noise) / (sigma**2 + lam) ** 3
    assert sp.cancel(term.diff(lam) - slope) == 0


def test_the_length_falls_from_that_of_the_shortest_solution():
    X, y = sample(6, 20)
    X[:, 1] = X[:, 0]
    betas = np.array([ridge(X, y, lam).beta for lam in np.geomspace(1e-12, 1e18, 11)])
    assert_allclose(betas[0], np.linalg.pinv(X) @ y, rtol=1e-8)
    assert_allclose(betas[-1], X.T @ y / 6e18, rtol=1e-8)
    assert_allclose(betas[:, 0], betas[:, 1])
    assert (np.diff(np.linalg.norm(betas, axis=1)) < 0).all()


@given(st.integers(0, 10**6), st.sampled_from(SHAPES), st.floats(1e-3, 1e3))
def test_weights_offsets_factors_and_idle_columns(seed, shape, lam):
    X, y = sample(*shape, seed)
    X = np.column_stack([np.ones(len(y)), X, X[:, 2], 0 * y, 0 * y + 3])
    rng = np.random.default_rng(seed + 1)
    w, offset = rng.uniform(0.2, 3, len(y)), rng.normal(size=len(y))
    w[0] = 0
    omega = np.append([0, 0], rng.uniform(0.5, 2, X.shape[1] - 2))
    fit = ridge(X, y, lam, weights=w, offset=offset, penalty_factor=omega[1:])
    omega = omega / omega[1:].mean()
    ridged = X.T * w @ X + w.sum() * lam * np.diag(omega)
    assert_allclose(fit.beta, np.linalg.solve(ridged, X.T * w @ (y - offset)), atol=1e-9)
    assert len(fit.trace) == 2


@pytest.mark.parametrize("lam", [0, 1e-8, 1e-3, 10, 1e6])
def test_longley_to_ten_digits(lam):
    expected = exact(LONGLEY.X, LONGLEY.y, [0] + [lam] * 6)
    assert_allclose(ridge(LONGLEY.X, LONGLEY.y, lam).beta, expected, rtol=1e-10)


def test_wide_columns_of_very_different_sizes():
    X, y = sample(4, 9)
    X *= 10.0 ** np.arange(-8, 10, 2)
    assert_allclose(ridge(X, y, 0.5).beta, exact(X, y, [0.5] * 9), rtol=1e-9)


def test_no_square_matrix_for_many_columns():
    X, y = sample(15, 5000)
    tracemalloc.start()
    fit = ridge(X, y, 0.1)
    df, peak = fit.df, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes
    inverse = np.linalg.inv(X @ X.T + 1.5 * np.eye(15))
    assert_allclose(fit.beta, X.T @ inverse @ y, atol=1e-14)
    assert df == pytest.approx(np.trace(X @ X.T @ inverse))


def test_against_glmnet_and_scikit_learn():
    X, y, lam = DIABETES.X[:, 1:], DIABETES.y, GLMNET["lam"]
    beta = ridge(DIABETES.X, y, lam, standardize=True).beta
    assert_allclose(beta, GLMNET["glmnet"], rtol=1e-7)
    peer = Ridge(alpha=len(y) * lam).fit((X - X.mean(axis=0)) / X.std(axis=0), y)
    assert_allclose(beta[1:] * X.std(axis=0), peer.coef_, rtol=1e-9)
    logistic = glmref.fit(DIABETES.X, y > 200, "logit", penalty="ridge", lam=lam)
    assert_allclose(logistic.beta, GLMNET["glmnet_logistic"], rtol=1e-6)


def test_a_glm_is_a_fixed_point_of_weighted_ridge():
    X, y = sample(30, 5)[0], np.random.default_rng(1).poisson(2, 30)
    fit = glmref.fit(X, y, "log", penalty="ridge", lam=0.2, standardize=False, tol=1e-12)
    W, z = fit.mu, np.log(fit.mu) + y / fit.mu - 1
    ridged = X.T * W @ X + 30 * 0.2 * np.eye(5)
    assert_allclose(fit.beta, np.linalg.solve(ridged, X.T * W @ z))
    assert fit.df == pytest.approx(np.trace(np.linalg.solve(ridged, X.T * W @ X)))


@given(st.floats(-10, 10), st.floats(0.01, 10), st.floats(0, 10))
def test_the_prox_is_the_minimizer(v, step, lam):
    penalty = glmref.Ridge()
    best = minimize_scalar(lambda b: (b - v) ** 2 / (2 * step) + penalty.value(np.array([b]), lam))
    beta = penalty.prox(np.array([v]), step, lam)
    assert_allclose(beta, best.x, atol=1e-6)
    assert_allclose(penalty.imbalance(beta, (v - beta) / step, lam), 0, atol=1e-11)


def test_the_face_has_the_derivatives_of_the_value():
    penalty, beta, lams = glmref.Ridge(), np.array([2.0, 0, -1]), np.array([0, 0.5, 3])
    up, down = (np.array([penalty.value(beta + h, lams) for h in s * np.eye(3)]) for s in (1, -1))
    face = penalty.face(beta, lams)
    assert_allclose(face.slope, (up - down) / 2)
    assert_allclose(face.bend, up + down - 2 * penalty.value(beta, lams))
    assert face.unknown.tolist() == [0, 1, 2]
    assert np.isinf(penalty.entry(np.ones(3), np.ones(3))).all()


@pytest.mark.parametrize("spread", [1, 0.15, 0.05, 1e-3])
def test_no_digits_are_lost_as_the_columns_draw_together(spread):
    rng = np.random.default_rng(0)
    X = spread * rng.normal(size=(12, 6)) + rng.normal(size=(12, 1))
    y = X @ np.arange(1.0, 7)
    assert_allclose(ridge(X, y, 1e-9).beta, exact(X, y, [1e-9] * 6), rtol=1e-14 / spread)


def test_a_chain_of_mild_dependences_does_not_pass_for_good_conditioning():
    rng, p = np.random.default_rng(0), 24
    X = np.linalg.qr(rng.normal(size=(30, p)))[0] @ (np.eye(p) - 2 * np.eye(p, k=1))
    y = X @ rng.normal(size=p) + 0.01 * rng.normal(size=30)
    expected = exact(X, y, [1e-18] * p)
    assert_allclose(ridge(X, y, 1e-18).beta, expected, atol=1e-6 * np.abs(expected).max())
