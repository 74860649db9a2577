"""The negative binomial card: its identities and guarantees, MASS's answers, and bad input."""

import json
from math import inf
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import nbinom, poisson

import glmref
from glmref import InputError, NegativeBinomial
from glmref.classical.negative_binomial import METHOD, profile, theta_se, theta_slope

R = json.loads((Path(__file__).parents[1] / "reference" / "negative-binomial.json").read_text())

Y, MU, THETA = sp.symbols("y mu theta", positive=True)
RHO = THETA / (THETA + MU)
LOG_F = sp.loggamma(Y + THETA) - sp.loggamma(THETA) - sp.loggamma(Y + 1)
LOG_F += THETA * sp.log(RHO) + Y * sp.log(MU / (THETA + MU))


def estimate(X, y, **config):
    return glmref.fit(X, y, "log", method="negative-binomial", intercept=True, **config)


def log_f(y, mu, theta):
    ways = mpmath.loggamma(y + theta) - mpmath.loggamma(theta) - mpmath.loggamma(y + 1)
    return ways - theta * mpmath.log1p(mu / theta) - (y * mpmath.log1p(theta / mu) if y else 0)


def test_the_density_is_a_gamma_mixture_of_poissons():
    v = sp.Symbol("v", positive=True)
    gamma = THETA**THETA * v ** (THETA - 1) * sp.exp(-THETA * v) / sp.gamma(THETA)
    joint = (MU * v) ** Y * sp.exp(-MU * v) / sp.gamma(Y + 1) * gamma
    for y, mu, theta in [(0, 2, 3), (4, sp.Rational(1, 3), 2)]:
        at = {Y: y, MU: mu, THETA: theta}
        assert sp.integrate(joint.subs(at), (v, 0, sp.oo)) == sp.exp(LOG_F.subs(at)).simplify()


def test_the_score_and_curvature_under_the_log_link():
    u = MU * LOG_F.diff(MU)
    assert sp.simplify(u - RHO * (Y - MU)) == 0
    assert sp.simplify(MU * u.diff(MU) + RHO * (1 - RHO) * (Y + THETA)) == 0
    assert sp.simplify(u.diff(THETA) - MU * (Y - MU) / (MU + THETA) ** 2) == 0


def test_the_score_for_theta_is_gain_less_cost():
    zeta = (Y - MU) / (MU + THETA)
    gain = sp.digamma(Y + THETA) - sp.digamma(THETA) - sp.log(sp.factor(1 + Y / THETA))
    cost = zeta - sp.log(sp.factor(1 + zeta))
    assert sp.simplify(sp.expand_log(LOG_F.diff(THETA) - gain + cost)) == 0
    assert sp.simplify(sp.expand_log(LOG_F.subs(MU, Y).diff(THETA) - gain)) == 0


@pytest.mark.parametrize("y", [0, 1, 4])
def test_the_slope_at_the_poisson_limit(y):
    kappa = sp.Symbol("kappa", positive=True)
    # For whole y, the ratio of gamma functions is a product. Terms free of kappa are left out.
    log_f = sum(sp.log(1 + j * kappa) for j in range(y)) - (y + 1 / kappa) * sp.log(1 + kappa * MU)
    slope = sp.series(log_f, kappa, 0, 2).coeff(kappa)
    assert sp.expand(slope - ((y - MU) ** 2 - y) / 2) == 0


@settings(max_examples=15)
@given(st.lists(st.integers(1, 200), min_size=4, max_size=4), st.floats(-3, 6), st.floats(0.1, 3))
def test_one_fit_bounds_the_profile_on_both_sides(counts, log_theta, step):
    problem = glmref.problem(np.vander(np.arange(5), 2), [*counts, 0], "log")
    thetas = [*np.exp(log_theta + step * np.array([-1, 0, 1])), inf]
    below, here, above, limit = (profile(problem, np.array([0, 3.0]), t) for t in thetas)
    assert below.loglik < below.saturated < here.saturated < limit.saturated
    assert above.loglik < limit.saturated - here.deviance / 2
    assert below.deviance < here.deviance < above.deviance < limit.deviance


def assert_matches(fit, case, names):
    for name in ["beta", "deviance", "null_deviance", "aic", *names]:
        assert_allclose(getattr(fit, name), case[name], rtol=1e-6, err_msg=name)
    assert_allclose(fit.se(), case["se"], rtol=1e-6)


@pytest.mark.parametrize("name", R["estimated"])
def test_estimates_match_glm_nb(name):
    case = R["estimated"][name]
    if name == "randhie":
        data = glmref.datasets.randhie()
        fit = estimate(data.X, data.y)
    else:
        data = case["data"]
        fit = estimate(data["x"], data["y"], weights=data["weights"], offset=data["offset"])
    assert_matches(fit, case, ["theta", "theta_se", "loglik"])


