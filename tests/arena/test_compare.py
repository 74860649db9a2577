"""What `compare` reports, against `fit` and against formulas written out here."""

import pickle
from dataclasses import replace
from math import isnan

import matplotlib.pyplot as plt
import numpy as np
import pytest

import glmref
from glmref import compare
from glmref.arena.problems import PROBLEMS
from glmref.arena.simulation import counts, normal, simulate
from glmref.interface import catalogue

ARENA = {problem.id: problem for problem in PROBLEMS}


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


def descend(problem, beta):
    while True:
        yield (beta := beta - problem.gradient(beta))


def test_every_card_runs_or_is_listed_as_not_eligible(logistic):
    result = compare(**logistic, methods=["all", descend], epochs=2)
    assert {*result.method, *result.ineligible} == {*catalogue.methods(), "default", "descend"}
    assert result.ineligible["gee"] == "clusters="
    assert {"ols", "lars", "debiased-lasso"} <= set(result.ineligible)
    assert not {"refused", "failed"} & set(result.status)
    assert result["sgd"].iterations == 2
    assert (result.passes > 0).all()
    starts = [e.curve.gap[0] for e in result if e.curve and e.method != "default"]
    assert starts == pytest.approx([starts[0]] * len(starts))


def test_one_objective_scores_everyone_with_weights_and_an_offset():
    rng = np.random.default_rng(0)
    X, y = simulate(0, (50, 4), [1, 0.4, -0.3], counts).values()
    X[:, 1] *= 100
    w, offset = rng.integers(0, 3, 50), rng.normal(size=50) / 4
    config = {"weights": w, "offset": offset, "penalty": "lasso", "lam": 0.1}
    result = compare(X, y, "log", methods=["fista", ("sgd", {"epochs": 1}), None], **config)
    spread = np.sqrt(np.diag(np.cov(X.T, aweights=w, bias=True)))

    def objective(beta):
        mu = np.exp(X @ beta + offset)
        loss = np.average(y * np.log(np.maximum(y, 1) / mu) - y + mu, weights=w)
        return loss + 0.1 * np.abs(beta * spread)[1:].sum()

    best = objective(glmref.fit(X, y, "log", **config).beta)
    for entry in result:
        assert entry.objective == pytest.approx(objective(entry.beta), rel=1e-12)
        assert entry.gap == pytest.approx(objective(entry.beta) - best, abs=1e-12)
        assert entry.support == np.count_nonzero(entry.beta)
    assert np.array_equal(result["fista"].beta, glmref.fit(X, y, "log", method="fista", **config))


def test_a_method_that_did_not_converge_is_never_a_winner(logistic):
    def lazy(problem, beta):
        yield beta

    result = compare(**logistic, methods=[lazy, "ista"])
    assert result.method.tolist() == ["ista", "lazy"]
    assert result.converged.tolist() == [True, False]
    assert isnan(result["lazy"].rank)
    assert ">1 " in str(result)
    figure = result.plot("time")
    assert [t.get_text() for t in figure.legends[0].get_texts()] == ["ista", "lazy (completed)"]
    lines = figure.axes[0].lines
    assert [(x.get_linestyle(), x.get_fillstyle()) for x in lines] == [("-", "full"), (":", "none")]
    assert compare(**logistic, methods=lazy)["lazy"].gap == pytest.approx(result["lazy"].gap)


def test_failures_are_listed_with_their_reasons(logistic):
    def broken(problem, beta):
        yield beta
        raise KeyError("<b>oops</b>")

    def wild(problem, beta):
        yield beta * np.nan

    def meddler(problem, beta):
        problem.X[:, 1] = -problem.X[:, 1]
        return descend(problem, beta)

    def plain(problem, beta):
        return beta

    def short(problem, beta):
        yield beta[1:]

    def quitter(problem, beta):
        yield beta
        raise SystemExit(3)

    mine = [broken, wild, meddler, plain, short, quitter]
    methods = [*mine, "ols", "gee", ("sgd", {"epochs": -1}), "newton"]
    before = logistic["X"].copy()
    result = compare(**logistic, methods=methods)
    for name, status, reason in [
        ("broken", "failed", "KeyError: '<b>oops</b>'"),
        ("wild", "failed", "diverged"),
        ("meddler", "failed", "budget"),
        ("short", "failed", "an iterate of shape (3,)"),
        ("quitter", "failed", "SystemExit: 3"),
        ("plain", "refused", "must be a generator"),
        ("ols", "refused", "is for least squares"),
        ("gee", "refused", "needs clusters="),
        ("sgd", "refused", "epochs is -1"),
    ]:
        assert result[name].status == status
        assert reason in result[name].reason
        assert reason in " ".join(str(result).split())
    assert np.array_equal(logistic["X"], before)
    assert result["newton"].rank == 1
    assert "<b>" not in result._repr_html_()
    result.plot("passes").canvas.draw()
    result.plot_agreement("correlation").canvas.draw()


