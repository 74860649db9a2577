"""The two-loop recursion is the BFGS update, and a subsample's Hessian is a good start for it."""

import json
import tracemalloc
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LbfgsInvHessProduct

import glmref
from glmref.classical.quasi_newton import bfgs, first_inverse, quasi_newton, two_loop
from glmref.numerics.line_search import backtrack

R_FITS = json.loads((Path(__file__).parents[1] / "reference" / "glm.json").read_text())["fits"]
COIN = {"X": [1, 1, 1, 1], "y": [1, 1, 1, 0], "link": "logit", "method": "quasi-newton"}


def path(problem, start, steps, **options):
    return np.array([start, *islice(quasi_newton(problem, start, **options), steps)])


def dense(C, pairs):
    for move, fall in pairs:
        T = np.eye(len(C)) - np.outer(fall, move) / (move @ fall)
        C = T.T @ C @ T + np.outer(move, move) / (move @ fall)
    return C


def logistic(n, p, seed=0):
    draw = np.random.default_rng(seed)
    X = draw.normal(size=(n, p))
    return X, draw.random(n) < 1 / (1 + np.exp(-X.sum(axis=1) / np.sqrt(p)))


def test_the_update_solves_the_secant_equation_and_unrolls_into_the_recursion():
    a, b, c = sp.symbols("a b c")
    C = sp.Matrix([[a, b], [b, c]])
    move, fall, v = (sp.Matrix(sp.symbols(f"{name}:2")) for name in ("Delta", "Gamma", "v"))
    T = sp.eye(2) - fall * move.T / move.dot(fall)
    new = T.T * C * T + move * move.T / move.dot(fall)
    share = move.dot(v) / move.dot(fall)
    delta = C * (v - share * fall)
    recursion = delta + (share - fall.dot(delta) / move.dot(fall)) * move
    for difference in (new * fall - move, new * v - recursion, new - new.T):
        assert all(sp.expand(sp.numer(sp.together(entry))) == 0 for entry in difference)


def test_the_fall_is_the_average_curvature_times_the_move():
    beta, move, v = sp.symbols("beta Delta v", positive=True)
    U = sp.diff(-((3 - sp.exp(beta)) ** 2) / 2, beta)
    average = sp.integrate(sp.expand(-U.diff(beta).subs(beta, beta + v * move)), (v, 0, 1))
    assert sp.expand(U - U.subs(beta, beta + move) - average * move) == 0


@given(st.integers(0, 10**6), st.integers(1, 8))
def test_the_recursion_is_scipys_and_is_positive_definite(seed, count):
    draw = np.random.default_rng(seed)
    moves = draw.normal(size=(count, 5))
    falls = moves * draw.uniform(0.2, 5, moves.shape)
    pairs = list(zip(moves, falls, strict=True))
    C = np.array([two_loop(v, pairs, lambda v: v) for v in np.eye(5)])
    np.testing.assert_allclose(C, LbfgsInvHessProduct(moves, falls).todense(), atol=1e-11)
    np.testing.assert_allclose(C @ falls[-1], moves[-1], atol=1e-11)
    assert np.linalg.eigvalsh(C).min() > 0


@pytest.mark.parametrize("memory", [None, 0, 1, 3])
def test_the_iterates_are_those_of_the_dense_formula(memory):
    data = glmref.datasets.vasoconstriction()
    problem, betas, pairs = glmref.problem(data.X, data.y, "cloglog"), [np.zeros(3)], []
    H = glmref.observed_hessian(data.X, data.y, betas[0], "cloglog", family="binomial")
    for t in range(12):
        C = dense(np.linalg.inv(-H), pairs if memory is None else pairs[max(t - memory, 0) :])
        U = problem.score(betas[t])
        betas.append(backtrack(problem, betas[t], C @ U))
        pairs.append((betas[-1] - betas[t], U - problem.score(betas[-1])))
    np.testing.assert_allclose(path(problem, betas[0], 12, memory=memory), betas, rtol=1e-9)


@pytest.mark.parametrize("memory", [None, 2])
@pytest.mark.parametrize("name", ["randhie-poisson-sqrt", "ships-poisson-log"])
def test_the_estimate_is_that_of_r(name, memory):
    stored = next(fit for fit in R_FITS if fit["id"] == name)
    data = getattr(glmref.datasets, stored["dataset"])()
    model = {"link": stored["link"], "family": stored["family"], "offset": data.offset}
    fit = glmref.fit(data.X, data.y, **model, method="quasi-newton", memory=memory)
    np.testing.assert_allclose(fit.beta, stored["coef"], rtol=1e-6)


