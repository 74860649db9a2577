import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import binom

import glmref
from glmref.classical.firth import LOG_SLOPES, freeze

R = json.loads((Path(__file__).parents[1] / "reference" / "firth.json").read_text())
X = np.array(R["X"])
v = sp.Symbol("v", real=True)
MEANS = {
    "logit": 1 / (1 + sp.exp(-v)),
    "probit": (1 + sp.erf(v / sp.sqrt(2))) / 2,
    "cloglog": 1 - sp.exp(-sp.exp(v)),
    "cauchit": sp.atan(v) / sp.pi + sp.S.Half,
    "log": sp.exp(v),
}


def firth(X, y, link, **options):
    return glmref.fit(X, y, link, method="firth", **options)


def penalized(problem, beta):
    return (np.linalg.slogdet(problem.information(beta))[1] - problem.deviance(beta)) / 2


@pytest.mark.parametrize("link", MEANS)
def test_log_slopes_are_the_derivatives_of_the_link(link):
    exact, etas = sp.log(MEANS[link].diff(v)), np.array([-3.0, -0.4, 0.7, 2.5])
    value, zeta, zeta_dot = LOG_SLOPES[link](etas)
    assert_allclose(np.diff(value), np.diff(sp.lambdify(v, exact)(etas)))
    assert_allclose(zeta, sp.lambdify(v, exact.diff(v))(etas))
    assert_allclose(zeta_dot, sp.lambdify(v, exact.diff(v, 2))(etas), atol=1e-12)


def test_the_slope_of_q_cancels_from_the_bias():
    y, m, q = sp.Symbol("y"), sp.Function("m")(v), sp.Function("q")(v)
    h_dot = (q * (y - m)).diff(v, 2).subs(y, m)
    term = (q.diff(v) * m.diff(v) + h_dot / 2) / (q * m.diff(v))
    assert sp.simplify(term + m.diff(v, 2) / m.diff(v) / 2) == 0


@pytest.mark.parametrize("link", MEANS)
def test_the_adjusted_score_is_jeffreys_for_canonical_links_only(link):
    problem = glmref.problem(X, X[:, 1] > 0, link, weights=R["weights"], offset=R["offset"])
    beta = np.array([0.2, 0.5, -0.3])
    slope = [
        (penalized(problem, beta + d) - penalized(problem, beta - d)) / 2e-5
        for d in 1e-5 * np.eye(3)
    ]
    same = np.allclose(-freeze(problem, beta).gradient(beta), slope, rtol=0, atol=1e-6)
    assert same == (link in ("logit", "log"))


@pytest.mark.parametrize("name", R["fits"])
def test_against_brglm2(name):
    case = R["fits"][name]
    fit = firth(X, case["y"], case["link"], weights=R["weights"], offset=R["offset"])
    assert_allclose(fit.beta, case["beta"], rtol=1e-6, atol=1e-7)
    assert_allclose(fit.se(), case["se"], rtol=1e-6)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_the_bias_is_of_second_order(link):
    def bias(n):
        estimates = [firth([1], [[k, n - k]], link).beta[0] for k in range(n + 1)]
        return binom.pmf(np.arange(n + 1), n, float(MEANS[link].subs(v, -0.5))) @ estimates + 0.5

    assert np.log2(bias(40) / bias(80)) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("link", ["logit", "log"])
def test_steps_raise_the_penalized_likelihood(link):
    y = X[:, 1] > 0
    path = firth(X, y, link, start=[2, -1, 1], max_iter=24).trace.beta
    gains = np.diff([penalized(glmref.problem(X, y, link), beta) for beta in path])
    assert len(gains) > 4
    assert gains.min() > -1e-12


@pytest.mark.parametrize("link", MEANS)
@given(st.integers(0, 10_000), st.integers(1, 4), st.sampled_from([0, 1, 5, 60]), st.booleans())
def test_a_root_is_found_without_a_maximum(link, seed, p, spare, zeros):
    rng = np.random.default_rng(seed)
    X = rng.standard_cauchy((p + spare, p))
    X[:, 0] = 1
    fit = firth(X, (X @ rng.normal(size=p) > 0) & (not zeros), link)
    assert fit.status == "converged"
    assert np.isfinite(fit.se()).all()


def test_a_large_separated_sample():
    x = np.linspace(-1, 1, 20_000)
    fit = firth(x, x > 0, "logit", intercept=True)
    assert abs(fit.beta[0]) < 1e-5
    assert 1000 < fit.beta[1] < 1e5


def test_a_nearly_flat_adjusted_score_is_crossed():
    X = [[1, 1, 1, 1], [1, 0, 1, 1], [1, 0, 0, 0], [1, 1, 1, 0], [1, 0, 0, 1]]
    fit = firth(X, [0, 0, 1, 1, 0], "cauchit", weights=[1e4] * 5, offset=[0.3, -1, 0.2, 0, 0.1])
    assert fit.status == "converged"


