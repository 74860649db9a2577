"""The LARS card, and the paths that are made from its knots."""

import json
import tracemalloc
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog, nnls
from sklearn.linear_model import lars_path

import glmref
from glmref.numerics.driver import Iterate
from glmref.penalized.lars import METHOD, Segment, lars

REFERENCE = Path(__file__).parents[1] / "reference"
DIABETES = glmref.datasets.diabetes()
PAPER = [[1, 2], [0, 1]], [18, -6]


def knots(X, y, method="lars", **config):
    return glmref.path(X, y, "identity", method=method, **{"standardize": False} | config)


def factors(X):
    """1 for each column, but 0 for the first that is constant and not zero."""
    omega = np.ones(X.shape[1])
    omega[np.flatnonzero((np.ptp(X, axis=0) == 0) & (X[0] != 0))[:1]] = 0
    return omega


def assert_exact(path, X, y, omega, w=None):
    """The KKT conditions hold at each knot, and half-way to the next."""
    assert path.lams[-1] == 0
    assert (path.lams[1:] < (1 - 1e-9) * path.lams[:-1]).all()
    lams, betas = (np.concatenate([v, (v[1:] + v[:-1]) / 2]) for v in (path.lams, path.betas))
    w = np.ones(len(y)) if w is None else w
    pulls, bounds = (y - betas @ X.T) * w @ X / w.sum(), np.outer(lams, omega)
    excess = np.where(betas == 0, np.abs(pulls) - bounds, np.abs(pulls - bounds * np.sign(betas)))
    assert excess.max() < 1e-11


