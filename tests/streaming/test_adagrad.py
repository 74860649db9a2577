"""The AdaGrad card: its boxed results, its guarantees and its traps."""

import json
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import glmref
from glmref.streaming.adagrad import AdaGrad

R = json.loads((Path(__file__).parents[1] / "reference/adagrad.json").read_text())
PAPER = {"method": "adagrad", "batch_size": 1, "shuffle": False, "standardize": False}
RIVALS = {"adagrad": {"method": "adagrad"}, "sgd": {"method": "sgd", "precondition": False}}


def indicators(seed, n):
    rng = np.random.default_rng(seed)
    X = 1.0 * (rng.random((n, 20)) < np.geomspace(0.5, 0.002, 20))
    return X, 1.0 * (rng.random(n) < expit(X @ (-1.0) ** np.arange(20)))


def test_the_step_is_a_prox_and_the_best_step_gives_root_two():
    b, old, slope, v = sp.symbols("b old slope v")
    tau, rho, N = sp.symbols("tau rho N", positive=True)
    bracket = slope * b + (b - old) ** 2 / (2 * tau)
    assert not sp.expand(bracket - (b - old + tau * slope) ** 2 / (2 * tau)).has(b)
    rearranged = (
        ((old - v) ** 2 - (b - v) ** 2) / (2 * tau)
        - slope * (b - old)
        - (b - old) ** 2 / (2 * tau)
        - slope * (old - v)
    )
    assert sp.expand(bracket.subs(b, v) - bracket - (b - v) ** 2 / (2 * tau) - rearranged) == 0
    for bound, best, least in [
        (rho**2 / (2 * tau) + tau * N**2 / 2, rho / N, rho * N),
        (rho**2 / (2 * tau) + tau, rho / sp.sqrt(2), sp.sqrt(2) * rho),
    ]:
        assert bound.diff(tau, 2).is_positive
        assert sp.expand(bound.diff(tau).subs(tau, best)) == 0
        assert sp.expand(bound.subs(tau, best) - least) == 0


@pytest.mark.parametrize("run", R["runs"])
def test_the_iterates_are_those_of_a_plain_loop(run):
    model = {name: R[name] for name in ("X", "y", "weights", "offset", "step")}
    if run["lam"]:
        model |= {"penalty": glmref.ElasticNet(run["alpha"]), "lam": run["lam"]}
    fit = glmref.fit(**model, **PAPER, link="log", epochs=3, start=np.zeros(4))
    assert_allclose(fit.trace.beta[1:], run["iterates"], atol=1e-12)


def regrets_and_bounds(X, y, lam, step, rivals):
    """Both sides of the boxed bound for a logistic lasso, against each rival and the last beta."""
    problem = glmref.problem(X, y, "logit", **({"penalty": "lasso", "lam": lam} if lam else {}))
    rule = AdaGrad(np.zeros(X.shape[1]), problem.penalty, step=step)
    betas = [rule.beta]
    for i in range(len(y)):
        rule.take(problem, slice(i, i + 1), 1.0, 1.0)
        betas.append(rule.beta)
    betas = np.array(betas)
    eta = (X * betas[:-1]).sum(axis=1)
    norms = np.linalg.norm((expit(eta) - y)[:, None] * X, axis=0)
    paid = np.sum(np.logaddexp(0, eta) - y * eta) + lam * np.abs(betas[1:]).sum()
    for v in np.array([*rivals, betas[-1]]):
        regret = paid - np.sum(np.logaddexp(0, X @ v) - y * (X @ v) + lam * np.abs(v).sum())
        yield regret, (np.abs(betas - v).max() ** 2 / (2 * step) + step) * norms.sum()


@given(st.integers(0, 10**6), st.sampled_from([0, 0.02, 0.3]), st.floats(-2, 1))
def test_the_regret_obeys_its_bound(seed, lam, power):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 3)) * (rng.random((100, 3)) < [1, 0.3, 0.05])
    y = 1.0 * (rng.random(100) < expit(X @ [2, -2, 2]))
    for regret, bound in regrets_and_bounds(X, y, lam, 10**power, [[2, -2, 2], [0, 0, 0]]):
        assert regret <= bound


def test_alternating_responses_use_up_most_of_the_bound():
    regret, bound = next(regrets_and_bounds(np.ones((400, 1)), np.arange(400) % 2, 0, 0.1, [[0]]))
    assert bound / 2 < regret <= bound