def test_a_start_that_is_already_the_root():
    assert firth([1, 1], [0, 1], "logit", start=[0]).beta[0] == 0


def test_a_start_is_where_the_iteration_starts():
    X, y = [[1, 0], [1, 1], [1, 2], [1, 10]], [0, 0, 1, 1]
    usual, other = firth(X, y, "logit").beta, firth(X, y, "logit", start=[-1, 1]).beta
    problem = glmref.problem(X, y, "logit")
    assert other[1] > usual[1] + 1
    assert penalized(problem, usual) > penalized(problem, other)
    for peak in (usual, other):
        nearby = peak + 1e-3 * np.vstack([np.eye(2), -np.eye(2)])
        assert all(penalized(problem, beta) < penalized(problem, peak) for beta in nearby)
        assert np.allclose(firth(X, y, "logit", start=peak).trace.beta, peak, atol=1e-6)
    assert_allclose(firth(X, y, "logit", start=other, even_start=True).beta, usual, rtol=1e-6)


def test_the_summary_warns_of_other_roots_unless_the_model_is_saturated():
    def warns(x, **options):
        fit = firth(x, [0, 0, 1, 1], "logit", intercept=True, **options)
        return "need not be the only one" in str(fit.summary())

    assert warns([0, 1, 2, 10])
    assert warns([0, 0, 1, 1], offset=[0, 9, 0, 0])
    assert not warns([0, 0, 1, 1])


LOG_BINOMIAL = {"link": "log", "family": "binomial", "intercept": True}


def test_a_log_binomial_root_inside_the_range():
    fit = firth([0, 1, 2, 3], [0.1, 0.3, 0.4, 0.7], weights=[10] * 4, **LOG_BINOMIAL)
    assert_allclose(fit.beta, [-1.875609866093, 0.512838378853], rtol=1e-7)  # brglm2 0.9.2
    groups = firth([0, 1], [[0, 5], [99, 1]], **LOG_BINOMIAL)
    assert_allclose(groups.mu, [0.5 / 5.5, 99.5 / 100.5], rtol=1e-7)


@pytest.mark.parametrize(("x", "y"), [([0, 1, 2, 3], [0.2, 0.4, 0.8, 1]), ([0, 1], [1, 0.5])])
def test_a_log_binomial_model_with_no_root_fails_quickly(x, y):
    with pytest.raises(glmref.NotConverged, match="no root inside") as caught:
        firth(x, y, weights=[10] * len(x), **LOG_BINOMIAL)
    assert len(caught.value.trace) < 100
    assert "method=None" not in str(caught.value)


@pytest.mark.parametrize(
    ("y", "model", "advised"),
    [
        ([0, 0, 1, 1], {"link": "probit"}, True),
        ([0, 0, 1, 2], {"link": "log"}, True),
        ([0, 0, 0.5, 0.2], LOG_BINOMIAL, True),
        ([0, 0, 1, 1], LOG_BINOMIAL, False),
        ([0, 0, 1, 1], {"link": "logit", "family": "quasibinomial"}, False),
        ([0, 0, 1, 2], {"link": "inverse", "family": "poisson"}, False),
        ([0, 0, 1, 1], {"link": "logit", "method": "gee", "clusters": [1, 2, 1, 2]}, False),
    ],
)
def test_firth_is_advised_only_where_it_helps(y, model, advised):
    X = [[1, 0], [1, 0], [1, 1], [1, 1]]
    with pytest.raises(glmref.NoFiniteEstimate) as caught:
        glmref.fit(X, y, **model)
    assert ("firth" in str(caught.value)) == advised
    assert not advised or firth(X, y, **model).status == "converged"


def test_memory_stays_below_twice_the_design_however_many_passes():
    X = np.random.default_rng(0).normal(size=(10_000, 50))
    tracemalloc.start()
    fit = firth(X, X[:, 0] > 0, "logit", max_iter=30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.iterations == 30
    assert peak < 2 * X.nbytes


def test_other_families_are_refused():
    with pytest.raises(glmref.InputError, match="does not fit the gamma"):
        firth([1, 1], [1, 2], "log", family="gamma")


def test_separated_data_with_many_columns_need_few_passes():
    X = np.random.default_rng(0).normal(size=(3000, 30))
    y = X.sum(axis=1) > 0
    fit = firth(X, y, "logit")
    mu = expit(X @ fit.beta)
    leverage = (np.linalg.qr(X * np.sqrt(mu * (1 - mu))[:, None])[0] ** 2).sum(axis=1)
    assert np.abs((y - mu + leverage * (0.5 - mu)) @ X).max() < 1e-7
    assert fit.iterations < 55
