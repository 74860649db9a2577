"""Residuals, influence and their plots, against algebra, real deletions and R."""

import io
import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import matplotlib.pyplot as plt
import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import ndtr

import glmref
from glmref import GLMError, InputError

R = json.loads((Path(__file__).parents[1] / "reference" / "diagnostics.json").read_text())["fits"]
VASO = glmref.datasets.vasoconstriction()


def fit_case(case):
    data = getattr(glmref.datasets, case["dataset"])()
    config = {"family": case["family"], "weights": case.get("weights", data.weights)}
    return glmref.fit(data.X, data.y, case["link"], offset=data.offset, **config)


@pytest.fixture(autouse=True)
def _no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_the_boxed_identities():
    X, roots = sp.Matrix([[1, 0], [1, 1], [1, 3]]), sp.diag(*sp.symbols("a b c", positive=True))
    W, x, u = roots**2, X[0, :].T, sp.Symbol("u")
    I = X.T * W * X
    hat = roots * X * I.inv() * X.T * roots
    rest = sp.eye(3) - hat
    assert sp.cancel(hat.trace()) == 2
    assert sp.cancel((rest * rest.T)[0, 0] - (1 - hat[0, 0])) == 0
    dfbeta = (X[1:, :].T * W[1:, 1:] * X[1:, :]).inv() * x * u
    assert (dfbeta - I.inv() * x * u / rest[0, 0]).applyfunc(sp.cancel).is_zero_matrix
    cook = u**2 / W[0, 0] * hat[0, 0] / rest[0, 0] ** 2
    assert sp.cancel((dfbeta.T * I * dfbeta)[0] - cook) == 0


def test_the_paper_example():
    fit = glmref.fit([1, 1, 1], [0, 1, 7], "log", offset=np.log([1, 3, 4]))
    influence = fit.influence()
    assert_allclose(fit.residuals("pearson"), [-1, -2 / np.sqrt(3), 3 / 2])
    assert_allclose(influence.leverage, [1 / 8, 3 / 8, 1 / 2])
    assert_allclose(influence.dfbeta[:, 0], [-1 / 7, -2 / 5, 3 / 4])
    assert_allclose(influence.cooks_distance, [8 / 49, 32 / 25, 9 / 2])


@pytest.mark.parametrize("case", R, ids=lambda case: case["id"])
def test_residuals_and_influence_are_rs(case):
    fit = fit_case(case)
    for kind, expected in case["residuals"].items():
        assert_allclose(fit.residuals(kind), expected, atol=1e-7 * np.abs(expected).max())
    assert_array_equal(fit.residuals(), fit.residuals("deviance"))
    for name, expected in case["influence"].items():
        found = getattr(fit.influence(), name)
        assert_allclose(found, expected, atol=1e-7 * np.abs(expected).max())
    if "cdf" in case:
        chances = ndtr(fit.residuals("quantile"))
        assert_allclose(chances, chances.clip(case["cdf"]["before"], case["cdf"]["at"]), rtol=1e-6)


@given(st.integers(0, 10**6), st.sampled_from([1e-8, 1, 1e8]), st.sampled_from([0, 1e5]))
def test_dfbeta_is_the_exact_deletion_in_least_squares(seed, unit, origin):
    draw = np.random.default_rng(seed)
    x, y, w = (draw.normal(size=(7, 2)) + origin) * unit, draw.normal(size=7), draw.uniform(1, 3, 7)
    fit, without = (
        glmref.fit(x[k:], y[k:], "identity", weights=w[k:], intercept=True) for k in (0, 1)
    )
    influence = fit.influence()
    assert_allclose(influence.dfbeta[0] / fit.se(), (fit.beta - without.beta) / fit.se(), atol=1e-7)
    assert influence.leverage.sum() == pytest.approx(3)