def test_on_dense_columns_it_ends_about_three_times_as_far_off_as_averaged_sgd():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(3):
        X = rng.normal(size=(10_000, 20))
        y = 1.0 * (rng.random(10_000) < expit(X.sum(axis=1) / 20**0.5))
        best = glmref.fit(X, y, "logit").beta
        ours, sgd = (glmref.fit_stream([(X, y)], "logit", **RIVALS[m]) for m in ("adagrad", "sgd"))
        ratios.append(np.linalg.norm(ours.beta - best) / np.linalg.norm(sgd.beta - best))
    assert 2 < np.mean(ratios) < 4.5


def test_most_zeros_of_a_lasso_come_out_small_but_not_zero():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 30))
    y = 1.0 * (rng.random(20_000) < expit(X[:, 0] - X[:, 1]))
    model = {"X": X, "y": y, "link": "logit", "penalty": "lasso", "lam": 0.01}
    noise = glmref.fit(**model, method="adagrad").beta[glmref.fit(**model).beta == 0]
    assert len(noise) == 28
    assert np.abs(noise).max() < 0.01
    assert np.sum(noise == 0) < 5


def test_rare_features_are_learnt_better_than_by_sgd():
    squares = {"adagrad": 0, "sgd": 0}
    for seed in range(1, 5):
        X, y = indicators(seed, 40_000)
        best = glmref.fit(X, y, "logit").beta
        for method in squares:
            beta = glmref.fit_stream([(X, y)], "logit", **RIVALS[method]).beta
            squares[method] += np.sum((beta - best)[-5:] ** 2)
    assert squares["adagrad"] < squares["sgd"] / 4


@pytest.mark.parametrize("link", ["logit", "log"])
@pytest.mark.parametrize("penalty", [{}, {"penalty": "lasso", "lam": 0.01}])
def test_the_default_lands_near_the_optimum(link, penalty):
    rng = np.random.default_rng(11)
    Z = rng.normal(size=(30_000, 10)) + rng.normal(size=(30_000, 1))
    eta = Z[:, 0] - Z[:, 1] / 2
    y = rng.poisson(np.exp(eta)) if link == "log" else 1.0 * (rng.random(30_000) < expit(eta))
    X = np.column_stack([np.ones(30_000), Z * np.geomspace(0.1, 10, 10)])
    fit, best = (glmref.fit(X, y, link, method=m, **penalty) for m in ("adagrad", None))
    assert np.sqrt(np.mean((X @ (fit.beta - best.beta)) ** 2)) < 0.025


@pytest.mark.parametrize(("link", "power"), [("identity", 1), ("inverse", -1)])
def test_the_default_follows_the_units_of_y(link, power):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(400, 2))
    y = rng.gamma(5, 1 + X[:, 0])
    model = {"link": link, "intercept": True, "method": "adagrad", "epochs": 3}
    small, large = (glmref.fit(X, y * unit, **model).beta for unit in (1, 1e6))
    assert_allclose(large, small * 1e6**power, rtol=1e-6)


@pytest.mark.parametrize(("penalty", "left"), [({}, 2), ({"penalty": "lasso", "lam": 0.1}, 0)])
def test_a_feature_not_yet_seen_answers_only_to_its_penalty(penalty, left):
    rows = [([[1, 0], [2, 0]], [1, 3])]
    fit = glmref.fit_stream(rows, "identity", method="adagrad", start=[0, 2], step=1, **penalty)
    assert fit.beta[1] == left


def test_a_resumed_stream_equals_an_uninterrupted_one():
    X, y = indicators(0, 2000)
    parts, model = [(X[:777], y[:777]), (X[777:], y[777:])], {"link": "logit", "method": "adagrad"}
    resumed = glmref.fit_stream(parts[1:], **model, resume=glmref.fit_stream(parts[:1], **model))
    assert_array_equal(resumed.beta, glmref.fit_stream(parts, **model).beta)


def test_a_step_that_blows_up_raises():
    with pytest.raises(glmref.NotConverged, match="smaller step"):
        glmref.fit(R["X"], R["y"], "log", method="adagrad", step=1000)


@pytest.mark.parametrize("penalty", ["scad", "fused-lasso", glmref.GroupLasso([0, 0, 1])])
def test_only_convex_separable_penalties_are_taken(penalty):
    with pytest.raises(glmref.InputError, match="adagrad"):
        glmref.fit(R["X"], R["y"], "log", method="adagrad", penalty=penalty, lam=0.1)


def test_the_safeguards_do_not_tip_the_balance_with_the_penalty_when_p_is_large():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(100, 1000))
    model = {"X": X, "y": 2 * X[:, 0] + rng.normal(size=100), "link": "identity"}
    fit, best = (glmref.fit(**model, penalty="lasso", lam=0.3, method=m) for m in ("adagrad", None))
    assert fit.objective < 1.002 * best.objective
