"""Passes against counts derived by hand, and time against a clock that the test moves."""

from functools import cache
from itertools import repeat
from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import glmref
from glmref import compare
from glmref.arena import meter
from glmref.arena.counting import counted
from glmref.arena.simulation import bernoulli, normal, simulate
from glmref.interface.optimality import Judge
from glmref.numerics import compiling


def passes(data, method, **config):
    (entry,) = compare(**data, methods=[method], time_limit=None, **config)
    return entry.curve.passes.tolist()


@pytest.mark.parametrize("method", ["newton", "irls"])
def test_a_newton_step_is_a_hessian_a_score_and_a_trial(logistic, method):
    # The first step also evaluates the start. Were the monitor's work a gift, a step would cost 2.
    assert passes(logistic, method, max_iter=2) == [0, 4, 7]


def test_a_tall_problem_finds_the_score_along_with_each_trial():
    data = simulate(0, (21_000, 3), [0.3, 1, -0.7], bernoulli) | {"link": "logit"}
    assert np.diff(passes(data, "newton", max_iter=2))[1] == pytest.approx(3)


def test_the_default_recipe_gets_no_gift_from_its_monitor(logistic):
    assert passes(logistic, "default", start=np.zeros(4), max_iter=2) == [0, 4, 7]


def test_the_default_recipe_pays_for_its_own_start(logistic):
    # A weighted regression: X'WX and X'Wz, and then X beta to see that it is valid.
    assert passes(logistic, "default", max_iter=1) == [0 + 3, 3 + 3]


def test_ista_is_a_gradient_and_a_trial(logistic):
    assert passes(logistic, ("ista", {"step": 0.1, "growth": 1}), max_iter=3) == [0, 3, 5, 7]


def test_an_epoch_of_sgd_is_two_passes(logistic):
    method = "sgd", {"step": 0.1, "epochs": 5}
    assert passes(logistic, method, max_iter=3) == pytest.approx([0, 2, 4, 6])


def test_a_sweep_reads_each_column_to_find_its_pull_and_again_if_it_moves(monkeypatch):
    monkeypatch.setattr(compiling, "_has_numba", lambda: True)
    monkeypatch.setattr(compiling, "_compiled", hidden)
    data = simulate(1, (40, 5), [0, 1, 1, 1, 1], normal, 0.5) | {"link": "identity"}
    sweeps = [
        np.diff(passes(data, ("coordinate-descent", {"updates": updates}), **RIDGE))[1:]
        for updates in ("residual", "gram")
    ]
    # Each sweep begins with X beta. The intercept of centred columns moves only by rounding.
    assert ((sweeps[0] >= 1 + 1 + 4 / 5 - 1e-9) & (sweeps[0] <= 3 + 1e-9)).all()
    assert sweeps[1] == pytest.approx([2, 2])  # a gradient; the Gram matrix is not the data


RIDGE = {"penalty": "ridge", "lam": 0.1, "max_iter": 3}


def hidden(function):
    """Like compiled code, it sees plain arrays."""
    return lambda *args: function(*(np.asarray(a) if hasattr(a, "flags") else a for a in args))


def test_a_method_in_plain_numpy_is_counted(logistic):
    def by_hand(problem, beta):
        while True:
            beta = beta + problem.X.T @ (problem.y - expit(problem.X @ beta)) / len(problem.y)
            yield beta

    def out_of_sight(problem, beta):
        problem.X = np.asarray(problem.X)
        return by_hand(problem, beta)

    assert passes(logistic, by_hand, max_iter=2) == [0, 2, 4]
    assert isnan(passes(logistic, out_of_sight, max_iter=2)[-1])


READS = {
    "X @ b": 1,
    "u @ X": 1,
    "u.dot(X)": 1,
    "X.T.dot(u)": 1,
    "np.dot(u, X) @ b": 1,
    "u.dot(X).dot(b) + (u.dot(X) * b).sum()": 2,
    "(X.T * u) @ X @ b": 1,
    "X @ np.eye(len(b)) @ b": 2,
    "np.einsum('i,ij,ij->j', u, X, X)": 1,
    "np.linalg.qr(X)[1] @ b": 1,
    "X.copy().astype('f4').sum(axis=0)": 1,
    "X[np.arange(len(u))].take(np.arange(len(b)), axis=1) @ b": 1,
    "[b.dot(x) for x in X]": 1,
    "[b - 0.1 * x @ np.diag(b) for x in X]": 1,
    "[[X[i, j] for j in range(len(b))] for i in range(len(u))]": 1,
    "np.vstack([X, X]) @ b": 2,
    "np.zeros_like(X) + np.shape(X)[0]": 0,
}