def test_one_step_approaches_the_real_deletion_as_data_accumulate():
    errors = []
    for n in (40, 4000):
        x, y = np.resize([0, 1, 2, 3], n), np.resize([4, 1, 6, 9, 1, 3, 3, 7], n)
        fit, without = (glmref.fit(x[k:], y[k:], "log", intercept=True, tol=1e-13) for k in (0, 1))
        errors.append(abs(fit.influence().dfbeta[0, 1] / (fit.beta - without.beta)[1] - 1))
    assert errors[0] / errors[1] == pytest.approx(100, rel=0.2)


def test_standardized_residuals_have_unit_variance_whatever_the_leverage():
    draw, x = np.random.default_rng(0), np.array([0, 0.2, 0.4, 0.6, 2])
    fits = [glmref.fit(x, y, "log", intercept=True) for y in draw.poisson(50 + 0 * x, (300, 5))]
    assert np.var([fit.residuals("pearson")[-1] for fit in fits]) < 0.15
    variances = np.var([fit.influence().standardized_pearson for fit in fits], axis=0)
    assert_allclose(variances, 1, atol=3 * np.sqrt(2 / 300))


@pytest.mark.parametrize(
    ("family", "sample"),
    [
        ("binomial", lambda draw, mu, w: draw.binomial(w, mu) / w),
        ("poisson", lambda draw, mu, w: draw.poisson(w * mu) / w),
        (
            glmref.NegativeBinomial(0.3),
            lambda draw, mu, w: draw.poisson(draw.gamma(0.3 * w, mu / 0.3)) / w,
        ),
        ("gamma", lambda draw, mu, w: draw.gamma(w, mu / w)),
        ("inverse_gaussian", lambda draw, mu, w: draw.wald(mu, w)),
    ],
)
def test_quantile_residuals_are_normal_where_deviance_residuals_are_not(family, sample):
    draw = np.random.default_rng(0)
    x, w = draw.random(5000), draw.integers(1, 3, 5000)
    y = sample(draw, np.exp(-0.5 - x), w)
    fit = glmref.fit(x, y, "log", family=family, weights=w, intercept=True)
    randomizations = [fit.residuals("quantile", seed=seed) for seed in range(5)]
    assert np.median([stats.kstest(r, "norm").pvalue for r in randomizations]) > 0.05
    assert stats.kstest(fit.residuals() / np.sqrt(fit.dispersion), "norm").pvalue < 1e-6


def test_negative_binomial_quantile_residuals_lie_within_their_jumps():
    y = np.array([0, 1, 0, 7, 2, 30, 0, 4])
    fit = glmref.fit(np.ones(8), y, "log", method="negative-binomial")
    cdf = stats.nbinom(fit.theta, fit.theta / (fit.theta + fit.mu)).cdf
    chances = ndtr(fit.residuals("quantile"))
    assert ((cdf(y - 1) < chances) & (chances < cdf(y))).all()


def test_the_seed_decides_the_randomization():
    fit = glmref.fit(VASO.X, VASO.y, "logit")
    assert_array_equal(fit.residuals("quantile"), fit.residuals("quantile", seed=0))
    assert (fit.residuals("quantile") != fit.residuals("quantile", seed=1)).all()


def test_rows_of_weight_zero_and_aliased_columns_keep_their_places():
    plain = glmref.fit(VASO.X, VASO.y, "logit")
    X = np.vstack([[1, 0, 0], [np.nan] * 3, VASO.X])[:, [0, 1, 1, 2]]
    with pytest.warns(glmref.AliasWarning):
        fit = glmref.fit(X, [1, 0, *VASO.y], "logit", weights=[0, 0] + [1] * 39)
    mu = 1 / (1 + np.exp(-plain.beta[0]))
    first = {"deviance": [0, 0], "pearson": [0, 0], "quantile": [np.nan, np.nan]}
    first |= {"response": [1 - mu, np.nan], "working": [1 / mu, np.nan]}
    for kind, values in first.items():
        assert_allclose(fit.residuals(kind), [*values, *plain.residuals(kind)], rtol=1e-6)
    found, expected = fit.influence(), plain.influence()
    assert_allclose(found.cooks_distance, [0, 0, *expected.cooks_distance], rtol=1e-6)
    assert_allclose(found.dfbeta[:, [0, 1, 3]], [[0] * 3] * 2 + [*expected.dfbeta], atol=1e-7)
    assert np.isnan(found.dfbeta[:, 2]).all()
    assert {text.get_text() for text in fit.plot().axes[3].texts} >= {"5", "19"}


