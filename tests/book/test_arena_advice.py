"""Each claim of docs/arena/ that rests on the stored results. None of them rests on a time."""

import re

import pytest

from glmref.arena import stored
from glmref.book.layout import Book

FOLDER = Book().root / "docs/arena"
RESULTS = {name: record.comparison for name, record in stored.load(FOLDER / "results").items()}
GUIDE = (FOLDER / "choosing.md").read_text(encoding="utf-8")
STOCHASTIC = ("sgd", "implicit-sgd", "adagrad", "fobos", "rda", "truncated-gradient", "saga")


def beside(heading):
    """The problems in the table of leaders under a heading, which its advice is about."""
    return re.search(r"leaders: (.*) -->", GUIDE.split(f"\n## {heading}\n")[1])[1].split()


def apart(problem, first, second):
    pairs = RESULTS[problem].agreement()
    return pairs.distance[pairs.methods.index(first), pairs.methods.index(second)]


def arrivals(problem):
    return {entry.method for entry in RESULTS[problem] if entry.same_objective and entry.converged}


def test_only_the_default_solves_every_convex_problem_that_has_a_minimum():
    doubts = re.compile("not known to be convex|has no minimum")
    convex = [name for name, result in RESULTS.items() if not doubts.search(" ".join(result.notes))]
    assert set.intersection(*map(arrivals, convex)) == {"default"}


@pytest.mark.parametrize("problem", beside("No penalty"))
def test_curvature_wins_without_a_penalty(problem):
    result = RESULTS[problem]
    newton, irls = result["newton"], result["irls"]
    assert arrivals(problem) >= {"newton", "irls", "ista", "fista"}
    assert newton.iterations <= 10
    if re.match("binomial family, logit|poisson family, log |gamma family, inverse ", result.title):
        assert irls.iterations == newton.iterations
    else:
        assert irls.iterations > newton.iterations
    assert min(result["ista"].passes, result["fista"].passes) > 2 * newton.passes


@pytest.mark.parametrize("problem", beside("Collinear columns, or uneven units"))
def test_gradient_steps_crawl_when_conditioning_is_bad(problem):
    result = RESULTS[problem]
    slow = {e.method for e in result if e.passes > 1000 or not e.converged}
    assert result["default"].passes < 30
    assert slow >= {"ista", "fista"}
    assert ("coordinate-descent" in slow) == problem.startswith("longley")


def test_only_the_barrier_reaches_a_boundary():
    assert arrivals("relative-risk") == {"default", "barrier"}
    assert RESULTS["relative-risk"]["default"].status == "boundary"


def test_only_firth_or_a_penalty_survives_separation():
    result = RESULTS["separated"]
    assert {entry.status for entry in result if entry.same_objective} == {"no estimate"}
    assert result["firth"].converged
    assert RESULTS["wide-elastic-net"]["default"].converged  # wide, and so separated


@pytest.mark.parametrize("problem", beside("A convex penalty"))
def test_the_active_set_and_lars_read_less_than_first_order_methods(problem):
    result = RESULTS[problem]
    theirs = min(result[name].passes for name in ("ista", "fista", "admm", "saga"))
    assert result["active-set"].converged
    assert result["active-set"].passes < theirs / 2
    if result.title.startswith("gaussian"):
        assert result["lars"].converged
        assert result["lars"].passes < theirs


def test_methods_agree_on_mcp_and_the_default_loses_on_scad():
    assert all(entry.converged for entry in RESULTS["wide-mcp"])
    assert RESULTS["wide-mcp"].agreement().distance.max() < 1e-5
    result = RESULTS["wide-scad"]
    assert (result["scad"].status, result["default"].status) == ("converged", "local optimum")
    assert apart("wide-scad", "scad", "default") > 0.1


@pytest.mark.parametrize("problem", beside("Many rows"))
def test_in_memory_the_default_beats_every_online_method(problem):
    result = RESULTS[problem]
    online = [entry for entry in result if entry.method in (*STOCHASTIC, "renewable")]
    assert len(online) >= len(STOCHASTIC)
    assert not any(entry.converged for entry in online)
    assert result["default"].passes < min(e.passes for e in online if e.status == "completed")


def test_renewable_estimation_is_nearest_and_saga_next():
    result = RESULTS["tall-logistic"]
    nearest = sorted(["renewable", *STOCHASTIC], key=lambda name: result[name].gap)
    assert nearest[:2] == ["renewable", "saga"]
    assert (result["renewable"].iterations, result["saga"].iterations) == (1, 10)


def test_only_rda_keeps_a_stream_sparse():
    result = RESULTS["tall-lasso"]
    exact = result["default"].support
    assert abs(result["rda"].support - exact) <= 2
    assert all(result[name].support > 2 * exact for name in {*STOCHASTIC} - {"rda", "saga"})


def test_how_far_the_other_estimators_move():
    small, large = (apart(p, "firth", "default") for p in ("vasoconstriction", "doctor-visits"))
    assert small > 100 * large
    assert apart("wheeze", "gee", "default") < 0.001
    assert apart("doctor-visits", "negative-binomial", "default") > 0.01
    assert RESULTS["wide-lasso"]["debiased-lasso"].support == len(RESULTS["wide-lasso"].names)


@pytest.mark.parametrize(
    ("problem", "winner", "factor"),
    [
        ("inverse-gaussian", "newton", 5),
        ("mislabelled", "newton", 5),
        ("nile", "ista", 1),
        ("relative-risk", "barrier", 1),
    ],
)
def test_where_the_default_reads_more(problem, winner, factor):
    result = RESULTS[problem]
    assert arrivals(problem) >= {winner, "default"}
    assert factor * result[winner].passes < result["default"].passes


def test_one_proximal_step_solves_the_nile():
    assert RESULTS["nile"]["ista"].iterations == RESULTS["nile"]["fista"].iterations == 1