@pytest.mark.parametrize("code", READS)
@given(n=st.integers(2, 4), p=st.integers(2, 4))
def test_counting_changes_no_value(code, n, p):
    rng, reads = np.random.default_rng(n), []
    names = {"np": np, "X": rng.normal(size=(n, p)), "b": rng.normal(size=p), "u": np.ones(n)}
    value = eval(code, names | {"X": counted(names["X"], reads.append)})
    assert sum(reads) == READS[code] * n * p
    assert np.allclose(np.asarray(value), eval(code, names))


def test_a_subset_of_columns_costs_its_share():
    reads = []
    counted(np.ones((6, 4)), reads.append)[:, [0]] @ np.ones(1)
    assert reads == [6]


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(meter, "clock", clock := Clock())
    return clock


def newton_taking(clock, seconds, once=0.0):
    owed = [once]

    def method(problem, beta):
        clock.now, owed[0] = clock.now + owed[0], 0
        while True:
            clock.now += seconds
            yield (beta := beta + np.linalg.solve(problem.information(beta), problem.score(beta)))

    return method


def test_a_repeat_that_ends_elsewhere_gives_no_time(logistic, clock):
    runs = [newton_taking(clock, 0.001)]

    def spent(problem, beta):  # only its first run does the work
        return runs.pop()(problem, beta) if runs else repeat(beta)

    (entry,) = compare(**logistic, methods=[spent])
    assert entry.converged
    assert entry.time == pytest.approx(0.001 * entry.iterations)


def test_monitoring_is_not_charged(logistic, clock, monkeypatch):
    residual = Judge.residual

    def slow(self, beta):
        clock.now += 100
        return residual(self, beta)

    monkeypatch.setattr(Judge, "residual", slow)
    result = compare(**logistic, methods=[newton_taking(clock, 1), None], time_limit=None)
    assert result["method"].curve.time.tolist() == result["method"].curve.iterations.tolist()
    assert result["default"].time == 0
    assert result.method.tolist() == ["default", "method"]
    assert result.rank.tolist() == [1, 2]


@pytest.mark.parametrize("limit", [None, 30])
def test_a_one_time_cost_is_not_charged_and_does_not_use_up_the_limit(logistic, clock, limit):
    (entry,) = compare(**logistic, methods=newton_taking(clock, 1, once=1000), time_limit=limit)
    assert (entry.status, entry.time) == ("converged", entry.iterations)


def test_compiling_is_charged_to_neither_of_two_equal_methods(logistic, clock, monkeypatch):
    @cache
    def compiled(function):
        clock.now += 1000

        def run(*args):
            clock.now += 1
            return function(*args)

        return run

    monkeypatch.setattr(compiling, "_has_numba", lambda: True)
    monkeypatch.setattr(compiling, "_compiled", compiled)
    result = compare(**logistic, methods=["coordinate-descent"] * 2, time_limit=500)
    assert result.converged.all()
    assert result.time.tolist() == result.iterations.tolist()


def test_the_limit_ends_a_run_and_its_count_is_extrapolated(logistic, clock):
    def crawl(problem, beta):
        while True:
            clock.now += 1
            yield (beta := beta - 0.01 * problem.gradient(beta))

    result = compare(**logistic, methods=crawl, time_limit=59.5)
    entry = result["crawl"]
    assert (entry.status, entry.iterations, entry.passes) == ("timed out", 60, 120)
    assert ">~120" in str(result)
    assert entry.gap > 0.01


def test_the_limit_interrupts_a_correction(clock, monkeypatch):
    def ticking():
        clock.now += 1
        return clock.now

    monkeypatch.setattr(meter, "clock", ticking)
    data = simulate(0, (30, 41), [0, 2], normal)
    (entry,) = compare(**data, link="identity", methods="debiased-lasso", lam=0.3, time_limit=30)
    assert (entry.status, entry.beta) == ("timed out", None)
    assert glmref.fit(**data, link="identity", method="debiased-lasso", lam=0.3).beta.any()