@pytest.mark.parametrize("origin", [0, 50, 1e6])
def test_a_row_with_a_column_of_its_own_has_leverage_one(origin):
    X = np.column_stack([np.ones(5), np.arange(5) + origin, np.eye(5)[2]])
    fit = glmref.fit(X, [1, 3, 9, 4, 8], "log")
    influence = vars(fit.influence())
    assert influence.pop("leverage")[2] == 1
    for values in influence.values():
        assert np.isnan(values[2]).all()
        assert np.isfinite(np.delete(values, 2, axis=0)).all()
    assert "row 2" in fit.plot().axes[3].get_xlabel()


def test_a_leverage_just_short_of_one_is_not_mistaken_for_it():
    x, y = np.array([1e6, 0, 1, 2, 3]), np.array([0, 1, 3, 2, 5])
    fit, without = (glmref.fit(x[k:], y[k:], "identity", intercept=True) for k in (0, 1))
    assert_allclose(fit.influence().dfbeta[0], fit.beta - without.beta, rtol=1e-6)


def test_rows_deep_in_the_tails():
    # The offsets put three rows at -40, 40 and -40, and the first two are on the wrong side.
    y, offset = [1, 0, 0, 0.5], [-40, 40, -40, 0]
    fit = glmref.fit(np.ones(4), y, "probit", offset=offset, weights=[1, 1, 1, 10])
    tail, density = mpmath.ncdf(-40), mpmath.npdf(40)
    assert_allclose(
        fit.residuals("pearson")[:3],
        np.array([tail**-0.5, -(tail**-0.5), -(tail**0.5)], float),
        rtol=1e-6,
    )
    assert_allclose(fit.residuals()[0], float(mpmath.sqrt(-2 * mpmath.log(tail))))
    assert_allclose(fit.residuals("working")[2], float(-tail / density))
    assert_allclose(fit.residuals("quantile")[:2], [40, -40], rtol=0.01)
    information = 10 * 2 / np.pi
    assert_allclose(fit.influence().cooks_distance[0], float(density / tail) ** 2 / information)
    fit.plot().savefig(io.BytesIO(), format="svg")
    far = glmref.fit([1, 1], [0, 3], "log", offset=[-800, 0])
    assert [far.residuals(kind)[0] for kind in ("pearson", "working")] == [0, -1]


def test_an_exact_fit_has_leverages_but_nothing_to_standardize_by():
    x = np.arange(5.0)
    fit = glmref.fit(x, 0.1 + 0.3 * x, "identity", intercept=True)
    assert_allclose(fit.influence().leverage, 1 / 5 + (x - 2) ** 2 / 10)
    assert np.isnan(fit.influence().cooks_distance).all()
    with pytest.raises(GLMError, match="every row exactly"):
        fit.plot()


def test_a_saturated_model_can_be_plotted():
    figure = glmref.fit([[1, 0], [1, 1]], [2, 8], "log").plot()
    assert "rows 0, 1" in figure.axes[3].get_xlabel()


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"max_iter": 1}, "max_iter"),
        ({"method": "firth"}, "not the maximum"),
        ({"method": "gee", "clusters": np.arange(39) // 3}, "not the maximum"),
        ({"link": "log", "family": "binomial"}, "edge"),
    ],
)
def test_influence_needs_an_interior_maximum_and_residuals_do_not(config, reason):
    fit = glmref.fit(VASO.X, VASO.y, **{"link": "logit"} | config)
    assert (fit.residuals() ** 2).sum() == pytest.approx(fit.deviance)
    for call in (fit.influence, fit.plot):
        with pytest.raises(GLMError, match=reason):
            call()


