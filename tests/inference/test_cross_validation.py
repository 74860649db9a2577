"""The cross-validation card: its boxed results, its guarantees, and cv.glmnet's values."""

import json
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import glmref
from glmref.inference.cross_validation import average, choose, deal, fold_deviances

GLMNET = json.loads((Path(__file__).parents[1] / "reference/cross-validation.json").read_text())


def expectation(expression, errors, variances):
    """The mean of a quadratic in independent errors of mean zero."""
    assert sp.Poly(expression, *errors).total_degree() <= 2
    curved = sum(sp.diff(expression, e, 2) * v / 2 for e, v in zip(errors, variances, strict=True))
    return expression.subs(dict.fromkeys(errors, 0)) + curved


def test_optimism_is_twice_the_covariance():
    mu, c, a, b, phi = sp.symbols("mu c a b phi")
    errors = own, other, fresh = sp.symbols("own other fresh")
    fitted = c + a * own + b * other  # its covariance with y is a phi
    gap = (mu + fresh - fitted) ** 2 - (mu + own - fitted) ** 2
    assert sp.expand(expectation(gap, errors, [phi] * 3) - 2 * a * phi) == 0


def test_the_squared_standard_error_is_unbiased_for_independent_folds():
    w, errors = sp.symbols("w:4", positive=True), sp.symbols("e:4")
    level, variance = sp.symbols("level variance")
    d, variances = [level + e for e in errors], [variance / w_F for w_F in w]
    cv = sum(w_F * d_F for w_F, d_F in zip(w, d, strict=True)) / sum(w)
    se2 = sum(w_F * (d_F - cv) ** 2 for w_F, d_F in zip(w, d, strict=True)) / (3 * sum(w))
    for square in (se2, (cv - level) ** 2):
        assert sp.cancel(expectation(square, errors, variances) - variance / sum(w)) == 0

    point = dict(zip((*w, *errors, level), (1, 2, 3, 5, 7, -2, 4, 1, 10), strict=True))
    found = average(np.array([[17.0], [8], [14], [11]]), np.array([1.0, 2, 3, 5]))
    assert_allclose(np.ravel(found), [float(cv.subs(point)), float(se2.subs(point)) ** 0.5])


def test_the_two_rules():
    cv, se = np.array([9, 6.1, 6, 7, 5, 5, np.inf]), np.array([9, 9, 0, 0, 1, 3, np.inf])
    assert choose(cv, se) == (4, 2)  # only the minimum's own standard error counts


def test_rounding_does_not_choose_within_a_flat_stretch():
    assert choose(np.array([2, 1, 1 - 1e-15, 1]), np.zeros(4)) == (1, 1)
    assert choose(np.array([2, 1, 1 - 1e-8, 1]), np.zeros(4)) == (2, 2)


def test_huge_and_infinite_deviances_give_no_nan():
    cv, se = average(np.array([[1e300, np.inf], [3e300, 1]]), np.ones(2))
    assert_allclose([cv, se], [[2e300, np.inf], [1e300, np.inf]])


@given(st.integers(2, 60), st.data(), st.integers(0, 99))
def test_folds_share_out_the_rows_and_each_class_evenly(n, data, seed):
    K, ones = data.draw(st.integers(2, n)), data.draw(st.integers(0, n))
    y = np.random.default_rng(seed).permutation(n) < ones
    folds = deal(y.astype(float), K, seed)
    for rows in (y, ~y, y | ~y):
        assert np.ptp(np.bincount(folds[rows], minlength=K)) <= 1


def test_the_few_positive_counts_go_to_different_folds():
    y = np.append([3.0, 1, 8, 1, 2], np.zeros(45))
    assert all(len(set(deal(y, 5, seed)[:5])) == 5 for seed in range(20))


