"""ADMM takes the card's steps, converges for every rho, and chooses one without regard to units."""

import json
import tracemalloc
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import glmref
from glmref.penalized.admm import CHANGES, Curvature, admm

CVXPY = json.loads((Path(__file__).parents[1] / "reference" / "admm.json").read_text())
DIABETES = glmref.datasets.diabetes()
LASSO = {"X": DIABETES.X, "link": "identity", "penalty": "lasso", "method": "admm"}


def drawn(seed, n, p):
    draw = np.random.default_rng(seed)
    X = draw.normal(size=(n, p)) + draw.normal(size=(n, 1))
    return X, draw.poisson(1.5 + 1.2 * np.tanh(X[:, 0]))


def by_the_card(X, y, lam, rho, steps):
    """The boxed iteration for a least-squares lasso from zero, as (twin, beta, zeta)."""
    n, p = X.shape
    beta, zeta = np.zeros(p), np.clip(X.T @ y / n, -lam, lam)
    states = [(beta, beta, zeta)]
    for _ in range(steps):
        twin = np.linalg.solve(X.T @ X / n + rho * np.eye(p), X.T @ y / n + rho * beta - zeta)
        v = twin + zeta / rho
        beta = np.sign(v) * np.maximum(np.abs(v) - lam / rho, 0)
        zeta = zeta + rho * (twin - beta)
        states.append((twin, beta, zeta))
    return states


def test_the_augmented_lagrangian_gives_two_proxes_and_two_residuals():
    twin, beta, new, zeta, rho = sp.symbols("twin beta new zeta rho")
    coupling = zeta * (twin - beta) + rho * (twin - beta) ** 2 / 2
    square = rho * (twin - beta + zeta / rho) ** 2 / 2
    assert sp.simplify(square - coupling).free_symbols == {zeta, rho}
    updated = zeta + rho * (twin - new)
    assert sp.expand(-coupling.diff(beta).subs(beta, new) - updated) == 0
    assert sp.expand(coupling.diff(twin) - updated - rho * (new - beta)) == 0


def test_the_fall_in_distance_is_the_residuals_plus_three_signed_products():
    E, Z, primal, dual, rho = sp.symbols("E Z primal dual rho")
    fall = rho * (E - dual / rho) ** 2 + (Z - rho * primal) ** 2 / rho - rho * E**2 - Z**2 / rho
    products = Z * E + primal * dual - (Z + dual) * (E + primal)
    assert sp.expand(fall - rho * primal**2 - dual**2 / rho - 2 * products) == 0


def test_the_identity_for_wide_designs():
    Z, rho = sp.Matrix([[1, 2, sp.Symbol("z")], [0, 3, 1]]), sp.Symbol("rho")
    inverse = (sp.eye(3) - Z.T * (Z * Z.T + rho * sp.eye(2)).inv() * Z) / rho
    assert ((Z.T * Z + rho * sp.eye(3)) * inverse).applyfunc(sp.cancel) == sp.eye(3)


@pytest.mark.parametrize("p", [3, 20])
def test_the_factor_solves_with_unequal_springs(p):
    (X, y), rhos, beta = drawn(0, 8, p), np.linspace(0.1, 2, p), np.full(p, 0.05)
    curvature = Curvature(glmref.problem(X, y, "log"), beta, rhos)
    matrix = (X.T * np.exp(X @ beta)) @ X / 8 + np.diag(rhos)
    np.testing.assert_allclose(matrix @ curvature.solve(np.ones(p)), 1)
    assert len(curvature.R) == min(8, p)


@given(st.integers(0, 999), st.sampled_from([4, 25]), st.floats(0.01, 100))
def test_the_iterates_are_the_cards_and_their_distance_falls(seed, p, rho):
    X, y = drawn(seed, 12, p)
    model = {"X": X, "y": y, "link": "identity", "penalty": "lasso", "lam": 0.2}
    problem, best = glmref.problem(**model), glmref.fit(**model, standardize=False, tol=1e-12).beta
    force = -problem.gradient(best)

    def distance(_, beta, zeta):
        return rho * ((beta - best) ** 2).sum() + ((zeta - force) ** 2).sum() / rho

    states, sizes = by_the_card(X, y, 0.2, rho, 20), []
    for (old, new), (beta, extra) in zip(
        pairwise(states), admm(problem, np.zeros(p), rho=rho), strict=False
    ):
        np.testing.assert_allclose(beta, new[1], atol=1e-8)
        assert extra["primal"] == pytest.approx(np.linalg.norm(new[0] - new[1]), abs=1e-8)
        assert extra["dual"] == pytest.approx(rho * np.linalg.norm(new[1] - old[1]), abs=1e-8)
        sizes.append(rho * extra["primal"] ** 2 + extra["dual"] ** 2 / rho)
        assert distance(*old) - distance(*new) >= sizes[-1] - 1e-9
    assert min(sizes) <= distance(*states[0]) / 20 + 1e-20


@pytest.mark.parametrize("rho", [1, 4, 12])
def test_the_two_linear_rates(rho):
    problem = glmref.problem([[2], [-2]], [3, -3], "identity", penalty="lasso", lam=1)  # Lambda = 4
    errors = np.array([beta[0] - 1.25 for beta, _ in islice(admm(problem, np.ones(1), rho=rho), 6)])
    np.testing.assert_allclose(errors[1:] / errors[:-1], rho / (4 + rho), rtol=1e-6)
    held = list(islice(admm(problem.at(10), np.ones(1), rho=rho), 3, 9))
    gaps = np.array([extra["primal"] for _, extra in held])
    assert not any(beta.any() for beta, _ in held)
    np.testing.assert_allclose(gaps[1:] / gaps[:-1], 4 / (4 + rho), rtol=1e-6)