def sample(n, p, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return X, X[:, :3] @ [3, -2, 1] + rng.normal(size=n)


def test_the_line_and_its_ends_solve_the_conditions():
    X = sp.Matrix([[1, 2, 0], [0, 1, 3], [2, -1, 1], [1, 1, -2]])
    y, forces = sp.Matrix(sp.symbols("y:4")), sp.Matrix(sp.symbols("f:2"))
    lam, omega = sp.symbols("lambda omega")
    active = X[:, :2]
    beta_bar = (active.T * active).solve(active.T * y)
    delta = 4 * (active.T * active).solve(forces)
    beta = beta_bar - lam * delta
    pull = X.T * (y - active * beta) / 4
    assert sp.expand(pull[:2, :] - lam * forces).is_zero_matrix
    e, rho = X[:, 2].dot(y - active * beta_bar) / 4, X[:, 2].dot(active * delta) / 4
    for sign in (1, -1):
        entry = sign * e / (omega - sign * rho)
        assert sp.cancel((pull[2] - lam * omega * sign).subs(lam, entry)) == 0
    assert sp.cancel(beta[0].subs(lam, beta_bar[0] / delta[0])) == 0


def test_the_ratios_give_the_same_knots():
    lam, omega, size, now, end = sp.symbols("lambda omega size now end", positive=True)
    pull = sp.Symbol("pull")
    for sign in (1, -1):
        rho, kappa = (pull - sign * size) / lam, (lam * omega - sign * pull) / size
        assert sp.cancel(size / (omega - sign * rho) - lam / (1 + kappa)) == 0
        beta, beta_bar = sign * now, -sign * end
        assert sp.cancel(beta_bar / ((beta_bar - beta) / lam) - lam / (1 + now / end)) == 0


def test_the_direction_at_a_tie_is_the_sign_constrained_regression():
    refused = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X, signs = rng.normal(size=(8, 6)), rng.choice([-1, 1], 6)
        y = X @ np.linalg.solve(X.T @ X / 8, signs)  # every pull is 1 in size
        path = knots(X, y)
        delta = path.betas[1] / (path.lams[0] - path.lams[1])
        assert_allclose(delta, signs * nnls(X * signs, y)[0], atol=1e-9)
        refused += not delta.all()
    assert refused > 20


@pytest.mark.parametrize(("low", "high"), [(0, 2), (-1, 2), (-2, 4)])
def test_small_whole_numbers_with_their_ties(low, high):
    for seed in range(200):
        rng = np.random.default_rng(seed)
        n, p = rng.integers(2, 13), rng.integers(1, 20)
        X, y = rng.integers(low, high, (n, p)), rng.integers(low, high, n)
        X[:, 0] = X[:, 0] if seed % 2 else 1
        path = knots(X, y)
        assert_exact(path, X, y, factors(X))
        assert np.count_nonzero(path.betas, axis=1).max() <= np.linalg.matrix_rank(X)


@pytest.mark.parametrize(
    ("in_x", "in_y"),
    [(1e-13, 0), (1e-12, 0), (1e-11, 0), (1e-9, 0), (1e-8, 0), (0, 1e-12), (0, 1e-11)],
)
def test_near_ties_leave_no_slivers_between_the_knots(in_x, in_y):
    for seed in [*range(40), 119, 165, 227]:  # 21 and the last three have all but vertical pieces
        rng = np.random.default_rng(seed)
        X, y = rng.integers(0, 2, (8, 12)), rng.integers(0, 3, 8)
        lams = np.geomspace(1, 1e-3, 50)
        blurred = X + in_x * rng.normal(size=X.shape), y + in_y * rng.normal(size=8)
        path = knots(*blurred, lams=lams)
        assert path.optimality.max() < 1e-7
        if factors(X).all():  # a column of ones is an intercept only until it is blurred
            moved = max(in_x, 1e-9)  # the blur itself changes the objective
            assert_allclose(path.objectives, knots(X, y, lams=lams).objectives, atol=moved)


def test_a_hundred_columns_that_enter_together_make_one_knot():
    path = knots(np.eye(100), np.resize([1, -1], 100))
    assert_allclose(path.lams, [0.01, 0])


@given(st.integers(0, 10**6), st.sampled_from([(40, 8), (12, 10), (10, 30)]))
def test_weights_offsets_factors_and_idle_columns(seed, shape):
    X, y = sample(*shape, seed)
    X = np.column_stack([np.ones(len(y)), X, X[:, 2], -X[:, 3], 0 * y, 0 * y + 3])
    rng = np.random.default_rng(seed + 1)
    w, offset = rng.uniform(0.2, 3, len(y)), rng.normal(size=len(y))
    w[0] = 0
    omega = np.append([0, 0], rng.choice([0.5, 1, 2], X.shape[1] - 2))
    path = knots(X, y, weights=w, offset=offset, penalty_factor=omega[1:])
    omega = omega / omega[1:].mean()
    assert_exact(path, X, y - offset, omega, w)
    assert not path.betas[:, -2:].any()
    deviances = (y - offset - path.betas @ X.T) ** 2 @ w
    assert_allclose(path.deviances, deviances, atol=1e-10)
    penalties = path.lams * (np.abs(path.betas) @ omega)
    assert_allclose(path.objectives, deviances / (2 * w.sum()) + penalties, atol=1e-10)


def test_the_diabetes_path_is_that_of_r():
    stored = json.loads((REFERENCE / "lars.json").read_text())
    path = knots(DIABETES.X, DIABETES.y, standardize=True)
    assert_allclose(path.lams * np.sqrt(442), [*stored["lambda"], 0], rtol=1e-10)
    assert_allclose(path.betas[:, 1:], stored["beta"], rtol=1e-9)
    assert_allclose(path.deviances, stored["rss"], rtol=1e-12)
    assert path.lams[0] == pytest.approx(path.lam_max, rel=1e-13)


def test_the_diabetes_path_is_that_of_scikit_learn():
    X, y = DIABETES.X[:, 1:], DIABETES.y
    lams, _, betas = lars_path((X - X.mean(axis=0)) / X.std(axis=0), y - y.mean(), method="lasso")
    path = knots(DIABETES.X, y, standardize=True)
    assert_allclose(path.lams, lams, atol=1e-9)
    assert_allclose(path.betas[:, 1:] * X.std(axis=0), betas.T, atol=1e-8)


@pytest.mark.parametrize("standardize", [True, False])
def test_longley_ends_at_the_certified_values(standardize):
    data = glmref.datasets.longley()
    stored = json.loads((REFERENCE.parent / "datasets/longley_certified.json").read_text())
    end = knots(data.X, data.y, standardize=standardize).betas[-1]
    fit = glmref.fit(data.X, data.y, "identity", method="lars", lam=0, standardize=standardize)
    assert_allclose([end, fit.beta], [stored["coef"]] * 2, rtol=1e-9)


def test_a_wide_path_ends_at_the_exact_fit_of_least_norm():
    X, y = sample(25, 80)
    least = linprog(np.ones(160), A_eq=np.hstack([X, -X]), b_eq=y).x
    assert_allclose(knots(X, y).betas[-1], least[:80] - least[80:], atol=1e-8)


def test_the_worst_case_of_mairal_and_yu():
    X, y = np.ones((1, 1)), np.ones(1)
    last = 1.0  # the smallest positive knot, for a loss that is not divided by n
    for p in range(2, 6):
        alpha = last / (2 * y @ y + 1) / 2
        X = np.block([[X, 2 * alpha * y[:, None]], [np.zeros(p - 1), alpha]])
        y = np.ones(p)
        path = knots(X, y)
        assert len(path) == (3**p + 1) // 2
        last = p * path.lams[-2]


@pytest.mark.parametrize("penalty", ["lasso", "adaptive-lasso"])
def test_interpolation_and_single_fits_agree_with_the_default_method(penalty):
    model = {"X": DIABETES.X, "y": DIABETES.y, "link": "identity", "penalty": penalty}
    lams = [1e4, 30, 5, 5, 0.08, 0.01, 0]
    expected = glmref.path(**model, lams=lams, tol=1e-12, method="active-set").betas
    assert_allclose(glmref.path(**model, lams=lams, method="lars").betas, expected, rtol=1e-7)
    fits = [glmref.fit(**model, lam=lam, method="lars").beta for lam in lams]
    assert_allclose(fits, expected, rtol=1e-7)


def test_a_lambda_on_a_knot_gets_its_zeros():
    for lam, beta in [(15, [0, 0]), (5, [0, 4]), (3, [12, 0]), (1, [16, 0])]:
        assert_allclose(knots(*PAPER, lams=[lam]).betas[0], beta)
        assert_allclose(knots(*PAPER, lams=[lam, 0]).betas[0], beta)


@pytest.mark.parametrize("level", [0, 0.1, 1e9])
def test_a_constant_response_has_one_stop(level):
    path = knots(DIABETES.X, np.full(442, level), standardize=True)
    assert_array_equal([path.lams, path.nonzero], [[0], [0]])


def test_max_iter_counts_knots():
    path = knots(*PAPER, max_iter=3)
    assert_allclose(path.lams, [15, 5, 3])
    assert path.statuses == ("converged", "converged", "stopped")
    assert set(knots(*PAPER, max_iter=5).statuses) == {"converged"}
    path = knots(*PAPER, max_iter=3, lams=[4, 2])
    assert_allclose(path.betas, [[6, 2], [12, 0]])
    assert path.statuses == ("converged", "stopped")
    assert path.optimality[1] == pytest.approx(1 / 3, rel=1e-5)  # a pull of 3 against 2
    fit = glmref.fit(*PAPER, "identity", method="lars", standardize=False, lam=2, max_iter=3)
    assert_allclose(fit.beta, [12, 0])
    assert fit.status == "stopped"


def test_the_default_budget_raises():
    with pytest.raises(glmref.NotConverged, match="budget") as caught:
        knots(*PAPER, method=replace(METHOD, budget=3))
    assert_allclose(caught.value.path.lams, [15, 5])


def test_a_wrong_knot_is_caught():
    def careless(problem, beta):
        for knot, extra in lars(problem, beta):
            yield Iterate(knot * (1.001 if extra["lam"] < 4 else 1), extra)

    with pytest.raises(glmref.NotConverged, match="At lam = 3,") as caught:
        knots(*PAPER, method=replace(METHOD, iterate=careless))
    assert_allclose(caught.value.path.lams, [15, 5])


@pytest.mark.parametrize("gap", [1e-15, 1e-12, 1e-10, 1e-8, 1e-5])
def test_nearly_equal_columns(gap):
    lams = np.geomspace(1, 1e-3, 30)
    for seed in range(10):
        X, y = sample(30, 8, seed)
        single = knots(X, y, lams=lams)
        twin = X[:, 0] + gap * np.random.default_rng(seed + 99).normal(size=30)
        double = knots(np.column_stack([X, twin]), y, lams=lams)
        assert_allclose(double.objectives, single.objectives, rtol=0, atol=10 * gap + 1e-13)
        assert double.optimality.max() < 1e-8


@pytest.mark.parametrize("gap", [1e-14, 1e-12, 1e-11, 1e-10, 1e-8, 1e-4])
def test_nearly_equal_columns_down_to_zero(gap):
    for seed in range(10):
        X, y = sample(30, 8, seed)
        apart = np.random.default_rng(seed + 99).normal(size=30)
        twin = X[:, 0] + gap * apart
        path = knots(np.column_stack([X, twin]), y)
        assert path.lams[-1] == 0
        end, alone = path.betas[-1], np.linalg.lstsq(X, y)[1][0]
        if end[0] and end[-1]:  # the same span as with the twin, but well conditioned
            both = np.linalg.lstsq(np.column_stack([X, (twin - X[:, 0]) / gap]), y)[1][0]
            assert gap > 1e-13
            assert path.deviances[-1] == pytest.approx(both, rel=1e-15 / gap)
        else:  # its pull was only rounding
            assert gap < 1e-9
            assert path.deviances[-1] == pytest.approx(alone, rel=1e-9)


def test_the_updated_factors_are_those_of_the_active_columns():
    X, y = sample(6, 9)
    line = Segment(glmref.problem(X, y, "identity", penalty="lasso", lam=1), np.zeros(9))
    for j in range(7):  # the seventh adds nothing
        line.add(j, 1.0)
    for old, new in pairwise([2, 7, 8]):
        line.drop(old)
        line.add(new, 1.0)
    active = X[:, [0, 1, 3, 4, 5, 8]]
    assert_allclose(line.Q @ line.R, active / np.sqrt(6), atol=1e-13)
    assert_allclose(line.beta_bar[[0, 1, 3, 4, 5, 8]], np.linalg.solve(active, y))


def test_no_square_matrix_for_many_columns():
    X, y = sample(15, 5000)
    tracemalloc.start()
    path = knots(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * X.nbytes
    assert_exact(path, X, y, np.ones(5000))