def test_other_folds_do_not_depend_on_the_response():
    y = np.arange(30.0)
    assert (deal(y, 4, 0) == deal(y[::-1] // 2, 4, 0)).all()


def ridge_curve(X, y, folds, lams):
    def learner(F):
        gram, pull = X[~F].T @ X[~F] / sum(~F), y[~F] @ X[~F] / sum(~F)
        return np.array(
            [X[F] @ np.linalg.solve(gram + lam * np.eye(len(pull)), pull) for lam in lams]
        )

    d_bar = fold_deviances(glmref.problem(X, y, "identity"), folds, learner, len(lams))
    return average(d_bar, np.bincount(folds))


@pytest.fixture(scope="module")
def simulated():
    """CV and SE for 1000 data sets of 30 rows, 8 columns and 3 folds; the last lambda is 0."""
    draw, curves = np.random.default_rng(0), []
    for seed in range(1000):
        X = draw.normal(size=(30, 8))
        y = 0.3 * X.sum(axis=1) + draw.normal(size=30)
        curves.append(ridge_curve(X, y, deal(y, 3, seed), [3, 1, 0.3, 0.1, 0]))
    return np.swapaxes(curves, 0, 1)


def test_cv_is_unbiased_for_a_fit_on_the_training_size(simulated):
    cv = simulated[0][:, -1]
    error = cv.std() / np.sqrt(len(cv))
    # With m normal rows, least squares predicts with an expected error of 1 + p / (m - p - 1).
    assert abs(cv.mean() - (1 + 8 / 11)) < 3 * error
    assert cv.mean() - (1 + 8 / 21) > 10 * error


def test_the_minimum_is_optimistic(simulated):
    cv = simulated[0]
    gain = cv[:, cv.mean(axis=0).argmin()] - cv.min(axis=1)
    assert gain.mean() > 10 * gain.std() / np.sqrt(len(gain))


def test_the_standard_error_is_too_small_when_the_fit_is_unstable(simulated):
    cv, se = simulated[:, :, -1]
    assert round(np.sqrt(np.mean(se**2)) / cv.std(), 1) == 0.7  # as the card reports


def test_the_standard_error_is_too_large_when_the_weights_are_very_unequal():
    draw, w, found = np.random.default_rng(0), np.repeat([1.0, 100], [90, 10]), []
    for seed in range(1000):
        y = draw.normal(size=100) / np.sqrt(w)  # the true means are 0, so d = y^2
        folds = deal(y, 10, seed)
        w_F = np.bincount(folds, w)
        found.append(average((np.bincount(folds, w * y**2) / w_F)[:, None], w_F))
    cv, se = np.squeeze(found).T
    spread = np.sqrt(2 * 100) / w.sum()  # CV is a chi-squared on 100 degrees of freedom, over w_+
    assert cv.std() == pytest.approx(spread, rel=0.1)
    assert np.sqrt(np.mean(se**2)) > 4 * spread


def test_leave_one_out_least_squares_matches_the_leverage_formula():
    data = glmref.datasets.diabetes()
    X, y = data.X[:40], data.y[:40]
    hat = X @ np.linalg.pinv(X)
    errors = ((y - hat @ y) / (1 - np.diag(hat))) ** 2
    cv = glmref.cross_validate(X, y, "identity", folds=40, lams=[0])
    assert_allclose(cv.fold_deviances[:, 0], errors, rtol=1e-7)
    assert_allclose(cv.se, errors.std(ddof=1) / np.sqrt(40))


@pytest.mark.parametrize("case", GLMNET["cases"])
def test_against_cv_glmnet(case):
    expected, alone = GLMNET["cases"][case], case == "leave_one_out"
    data, rows, link, size = (
        glmref.datasets.diabetes(),
        slice(30 if alone else None),
        "identity",
        20,
    )
    if case.startswith("poisson"):
        data, rows, link, size = glmref.datasets.randhie(), slice(None, None, 50), "log", 0.2
    X, y = data.X[rows], data.y[rows]
    if case.startswith("binomial"):
        y, link, size = y > 140, "logit", 1
    i = np.arange(len(y))
    config = {"folds": i if alone else i % 7 % 5, "lams": expected["lams"]}
    if alone or case.endswith("extras"):
        config |= {"weights": 1 + i % 4, "offset": size * np.sin(i)}
    if case == "binomial_extras":
        config["penalty"] = glmref.ElasticNet(0.5)
    cv = glmref.cross_validate(X, y, link, **config)
    assert_allclose(cv.mean_deviance, expected["cvm"], rtol=1e-6)
    assert_allclose(cv.se, expected["cvsd"], rtol=1e-6)
    assert (cv.lam_min, cv.lam_1se) == (expected["lam_min"], expected["lam_1se"])
    assert_allclose(cv.fit_1se.beta, expected["coef_1se"], rtol=1e-6)


@pytest.mark.parametrize("n", [10, 14_000, 50_000])
def test_folds_of_any_size_are_scored_at_every_lambda(n):
    draw, folds = np.random.default_rng(0), np.arange(n) % 2
    y, w, etas = draw.normal(size=n), draw.uniform(1, 2, n), draw.normal(size=(5, n))
    problem = glmref.problem(np.ones(n), y, "identity", weights=w)
    expected = [np.average((y - etas)[:, k::2] ** 2, axis=1, weights=w[k::2]) for k in (0, 1)]
    assert_allclose(fold_deviances(problem, folds, lambda F: etas[:, F], 5), expected)