def test_bad_arguments_are_named():
    fit = glmref.fit([1, 1], [2, 3.5], "log", family="poisson")
    with pytest.raises(InputError, match="Did you mean 'pearson'"):
        fit.residuals("person")
    with pytest.raises(InputError, match=r"whole numbers, which 3\.5 is not"):
        fit.residuals("quantile")
    with pytest.raises(InputError, match="seed"):
        fit.residuals("quantile", seed=-1)
    with pytest.raises(InputError, match="none for the quasipoisson"):
        glmref.fit([1, 1], [2, 3], "log", family="quasipoisson").residuals("quantile")


def test_changing_a_result_does_not_change_the_fit():
    fit = glmref.fit([1, 1], [2, 4], "log")
    fit.residuals("response")[:] = 0
    assert_allclose(fit.residuals("response"), [-1, 1])


def test_the_plot_shows_the_diagnostics():
    fit = glmref.fit(VASO.X, VASO.y, "logit")
    influence, eta = fit.influence(), fit.predict(scale="link")
    quantile = fit.residuals("quantile") / np.sqrt(1 - influence.leverage)
    expected = [
        (eta, influence.standardized_pearson),
        (stats.norm.ppf((np.arange(39) + 0.5) / 39), np.sort(quantile)),
        (eta, np.sqrt(np.abs(quantile))),
        (influence.leverage, influence.standardized_pearson),
    ]
    for axes, points in zip(fit.plot().axes, expected, strict=True):
        (line,) = (line for line in axes.lines if line.get_marker() == "o")
        assert_allclose(line.get_data(), points, atol=1e-12)


def test_the_trend_lines_are_flat_for_a_correct_model_and_bend_for_a_wrong_one():
    draw = np.random.default_rng(0)
    x = draw.uniform(-3, 3, 60_000)

    def ranges(eta):
        fit = glmref.fit(x, draw.random(len(x)) < 1 / (1 + np.exp(-eta)), "logit", intercept=True)
        return [np.ptp(axes.lines[-1].get_ydata()) for axes in fit.plot().axes[::2]]

    assert max(ranges(x)) < 6 / np.sqrt(2000)  # each of the 30 means is of 2000 rows
    assert ranges(x + 0.2 * x**2)[0] > 0.5


def test_a_name_in_the_plot_is_not_read_as_mathematics():
    link = glmref.Link(np.log, lambda m: 1 / m, lambda m: -1 / m**2, np.exp, name=r"$\oops{$")
    figure = glmref.fit([1, 1, 1], [2, 3, 7], link, family="quasipoisson").plot()
    figure.savefig(io.BytesIO(), format="svg")
    assert link.name in figure.get_suptitle()


def test_many_rows_need_little_memory_and_few_points():
    draw = np.random.default_rng(0)
    X, y = draw.normal(size=(200_000, 5)), draw.poisson(2, 200_000)
    y[123_456] = 60
    fit = glmref.fit(X, y, "log", intercept=True)
    tracemalloc.start()
    fit.influence()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * X.nbytes
    for axes in fit.plot().axes:
        assert sum(len(line.get_xdata()) for line in axes.lines) < 10_000
        assert "123456" in [text.get_text() for text in axes.texts]


def test_matplotlib_is_needed_only_for_the_plot():
    code = (
        "import sys; sys.modules['matplotlib'] = None; import glmref\n"
        "fit = glmref.fit([1, 1], [2, 3], 'log'); fit.influence(); fit.plot()"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr.splitlines()[-1].endswith("Run: pip install matplotlib")


def test_rows_of_every_block_have_the_least_squares_influence():
    draw = np.random.default_rng(0)
    X, y = draw.normal(size=(4500, 10)), draw.normal(size=4500)
    found, pseudo = glmref.fit(X, y, "identity").influence(), np.linalg.pinv(X).T
    leverage, r = (X * pseudo).sum(axis=1), y - X @ (y @ pseudo)
    assert_allclose(found.leverage, leverage)
    assert_allclose(found.dfbeta, pseudo * (r / (1 - leverage))[:, None], atol=1e-14)
