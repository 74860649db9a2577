"""Coordinate descent makes the card's updates, at the card's rates, compiled or not."""

import json
import subprocess
import sys
import tracemalloc
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import glmref
from glmref.numerics import compiling
from glmref.numerics.composite import convex_bends, kkt_residual
from glmref.penalized import coordinate_descent as module
from glmref.penalized.coordinate_descent import coordinate_descent

GLMNET = json.loads((Path(__file__).parents[1] / "reference/coordinate-descent.json").read_text())
CD = {"method": "coordinate-descent"}
GROUPS = glmref.GroupLasso([0, 1, 0, 2, 1])
CONVEX = [glmref.Lasso(), glmref.Ridge(), glmref.ElasticNet(0.3), GROUPS]
CONCAVE = [glmref.SCAD(), glmref.MCP()]
LINKS = ["identity", "cauchit", "log"]
SEEDS = st.integers(0, 10_000)


def sweeps(problem, start, count, **options):
    start = np.array(start, float)
    return np.array([start, *islice(coordinate_descent(problem, start, **options), count)])


def drawn(seed, link, penalty, scale=1.0):
    draw = np.random.default_rng(seed)
    X = scale * (draw.normal(size=(30, 5)) + draw.normal(size=(30, 1)))
    y = draw.integers(0, 2 if link == "cauchit" else 6, 30) * (X[:, 0] > -scale)
    w = draw.integers(1, 4, 30)
    return glmref.problem(X, y, link, weights=w, penalty=penalty, lam=0.1 * scale)


def equicorrelated(p, rho):
    X = np.sqrt(p) * np.linalg.cholesky(rho + (1 - rho) * np.eye(p)).T
    return glmref.problem(X, np.zeros(p), "identity")


def test_one_coordinate_is_a_prox():
    v, old, F, M = sp.symbols("v old F M")
    change = -F * (v - old) + M * (v - old) ** 2 / 2
    assert not sp.expand(change - (v - (old + F / M)) ** 2 / (2 / M)).has(v)


def test_both_updates_give_the_models_pull():
    X, root = sp.Matrix(3, 2, sp.symbols("x:6")), sp.diag(*sp.symbols("s:3"))
    u, beta, delta = (sp.Matrix(sp.symbols(names)) for names in ("u:3", "b:2", "d:2"))
    Z, gradient = root * X, -X.T * u
    M = Z.T * Z
    pull = -(gradient.T * delta + delta.T * M * delta / 2).jacobian(delta).T
    assert sp.expand(Z.T * (root.inv() * u - Z * delta) - pull).is_zero_matrix
    assert sp.expand(M * beta - gradient - M * (beta + delta) - pull).is_zero_matrix


@given(SEEDS, st.sampled_from(LINKS), st.sampled_from(CONVEX + CONCAVE))
def test_both_updates_descend_through_the_same_iterates(seed, link, penalty):
    problem, start = drawn(seed, link, penalty), np.full(5, 0.3)
    path = sweeps(problem, start, 3, updates="gram")
    assert path == pytest.approx(sweeps(problem, start, 3, updates="residual"), abs=1e-9)
    assert np.diff([problem.objective(beta) for beta in path]).max() <= 1e-14


@given(SEEDS, st.sampled_from(LINKS), st.sampled_from(CONVEX))
def test_a_sweep_gives_a_direction_of_descent(seed, link, penalty):
    problem, beta = drawn(seed, link, penalty), np.full(5, 0.3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "advance", lambda problem, beta, target: target)
        delta = sweeps(problem, beta, 1)[1] - beta
    M = (problem.X.T * convex_bends(problem, beta)) @ problem.X
    promised = problem.gradient(beta) @ delta + problem.penalty.rise(beta, beta + delta)
    block = GROUPS.group if penalty is GROUPS else np.arange(5)
    bound = -delta @ (M + M * np.equal.outer(block, block)) @ delta / 2
    assert bound < 0
    assert promised <= bound * (1 - 1e-10)


def test_two_columns_converge_by_the_square_of_their_correlation():
    path = sweeps(equicorrelated(2, 0.7), [1, 1], 5)
    assert path[2:] / path[1:-1] == pytest.approx(0.49)


@pytest.mark.parametrize(("p", "rho"), [(40, 0.8), (80, 0.8), (80, 0.6)])
def test_the_crawl_has_the_boxed_rate(p, rho):
    problem = equicorrelated(p, rho)
    one_sweep = [sweeps(problem, error, 1)[1] for error in np.eye(p)]
    sigma = np.abs(np.linalg.eigvals(one_sweep)).max()
    assert 1 - sigma == pytest.approx(2 * np.pi**2 * (1 - rho) / (rho * p) ** 2, rel=0.05)


@pytest.mark.parametrize("penalty", CONCAVE)
@pytest.mark.parametrize("seed", range(3))
def test_flat_columns_still_descend_to_a_stationary_point(seed, penalty):
    problem = drawn(seed, "identity", penalty, scale=0.25)
    assert (problem.spreads**2).max() < penalty.concavity
    path = sweeps(problem, np.zeros(5), 400)
    assert np.diff([problem.objective(beta) for beta in path]).max() <= 1e-14
    assert kkt_residual(problem, path[-1]) < 1e-8