def test_a_method_that_overwrites_its_data_cannot_mislead_the_monitor(logistic):
    def overwriting(problem, beta):
        problem.y[:] = 1 - problem.y
        return descend(problem, beta)

    def honest(problem, beta):
        return descend(replace(problem, y=1 - problem.y), beta)

    result = compare(**logistic, methods=[overwriting, honest], max_iter=20)
    for column in ("gap", "optimality"):
        one, other = (getattr(entry.curve, column) for entry in result)
        assert one == pytest.approx(other)


def test_names_stay_text(logistic):
    names = ["<script>", r"$\bad{$", "_hidden"]
    result = compare(**logistic, methods=dict.fromkeys(names, "newton"))
    assert "&lt;script&gt;" in result._repr_html_()
    for figure in (result.plot("time"), result.plot_agreement()):
        figure.canvas.draw()
    assert {text.get_text() for text in result.plot("time").legends[0].get_texts()} == set(names)


def test_other_estimators_are_compared_but_not_ranked():
    data = simulate(0, (60, 3), [1, 0.5], lambda r, eta: r.poisson(np.exp(eta + r.normal(size=60))))
    clusters = np.arange(60) // 3
    others = {"firth": {}, "negative-binomial": {}, "gee": {"clusters": clusters}}
    result = compare(**data, link="log", methods=[*others, "irls"], clusters=clusters)
    for name, options in others.items():
        entry = result[name]
        assert entry.converged
        assert np.isnan([entry.rank, entry.gap, entry.objective]).all()
        assert np.array_equal(entry.beta, glmref.fit(**data, link="log", method=name, **options))
        assert f"{name}*" in str(result)
    assert result.agreement().methods == ("irls", *others)


def test_agreement_on_each_scale(logistic):
    X, w = logistic["X"] * [1, 10, 1, 0.1] + [0, 5, 0, 0], np.arange(60) % 3
    result = compare(
        X[:, 1:], logistic["y"], "logit", methods=["newton", "firth"], intercept=True, weights=w
    )
    a, b = (entry.beta for entry in result)
    mean, sd = np.average(X, 0, w), np.sqrt(np.diag(np.cov(X.T, aweights=w, bias=True)))
    standard = [np.append(mean @ v, (v * sd)[1:]) for v in (a, b)]
    for scale, (u, v) in {"coefficients": (a, b), "standardized": standard}.items():
        assert result.agreement(scale).distance[0, 1] == pytest.approx(np.linalg.norm(u - v))
        expected = np.corrcoef(u[1:], v[1:])
        assert result.agreement(scale).correlation == pytest.approx(expected, rel=1e-12)
    repeated = X.repeat(w, axis=0)
    pair = result.agreement("predictor")
    assert pair.distance[1, 0] == pytest.approx(np.sqrt(np.mean((repeated @ (a - b)) ** 2)))
    assert pair.correlation == pytest.approx(np.corrcoef(repeated @ a, repeated @ b), rel=1e-12)


def test_separated_data_have_no_gaps_and_no_winner():
    data = ARENA["separated"].arguments()
    result = compare(**data, methods=["newton", "default", "firth"])
    assert result.status.tolist() == ["converged", "no estimate", "no estimate"]
    assert np.isnan(result.rank).all()
    with pytest.raises(glmref.GLMError, match="No method has a course"):
        result.plot()
    watched = compare(**data, methods="newton", max_iter=5)
    assert isnan(watched["newton"].gap)
    assert watched.plot().axes[0].get_ylabel() == "optimality residual"


def test_a_separated_null_model_fails_everyone():
    X = np.column_stack([np.ones(6), np.arange(6), [1, 0, 1, 1, 0, 0]])
    config = {"penalty": "lasso", "lam": 0.1, "penalty_factor": [0, 1]}
    result = compare(X, np.arange(6) > 2, "logit", methods=["ista", None], **config)
    assert result.status.tolist() == ["no estimate"] * 2