def test_bfgs_is_superlinear_and_a_fixed_estimate_is_linear():
    data = glmref.datasets.vasoconstriction()
    problem = glmref.problem(data.X, data.y, "logit")
    best = glmref.fit(data.X, data.y, "logit", method="newton", tol=1e-14).beta
    start = best / 2
    errors = np.linalg.norm(path(problem, start, 12) - best, axis=1)
    early, middle, late = errors[4::4] / errors[:-1:4]
    assert late < middle < early
    assert late < early / 100  # a linear method would keep the same ratio

    errors = np.linalg.norm(path(problem, start, 40, memory=0) - best, axis=1)
    ratios = np.linalg.eigvals(np.linalg.solve(*map(problem.information, (start, best))))
    assert errors[-1] / errors[-2] == pytest.approx(abs(1 - ratios).max(), rel=0.01)


@pytest.mark.parametrize("n", [20_000, 80_000])
def test_a_subsample_gains_a_digit_a_pass_or_more(n):
    X, y = logistic(n, 10)
    problem = glmref.problem(X, y, "logit")
    best = glmref.fit(X, y, "logit", method="newton", tol=1e-13).beta
    ratios = np.linalg.eigvals(first_inverse(problem, best)(problem.information(best)))
    assert 0.01 < abs(1 - ratios).max() < 0.2
    errors = np.linalg.norm(path(problem, best + 0.01, 6) - best, axis=1)
    assert errors[-1] < 1e-6 * errors[0]


@pytest.mark.parametrize("common", [0, 1])
def test_a_rare_category_does_not_leave_the_first_estimate_singular(common):
    X = np.ones((20_000, 2))
    y = np.random.default_rng(0).poisson(3, len(X)) + 1
    rare = np.setdiff1d(np.arange(40), glmref.problem(X[:, 0], y, "log").sample[0])[:4]
    X[:, 1] = common
    X[rare, 1] = 1 - common
    problem, start = glmref.problem(X, y, "log"), np.zeros(2)
    ratios = np.linalg.eigvals(first_inverse(problem, start)(X.T @ X))
    assert abs(1 - ratios).max() < 0.2
    fit = glmref.fit(X, y, "log", method="quasi-newton", start=start)
    np.testing.assert_allclose(fit.mu[rare], y[rare].mean(), rtol=1e-7)


def test_a_pair_that_bends_the_wrong_way_is_skipped():
    """The score mu (3 - mu) rises on these moves, so each must use C0 = 1 again."""
    problem, beta = glmref.problem([1], [3], "log", family="gaussian"), np.array([-3.0])
    for new in islice(bfgs(problem, beta, lambda v: v, None), 4):
        assert new == pytest.approx(beta + np.exp(beta) * (3 - np.exp(beta)))
        beta = new


@given(st.integers(0, 10**6), st.sampled_from([None, 0, 2]), st.sampled_from(["logit", "cauchit"]))
def test_steps_descend_whatever_the_coordinates(seed, memory, link):
    X, y = logistic(60, 3, seed)
    mix, start = np.array([[1, 5, 0], [0, 100, 1], [0, 0, 0.1]]), np.array([1.0, -1, 2])
    problem, mixed = (glmref.problem(Z, y, link) for Z in (X, X @ mix))
    betas = path(problem, start, 4, memory=memory)
    assert (np.diff([problem.loss(beta) for beta in betas]) < 0).all()
    others = path(mixed, np.linalg.solve(mix, start), 4, memory=memory)
    np.testing.assert_allclose(others @ mix.T, betas, atol=1e-7)


def test_the_iteration_itself_forms_no_matrix():
    p = 2000
    problem = glmref.problem(*logistic(50, p), "logit")
    tracemalloc.start()
    for _ in islice(bfgs(problem, np.zeros(p), lambda v: v / p, 3), 20):
        peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25 * p * 8  # twenty pairs would be forty vectors


@pytest.mark.parametrize("memory", [-1, 2.5, 3.0, np.nan, "5", True, [3]])
@pytest.mark.parametrize("max_iter", [None, 0])
def test_a_bad_memory_is_refused(memory, max_iter):
    with pytest.raises(glmref.InputError, match=r"memory is .* whole number"):
        glmref.fit(**COIN, memory=memory, max_iter=max_iter)


@pytest.mark.parametrize("memory", [0, np.int64(2), 10**30])
def test_any_whole_memory_is_accepted(memory):
    assert glmref.fit(**COIN, memory=memory).beta[0] == pytest.approx(np.log(3))