def test_a_stationary_point_that_is_not_the_coordinates_minimum_is_fixed():
    # The curvature is 1/16 and the pull 3/4, so zero is stationary, but 12 is far lower.
    problem = glmref.problem([[0.25], [-0.25]], [3, -3], "identity", penalty="mcp", lam=1)
    assert problem.objective(np.array([12.0])) < problem.objective(np.zeros(1))
    assert not sweeps(problem, [0], 2).any()


@pytest.mark.parametrize("stored", GLMNET["fits"], ids=lambda stored: stored["link"])
def test_against_glmnet(stored):
    data = glmref.datasets.diabetes()
    y = data.y > 140 if stored["link"] == "logit" else data.y
    fit = glmref.fit(data.X, y, stored["link"], penalty="lasso", lam=stored["lam"], tol=1e-11, **CD)
    assert fit.beta == pytest.approx(stored["coef"], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("family", "link", "start"),
    [("poisson", "log", -30), ("gamma", "log", 30), ("gamma", "inverse", 50)],
)
def test_a_sweep_that_overflows_or_leaves_the_domain_is_shortened(family, link, start):
    fit = glmref.fit(np.ones(3), [1, 2, 6], link, family=family, start=[start], **CD)
    assert fit.mu == pytest.approx(3)


@pytest.mark.parametrize("penalty", [glmref.Lasso(), GROUPS])
def test_zero_duplicated_and_badly_scaled_columns(penalty):
    problem = drawn(0, "log", penalty)
    X = problem.X[:, [0, 1, 0, 3, 4]] * [1, 1e4, 1, 0, 1e-3]
    model = {"penalty": penalty, "lam": 0.05, "standardize": False, "intercept": True}
    fit = glmref.fit(X, problem.y, "log", start=[0, 0, 0, 0, 5, 0], **model, **CD)
    assert fit.beta[4] == 0
    assert fit.mu == pytest.approx(glmref.fit(X, problem.y, "log", **model).mu, rel=1e-6)


def test_revisits_save_iterations_and_change_no_answer():
    problem = drawn(1, "identity", "lasso")
    model = {"penalty": "lasso", "lam": 0.01, **CD}
    few, many = (glmref.fit(problem.X, problem.y, "identity", revisits=k, **model) for k in (50, 0))
    assert few.beta == pytest.approx(many.beta, abs=1e-8)
    assert 3 * len(few.trace) < len(many.trace)


@pytest.mark.parametrize("penalty", [glmref.Lasso(), glmref.GroupLasso([0] * 2000)])
def test_a_wide_design_forms_no_square_matrix(penalty):
    X = np.random.default_rng(0).normal(size=(10, 2000))
    problem = glmref.problem(X, X[:, 0], "identity", penalty=penalty, lam=0.1)
    tracemalloc.start()
    beta = sweeps(problem, np.zeros(2000), 1, revisits=1)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert beta.any()
    assert peak < 2000**2 * 8 / 10
    with pytest.raises(glmref.InputError, match="residual"):
        sweeps(problem, beta, 1, updates="gram")


@pytest.mark.parametrize(
    "bad", [{"updates": "naive"}, {"revisits": -1}, {"revisits": 1.5}, {"penalty": "fused-lasso"}]
)
def test_refusals(bad):
    with pytest.raises(glmref.InputError, match=r"updates|revisits|fused"):
        glmref.fit(np.eye(2), [1, 3], "identity", **{"penalty": "lasso", "lam": 0.1, **bad}, **CD)


@pytest.mark.parametrize(
    ("loop", "penalty", "updates"),
    [(module.cycle, "scad", "gram"), (module.cycle_groups, GROUPS, "residual")],
)
def test_compiled_and_plain_sweeps_agree(loop, penalty, updates, monkeypatch):
    problem = drawn(2, "identity", penalty)
    monkeypatch.setattr(compiling, "REPAID", np.inf)
    plain = sweeps(problem, np.zeros(5), 5, updates=updates)
    monkeypatch.setattr(compiling, "REPAID", 0)
    assert sweeps(problem, np.zeros(5), 5, updates=updates) == pytest.approx(plain, abs=1e-13)
    assert compiling._compiled(loop.__wrapped__).signatures


def test_a_small_fit_does_not_import_numba():
    script = (
        "import sys, glmref; data = glmref.datasets.diabetes();"
        "glmref.fit(data.X, data.y, 'identity', penalty='lasso', lam=1, "
        "method='coordinate-descent'); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("lam", "forms"), [(0.9, [False]), (0.01, [False, True])])
def test_gram_updates_take_over_only_for_a_dense_solution(monkeypatch, lam, forms):
    draw, formed, sweeper = np.random.default_rng(0), [], module.by_coordinates
    X = draw.normal(size=(200, 20))
    y = 2 * X[:, 0] + draw.normal(size=200)
    problem = glmref.problem(X, y, "identity", penalty="lasso", lam=lam)
    expected = sweeps(problem, np.zeros(20), 4, updates="residual")

    def spy(penalty, Zt, M):
        formed.append(M is not None)
        return sweeper(penalty, Zt, M)

    monkeypatch.setattr(module, "by_coordinates", spy)
    np.testing.assert_allclose(sweeps(problem, np.zeros(20), 4), expected, atol=1e-12)
    assert formed == forms