@pytest.mark.parametrize("link", R["fixed"])
def test_a_fixed_theta_matches_glm_with_any_link(link):
    data = R["estimated"]["weights"]["data"]
    config = {"family": NegativeBinomial(2), "weights": data["weights"], "intercept": True}
    assert_matches(glmref.fit(data["x"], data["y"], link, **config), R["fixed"][link], [])


@pytest.mark.parametrize("theta", [1e-8, 0.3, 11.5, 12.5, 1e6, 1e14])
@pytest.mark.parametrize(
    ("y", "mu"), [(0, 1e-9), (0, 1e9), (2, 1e-200), (3, 5), (3, 1e100), (1e12, 2), (1e12, 1.1e12)]
)
def test_terms_match_high_precision(theta, y, mu):
    problem = glmref.problem([1], [y], "log", family=NegativeBinomial(theta))
    terms = problem.terms(np.log([mu]))
    with mpmath.workdps(80):
        a, b, t = mpmath.mpf(y), mpmath.mpf(terms.mu[0]), mpmath.mpf(theta)
        loglik, saturated = log_f(a, b, t), log_f(a, a, t)
        gain = mpmath.digamma(a + t) - mpmath.digamma(t) - mpmath.log1p(a / t)
        score = mpmath.diff(lambda t: log_f(a, b, t), t)
        d, slope = 2 * (saturated - loglik), score / (2 * gain - score)
    assert_allclose(terms.d, float(d), rtol=1e-11)
    assert_allclose(problem.family.loglik(problem.y, problem.w, terms.d[0]), float(loglik), 1e-11)
    assert_allclose(theta_slope(problem, terms.mu, theta), float(slope), rtol=1e-11)