@pytest.mark.parametrize(("link", "power"), [("identity", 1), ("inverse", -1)])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_default_does_not_depend_on_the_units_of_y(link, power, unit):
    model = {**LASSO, "link": link, "max_iter": 25}
    plain, scaled = (glmref.fit(**model, y=k * DIABETES.y, lam=2 * k) for k in (1, unit))
    np.testing.assert_allclose(scaled.trace.beta, plain.trace.beta * unit**power, rtol=1e-7)


def test_adapting_mends_a_poor_first_rho():
    model = {**LASSO, "y": DIABETES.y, "lam": 0.01}
    adaptive = glmref.fit(**model)
    assert adaptive.optimality <= 1e-8
    fixed = glmref.fit(**model, rho=1, max_iter=3 * len(adaptive.trace))
    assert (fixed.status, fixed.extra["rho"]) == ("stopped", 1)


def test_rho_changes_only_finitely_often():
    steps = admm(glmref.problem(*drawn(0, 12, 3), "identity"), np.zeros(3))
    rhos = [extra["rho"] for _, extra in islice(steps, 1000)]
    assert 0 < np.count_nonzero(np.diff(rhos)) <= CHANGES


def test_an_optimum_is_a_fixed_point():
    X, y = drawn(1, 40, 5)
    model = {"X": X, "y": y, "link": "log", "penalty": "lasso", "lam": 0.2}
    best = glmref.fit(**model, standardize=False, tol=1e-13).beta
    for beta, _ in islice(admm(glmref.problem(**model), best), 12):
        np.testing.assert_allclose(beta, best, atol=1e-11)


def test_a_prox_with_no_valid_mean_does_not_end_the_run():
    X, y = drawn(3, 30, 40)
    model = {
        "X": X,
        "y": y + 0.1,
        "link": "inverse",
        "penalty": "lasso",
        "lam": 0.1,
        "intercept": True,
    }
    fit = glmref.fit(**model, method="admm", rho=0.5)
    assert any(np.array_equal(*pair) for pair in pairwise(fit.trace.beta[:20]))
    np.testing.assert_allclose(fit.beta, glmref.fit(**model).beta, atol=1e-6)


@pytest.mark.parametrize(("seed", "lam"), [(5, 0.3), (7, 0.3), (19, 0.15)])
def test_a_loss_step_that_jams_on_the_edge_recovers(seed, lam):
    model = {
        "link": "identity",
        "family": "poisson",
        "penalty": "lasso",
        "lam": lam,
        "intercept": True,
    }
    X, y = drawn(seed, 30, 40)
    fit = glmref.fit(X, y, **model, method="admm", max_iter=600)
    np.testing.assert_allclose(fit.beta, glmref.fit(X, y, **model).beta, atol=1e-6)


@pytest.mark.parametrize(("family", "start"), [("poisson", -30), ("gamma", 30)])
def test_it_survives_newton_steps_that_overflow(family, start):
    X, y = drawn(2, 40, 3)
    model = {"link": "log", "family": family, "penalty": "lasso", "lam": 0.1, "intercept": True}
    fit = glmref.fit(X, y + 1, **model, method="admm", start=[start, 0, 0, 0])
    np.testing.assert_allclose(fit.beta, glmref.fit(X, y + 1, **model).beta, atol=1e-6)


def test_the_intercept_keeps_up_with_columns_in_large_units():
    X, y = drawn(4, 60, 5)
    model = {"link": "log", "penalty": "fused-lasso", "lam": 500, "intercept": True}
    assert glmref.fit(1e4 * X, y, **model, method="admm", max_iter=300).optimality <= 1e-8


def test_a_wide_design_needs_no_square_matrix():
    X, y = drawn(0, 10, 3000)
    problem = glmref.problem(X, y, "log", penalty="lasso", lam=0.3)
    tracemalloc.start()
    list(islice(admm(problem, np.zeros(3000)), 3))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes


@pytest.mark.parametrize("rho", [0, -1, np.inf, np.nan, "1"])
def test_a_bad_rho_is_refused(rho):
    with pytest.raises(glmref.InputError, match="rho is"):
        glmref.fit(**LASSO, y=DIABETES.y, lam=2, rho=rho)


def test_a_fused_lasso_against_cvxpy():
    model = {"family": "gamma", "penalty": glmref.FusedLasso(sparsity=0), "lam": 0.01}
    fit = glmref.fit(np.eye(100), glmref.datasets.nile().y, "log", **model, method="admm")
    np.testing.assert_allclose(fit.beta, CVXPY["nile"], atol=1e-6)
    assert len(set(fit.beta)) == 2


def test_a_group_lasso_against_cvxpy():
    ships = glmref.datasets.ships()
    model = {"penalty": glmref.GroupLasso(list("ttttyyyp")), "lam": 0.6, "standardize": False}
    fit = glmref.fit(ships.X, ships.y, "log", offset=ships.offset, **model, method="admm")
    np.testing.assert_allclose(fit.beta, CVXPY["ships"], atol=1e-6)


@pytest.mark.parametrize(("n", "p"), [(12, 5), (5, 12)])
def test_a_stiffened_factor_solves_the_system_for_the_new_rho(n, p):
    X, y = drawn(0, n, p)
    rhos, force = np.linspace(1, 3, p), np.arange(p) - 2.0
    curvature = Curvature(glmref.problem(X, y, "identity"), np.zeros(p), rhos)
    for ratio in (2, 2, 1 / 2):
        curvature.stiffen(ratio)
    expected = np.linalg.solve(X.T @ X / n + np.diag(2 * rhos), force)
    np.testing.assert_allclose(curvature.solve(force), expected, rtol=1e-9)
