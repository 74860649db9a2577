"""Changes to the data that must leave the estimate alone, up to the obvious map."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import glmref

MODELS = [
    ("binomial", "logit"),
    ("binomial", "probit"),
    ("binomial", "cloglog"),
    ("binomial", "log"),
    ("poisson", "log"),
    ("poisson", "identity"),
    ("poisson", "sqrt"),
    ("gamma", "inverse"),
    ("gamma", "log"),
    ("gamma", "identity"),
    ("gaussian", "identity"),
    ("gaussian", "log"),
    ("inverse_gaussian", "log"),
]
N = 30
seeds = st.integers(0, 2**32 - 1)


@st.composite
def problems(draw, models=MODELS):
    """Small whole numbers, which every dtype holds exactly; some optima are on the boundary."""
    family, link = draw(st.sampled_from(models))
    rng = np.random.default_rng(draw(seeds))
    X = np.column_stack([np.ones(N), rng.integers(0, 6, (N, 2))])
    w, mu = rng.integers(1, 5, N), 0.5 + X[:, 1] + X[:, 2] / 4
    y = rng.poisson(mu) + (family not in ("poisson", "gaussian"))
    if family == "binomial":
        w = 4 * w
        y = rng.binomial(4, mu / 8) / 4
    return {"X": X, "y": y * 1.0, "link": link, "family": family, "weights": w * 1.0}


def close(a, b):
    np.testing.assert_allclose(a, b, rtol=1e-6, atol=1e-7 * np.abs(b).max())


@given(problems(), st.integers(-290, 290), st.integers(-12, 12))
def test_the_units_of_the_columns(problem, first, second):
    units = np.array([1, 10.0**first, -(10.0**second)])
    fit, other = glmref.fit(**problem), glmref.fit(**problem | {"X": problem["X"] * units})
    assert other.status == fit.status
    close(other.beta * units, fit.beta)
    if fit.status == "converged":
        close(other.se() * abs(units), fit.se())


@given(problems(), st.integers(0, 12))
def test_the_origin_of_a_column(problem, digits):
    fit = glmref.fit(**problem)
    other = glmref.fit(**problem | {"X": problem["X"] + [0, 10**digits, 0]})
    assert other.status == fit.status
    close(other.beta[1:], fit.beta[1:])
    close(other.mu, fit.mu)


@given(problems([model for model in MODELS if model[0] != "binomial"]), st.integers(-40, 40))
def test_the_units_of_y(problem, digits):
    fit = glmref.fit(**problem)
    other = glmref.fit(**problem | {"y": problem["y"] * 10.0**digits})
    assert other.status == fit.status
    close(other.mu / 10.0**digits, fit.mu)


@given(problems(), st.integers(-100, 100))
def test_the_scale_of_the_weights(problem, digits):
    fit = glmref.fit(**problem)
    other = glmref.fit(**problem | {"weights": problem["weights"] * 10.0**digits})
    assert other.status == fit.status
    close(other.beta, fit.beta)


@given(problems(), st.permutations(range(N)))
def test_the_order_of_the_rows(problem, order):
    shuffled = {name: problem[name][order] for name in ("X", "y", "weights")}
    close(glmref.fit(**problem | shuffled).beta, glmref.fit(**problem).beta)


@given(problems(), st.integers(0, N), st.sampled_from([-1e300, -7.0, 1e6, np.nan]))
def test_rows_of_weight_zero(problem, at, junk):
    values = {"X": junk, "y": junk, "weights": 0}
    padded = {name: np.insert(problem[name], at, value, axis=0) for name, value in values.items()}
    fit, other = glmref.fit(**problem), glmref.fit(**problem | padded)
    assert str(other.summary()) == str(fit.summary())
    close(np.delete(other.mu, at), fit.mu)


@given(problems([model for model in MODELS if model[0] == "binomial"]))
def test_grouped_against_ungrouped_binomials(problem):
    X, y, w = problem["X"], problem["y"], problem["weights"].astype(int)
    wins = (y * w).astype(int)
    single = np.concatenate([np.arange(n) < k for n, k in zip(w, wins, strict=True)])
    fit = glmref.fit(**problem)
    for change in (
        {"X": X.repeat(w, axis=0), "y": single},
        {"y": np.column_stack([wins, w - wins])},
    ):
        other = glmref.fit(**problem | change | {"weights": None})
        close(other.beta, fit.beta)
        if fit.status == "converged":
            close(other.se("observed"), fit.se("observed"))


@given(
    problems(), st.sampled_from(["i1", "u1", "i8", "f2", "f4", ">f8", "O"]), st.sampled_from("CF")
)
def test_dtype_and_memory_order(problem, dtype, order):
    cast = {name: np.array(problem[name], dtype=dtype, order=order) for name in ("X", "weights")}
    cast["y"] = problem["y"].astype("f4").repeat(2)[::2]
    close(glmref.fit(**problem | cast).beta, glmref.fit(**problem).beta)


@pytest.mark.parametrize("link", ["logit", "probit", "cauchit", "log"])
@pytest.mark.parametrize("rare", [False, True])
def test_a_large_fit_equals_the_fit_to_its_distinct_rows(link, rare):
    """Many rows take another route, through a subsample, which a rare column can miss."""
    rng, n = np.random.default_rng(0), 40_000
    X = np.column_stack(
        [np.ones(n), rng.integers(0, 4, (n, 2)), np.arange(n) < (6 if rare else 9e3)]
    )
    y = rng.random(n) < 0.15 + X[:, 1] / 10
    y[:6] = [0, 1, 0, 0, 1, 0]
    rows, counts = np.unique(np.column_stack([X, y]), axis=0, return_counts=True)
    fit = glmref.fit(X, y, link, family="binomial")
    merged = glmref.fit(rows[:, :-1], rows[:, -1], link, family="binomial", weights=counts)
    close(fit.beta, merged.beta)
    close(fit.se(), merged.se())


@pytest.mark.parametrize("link", ["identity", "logit", "log"])
def test_a_fit_with_very_many_columns_solves_the_score_equations(link):
    """These start from the factor of the rank test, and judge early iterates by it."""
    rng = np.random.default_rng(0)
    X, w, offset = rng.normal(size=(1200, 100)), rng.uniform(0.2, 5, 1200), rng.normal(size=1200)
    mean = {"identity": lambda eta: eta, "logit": lambda eta: 1 / (1 + np.exp(-eta)), "log": np.exp}
    mu = mean[link](X[:, :4].sum(axis=1) / 3 + offset)
    y = rng.poisson(mu) if link == "log" else 1.0 * (rng.random(1200) < mu)
    fit = glmref.fit(X, y, link, weights=w, offset=offset)
    assert fit.recipe[0] == "quasi-newton"
    r = w * (y - mean[link](X @ fit.beta + offset))
    assert np.abs(r @ X).max() < 1e-9 * np.abs(r).sum()