@pytest.mark.parametrize(
    ("y", "w", "near"),
    [
        ([0, 1e6], [1e6, 1], 6e-8),
        ([1, 1e12], [1, 1], 0.06),
        ([0, 2], [1 + 1e-6, 1], 7e5),
        ([1e12 - 3e6, 1e12 + 3e6], [1, 1], 1.25e11),
    ],
)
def test_extreme_thetas_match_high_precision(y, w, near):
    fit = estimate(np.ones(2), y, weights=w, tol=1e-12)
    with mpmath.workdps(80):
        mu = mpmath.fdot(w, y) / mpmath.fsum(w)

        def loglik(theta):
            return mpmath.fdot(w, [log_f(mpmath.mpf(count), mu, theta) for count in y])

        ends = (mpmath.mpf(near) / 3, mpmath.mpf(near) * 3)
        theta = mpmath.findroot(lambda t: t**3 * mpmath.diff(loglik, t), ends, solver="anderson")
        expected = [theta, (-mpmath.diff(loglik, theta, 2)) ** -0.5, loglik(theta)]
    assert_allclose([fit.theta, fit.theta_se, fit.loglik], np.array(expected, float), rtol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_huge_poisson_counts_converge(seed):
    x = np.linspace(-1, 1, 20)
    fit = estimate(x, np.random.default_rng(seed).poisson(1e14 * np.exp(x)))
    assert fit.theta > 1e13
    assert_allclose(fit.beta, [np.log(1e14), 1], rtol=1e-6)


@pytest.mark.parametrize("small", [[0, 0, 9], [0, 1, 11], [0, 0, 0, 12]])
@pytest.mark.parametrize("large", [[100, 100], [90, 100, 110], [85, 100, 115], [170, 200, 230]])
def test_the_highest_peak_wins_from_any_start(small, large):
    y, group = np.array(small + large), np.repeat([0, 1], [len(small), len(large)])
    mu, thetas = np.array([np.mean(small), np.mean(large)])[group], np.logspace(-2, 5, 2000)
    heights = nbinom.logpmf(y[:, None], thetas, thetas / (thetas + mu[:, None])).sum(axis=0)
    best = max(heights.max(), poisson.logpmf(y, mu).sum())
    for family in (None, NegativeBinomial(0.3), NegativeBinomial(inf)):
        assert best - 1e-9 < estimate(group, y, family=family).loglik < best + 1e-4


@pytest.mark.parametrize("y", [[1, 3, 5], [0, 2], [4, 4, 4], [7], [0, 1, 0, 0, 1]])
def test_no_overdispersion_gives_the_poisson_fit(y):
    fit = estimate(np.ones(len(y)), y)
    assert (fit.status, fit.theta, fit.family.theta) == ("converged", inf, inf)
    assert np.isnan(fit.theta_se)
    assert "Poisson" in fit.note
    assert_allclose(fit.mu, np.mean(y))
    assert_allclose(fit.se(), np.sum(y) ** -0.5)
    assert_allclose(fit.aic, 4 - 2 * poisson.logpmf(y, np.mean(y)).sum())


def test_the_residual_sees_a_wrong_theta_and_a_wrong_beta():
    problem, beta = glmref.problem(np.ones(4), [0, 0, 1, 3], "log"), np.zeros(1)

    def residual(beta, theta):
        return METHOD.residual(problem, beta, {"family": NegativeBinomial(theta), "theta": theta})

    gain, cost = 17 / 6 - np.log(8), np.log(2)
    assert residual(beta, 1) == pytest.approx((gain - cost) / (gain + cost))
    assert residual(beta, inf) == pytest.approx((6 - 4) / (6 + 4))
    assert residual(beta + 0.1, 1.26) > 0.05


def test_the_estimates_are_normal_and_uncorrelated():
    rng, x = np.random.default_rng(0), np.linspace(-1, 1, 400)
    mu = np.exp(2 + x)
    fits = [estimate(x, rng.negative_binomial(2, 2 / (2 + mu))) for _ in range(50)]
    z = np.array([[*(f.beta - [2, 1]) / f.se(), (f.theta - 2) / f.theta_se] for f in fits])
    # Each bound is three standard errors of a statistic of 50 standard normal draws.
    assert np.abs(z.mean(axis=0)).max() < 0.43
    assert np.abs(z.std(axis=0) - 1).max() < 0.3
    assert np.abs(np.corrcoef(z.T)[2, :2]).max() < 0.43


def test_poisson_data_give_an_infinite_theta_half_the_time():
    rng, rising = np.random.default_rng(0), []
    for y in rng.poisson(5, (400, 2000)):
        problem = glmref.problem(np.ones(2000), y, "log")
        rising.append(theta_slope(problem, np.full(2000, y.mean()), inf) == 0)
    assert abs(np.mean(rising) - 0.5) < 0.075


@settings(max_examples=10)
@given(st.lists(st.integers(1, 3), min_size=6, max_size=6))
def test_a_weight_repeats_its_row(w):
    x, y = np.arange(6), np.array([0, 9, 1, 30, 2, 14])
    fits = estimate(x, y, weights=w), estimate(x.repeat(w), y.repeat(w))
    for name in ("beta", "theta", "theta_se", "loglik"):
        assert_allclose(*(getattr(fit, name) for fit in fits), rtol=1e-6)


def test_theta_has_no_standard_error_where_the_likelihood_is_convex():
    problem = glmref.problem(np.ones(4), [0, 0, 1, 3], "log")
    assert np.isnan(theta_se(problem, np.ones(4), 100))


@pytest.mark.parametrize("y", [[0, 0, 0, 1, 9, 30], [0, 0, 0, 0, 0, 0]])
def test_separated_data_have_no_estimate(y):
    with pytest.raises(glmref.NoFiniteEstimate, match="intercept -> -inf"):
        estimate([0, 0, 0, 1, 1, 1], y)


def test_zeros_alone_say_nothing_about_theta():
    with pytest.raises(InputError, match="zero in every row"):
        glmref.fit([-1, 2], [0, 0], "log", method="negative-binomial")


@pytest.mark.parametrize("theta", [0, -1, np.nan, "2", None, [1, 2]])
def test_a_bad_theta_is_refused(theta):
    with pytest.raises(InputError, match="theta is"):
        NegativeBinomial(theta)


@pytest.mark.parametrize("name", ["negative_binomial", "Negative-Binomial", NegativeBinomial])
def test_the_bare_name_shows_both_calls(name):
    with pytest.raises(InputError, match=r'method="negative-binomial".*NegativeBinomial\(theta\)'):
        glmref.fit([1, 2], [1, 5], "log", family=name)


def test_other_links_families_and_negative_counts_are_refused():
    with pytest.raises(InputError, match=r"newton.*with a fixed family"):
        glmref.fit([1, 2], [1, 5], "sqrt", method="negative-binomial")
    with pytest.raises(InputError, match="does not fit the poisson family"):
        estimate([1, 2], [1, 5], family="poisson")
    with pytest.raises(InputError, match="at least 0"):
        estimate([1, 2], [1, -5])


@pytest.mark.parametrize("theta", [0.01, 3, 1e6, inf])
@pytest.mark.parametrize("start", [-8, 0, 12])
def test_a_profile_ends_at_the_group_means(theta, start):
    problem = glmref.problem(np.repeat(np.eye(2), 3, axis=0), [0, 0, 9, 170, 200, 230], "log")
    assert_allclose(profile(problem, np.full(2, start), theta).beta, np.log([3, 200]), rtol=1e-10)


def test_the_log_of_a_curvature_changes_no_faster_than_eta():
    eta, theta = sp.symbols("eta theta", positive=True)
    rho = theta / (theta + sp.exp(eta))
    assert sp.simplify(sp.log(rho * (1 - rho)).diff(eta) - (2 * rho - 1)) == 0