def test_a_worse_local_optimum_is_not_ranked():
    # One standardized column of curvature 1, with MCP(gamma) flat beyond gamma lam = 1.5.
    x = np.array([-1.0, 1.0])
    X, y = np.column_stack([x, x]), 4 * x

    def at(*values):
        def method(problem, beta):
            yield np.array(values)

        return method

    methods = {"one": at(4.0, 0.0), "both": at(2.0, 2.0)}
    result = compare(X, y, "identity", methods=methods, penalty=glmref.MCP(3), lam=0.5)
    assert result.status.tolist() == ["converged", "local optimum"]
    assert result["both"].gap == pytest.approx(3 * 0.5**2 / 2)  # it pays the flat penalty twice
    assert "not proved global" in " ".join(str(result).split())


def test_a_boundary_optimum():
    result = compare(**ARENA["relative-risk"].arguments(), methods=["newton", "barrier"])
    assert result.status.tolist() == ["boundary", "failed"]
    assert result["barrier"].gap < 1e-9 < result["newton"].gap < 1


def test_wide_data():
    data = simulate(0, (25, 31), [0, 2, -2], normal) | {"link": "identity"}
    methods = ["lars", "active-set", ("debiased-lasso", {"columns": [1]})]
    result = compare(**data, methods=methods, penalty="lasso", lam=0.3)
    assert result.converged.all()
    assert result.agreement().distance[0, 1] < 1e-8
    assert np.flatnonzero(np.isfinite(result["debiased-lasso"].beta)).tolist() == [1]
    assert compare(**data, methods="debiased-lasso", columns=[1]).converged.all()
    with pytest.raises(glmref.InputError, match="more columns"):
        compare(**data)


def test_aliased_columns_warn_once(logistic):
    logistic["X"] = np.column_stack([logistic["X"], 2 * logistic["X"][:, 1]])
    with pytest.warns(glmref.AliasWarning, match="x4") as caught:
        result = compare(**logistic, methods=["newton", "fista", None])
    assert [warning.filename for warning in caught] == [__file__]
    assert result.support.tolist() == [4] * 3
    assert result.gap.max() < 1e-12


@pytest.mark.parametrize(
    "config", [{"penalty": "lasso", "lam": 0}, {"penalty": "lasso", "lam": 9}, {"tol": 0.01}]
)
def test_the_ends_of_the_settings(logistic, config):
    result = compare(**logistic, methods=["ista", None], **config)
    assert result.converged.all()
    assert np.isfinite([result.rank, result.time, result.passes]).all()
    result.plot("passes").canvas.draw()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"X": np.full((60, 2), np.nan)}, r"X\["),
        ({"y": np.full(60, 2)}, "between 0 and 1"),
        ({"methods": ["newtn"]}, "Did you mean 'newton'"),
        ({"methods": []}, "methods is empty"),
        ({"methods": 3}, "methods is 3"),
        ({"method": "newton"}, "Did you mean 'methods'"),
        ({"methods": ["newton"], "epochs": 3}, "epochs= is not an option"),
        ({"methods": [("sgd", {"epoch": 3})]}, "Did you mean 'epochs'"),
        ({"methods": [("sgd", {"lam": 3})]}, "the same for every method"),
        ({"penalty": "lasso"}, "needs its strength"),
        ({"lam": 1}, "there is no penalty"),
        ({"start": [0, 0]}, "start"),
        ({"time_limit": 0}, "time_limit"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_input_raises_once(logistic, config, message):
    with pytest.raises(glmref.InputError, match=message):
        compare(**logistic | config)


def test_a_method_may_be_listed_twice_and_the_result_pickles(logistic):
    methods = ["quasi-newton", ("quasi-newton", {"memory": 0}), catalogue.methods()["renewable"]]
    result = pickle.loads(pickle.dumps(compare(**logistic, methods=methods)))
    assert set(result.columns["method"]) == {"quasi-newton", "quasi-newton (2)", "renewable"}
    assert result["quasi-newton"].iterations < result["quasi-newton (2)"].iterations
    with pytest.raises(glmref.InputError, match="Did you mean 'renewable'"):
        result["renewble"]
