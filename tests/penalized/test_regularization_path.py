"""Warm starts and screening save work, and never change the answer."""

import json
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import glmref
from glmref.numerics.composite import kkt_residual
from glmref.numerics.driver import drive
from glmref.penalized import regularization_path as module
from glmref.penalized.active_set import active_set
from glmref.penalized.regularization_path import regularization_path, strong_set, warm_start

STORED = Path(__file__).parents[1] / "reference" / "regularization-path.json"
GLMNET = json.loads(STORED.read_text())["paths"]


def paper():
    X = 3 * np.eye(9)
    X[:3, 2] = 2, 2, 1
    return X, np.r_[30, 24, -87, np.zeros(6)]


def wide(seed, n=30, p=200):
    draw = np.random.default_rng(seed)
    X = draw.normal(size=(n, p)) + draw.normal(size=(n, 1))
    return X, X[:, :4] @ [1, -1, 1, -1] + draw.normal(size=n)


def stored_model(name):
    """The arguments that regularization-path.R gives glmnet."""
    source, family, *net = name.split()
    if source == "ships":
        data = glmref.datasets.ships()
        return {"X": data.X, "y": data.y, "link": "log", "offset": data.offset, "penalty": "lasso"}
    if source == "diabetes":
        data = glmref.datasets.diabetes()
        X, y, cut = data.X, data.y, 140
    else:
        i, j = np.ogrid[1:41, 1:301]
        X = np.sin(i * j * (i + j) / 7) + np.cos(i) / 2
        y, cut = X[:, :4] @ [2, -2, 1, -1] + np.cos(i[:, 0] ** 2), 0
    y, link = (y > cut, "logit") if family == "binomial" else (y, "identity")
    penalty = glmref.ElasticNet(0.5) if net else "lasso"
    return {"X": X, "y": y, "link": link, "intercept": True, "penalty": penalty}


def solve(problem, start):
    objective, residual = problem.objective, lambda step: kkt_residual(problem, step.beta)
    steps = active_set(problem, start)
    return drive(steps, start, lambda step: objective(step.beta), residual, 1e-10, 200)


@pytest.fixture
def batches(monkeypatch):
    """The working set and the lambdas of each batch that a path solves."""
    seen, solve_within = [], module.solve_within

    def watched(working, problem, known, batch, solver):
        seen.append((np.flatnonzero(working).tolist(), batch.tolist()))
        return solve_within(working, problem, known, batch, solver)

    monkeypatch.setattr(module, "solve_within", watched)
    return seen


@pytest.mark.parametrize("method", [None, "active-set"])  # the default may be LARS
@pytest.mark.parametrize("name", GLMNET)
def test_paths_and_single_fits_agree_with_glmnet(name, method):
    stored, model = GLMNET[name], stored_model(name)
    path = glmref.path(**model, method=method)
    betas = np.zeros((10, path.betas.shape[1]))
    betas[stored["row"], stored["column"]] = stored["coef"]
    assert path.lams[::11] == pytest.approx(stored["lams"], rel=1e-8)
    assert path.deviances[::11] == pytest.approx(stored["deviances"], rel=1e-6)
    assert path.betas[::11] == pytest.approx(betas, rel=1e-5, abs=1e-6)
    fit = glmref.fit(**model, lam=stored["lams"][7], method=method)
    assert fit.beta == pytest.approx(betas[7], rel=1e-5, abs=1e-6)


def test_the_line_through_two_solutions_and_the_slope_of_a_pull():
    X, y = sp.Matrix([[1, 2, 1], [0, 1, 4], [3, -1, 2]]), sp.Matrix(sp.symbols("y:3"))
    lam, last, earlier = sp.symbols("lambda last earlier")
    Z, M, signs = X[:, :2], X.T * X / 3, sp.Matrix([1, -1])
    unknowns = sp.Matrix(sp.symbols("beta:2"))
    beta = unknowns.subs(sp.solve(Z.T * (y - Z * unknowns) / 3 - lam * signs, list(unknowns)))
    one, two = beta.subs(lam, last), beta.subs(lam, earlier)
    assert sp.simplify(one + (last - lam) / (earlier - last) * (one - two) - beta).is_zero_matrix
    pull = X[:, 2].dot(y - Z * beta) / 3
    assert sp.diff(pull, lam) == (M[2, :2] * M[:2, :2].inv() * signs)[0]


def test_the_compressed_loss():
    X, y = sp.Matrix([[1, 2], [0, 1], [3, -1]]), sp.Matrix(sp.symbols("y:3"))
    beta, R = sp.Matrix(sp.symbols("beta:2")), (X.T * X / 3).cholesky().T
    v = R.T.solve(X.T * y / 3)
    short = (v - R * beta).dot(v - R * beta) / 2 + (y.dot(y) / 3 - v.dot(v)) / 2
    assert sp.expand((y - X * beta).dot(y - X * beta) / 6 - short) == 0


@pytest.mark.parametrize("penalty", ["lasso", glmref.ElasticNet(0.3), "mcp"])
def test_lam_max_is_where_the_first_column_enters(penalty):
    model = stored_model("ships poisson") | {"penalty": penalty}
    X, y, service = model["X"][:, 1:], model["y"], np.exp(model["offset"])
    pulls = (X / X.std(axis=0)).T @ (y - service * y.sum() / service.sum()) / len(y)
    top = np.abs(pulls).max() / getattr(penalty, "alpha", 1)
    path = glmref.path(**model, lams=[top * 1.0001, top * 0.9999])
    assert path.lam_max == pytest.approx(top)
    assert path.nonzero[0] == 0 < path.nonzero[1]


def test_the_strong_rule_keeps_what_could_reach_lambda_at_unit_speed():
    entry = np.array([6, 2.01, 1.99, 0])
    assert strong_set(entry, 6, np.array([4])).tolist() == [True, True, False, False]
    assert strong_set(entry, 6, np.array([5.9, 1])).tolist() == [True, True, True, False]
    assert strong_set(entry, 100, np.array([99])).tolist() == [True, False, False, False]


@pytest.mark.parametrize("method", [None, "coordinate-descent"])
def test_the_check_catches_a_column_that_the_strong_rule_discards(method, batches):
    path = glmref.path(*paper(), "identity", lams=[6, 4], standardize=False, method=method)
    assert batches == [([0, 1, 2], [6]), ([0, 1], [4]), ([0, 1, 2], [4])]
    assert path.betas[:, :3] == pytest.approx(np.array([[4, 2, 0], [8, 6, -3]]), rel=1e-6)


def test_a_batch_is_accepted_up_to_its_first_failure(batches):
    path = glmref.path(
        *paper(), "identity", lams=[5.1, 5, 4.5, 4], standardize=False, method="active-set"
    )
    assert batches[1:] == [([0, 1], [5, 4.5, 4]), ([0, 1, 2], [4])]
    assert path.betas[2:, :3] == pytest.approx(np.array([[5.5, 3.5, 0], [8, 6, -3]]))


def test_a_wide_path_reads_all_the_columns_only_now_and_then(batches):
    glmref.path(*wide(0, 50, 2000), "identity", method="active-set")
    assert len(batches) < 50
    assert max(len(columns) for columns, _ in batches) < 400


@given(st.integers(0, 10**6), st.sampled_from(["identity", "logit"]), st.floats(0.55, 0.95))
def test_every_point_meets_the_kkt_conditions_on_every_column(seed, link, factor):
    X, y = wide(seed)
    y = y if link == "identity" else 1.0 * (y > 0)
    problem = glmref.problem(X, y, link, penalty="lasso", lam=1)
    lams = np.abs(problem.gradient(np.zeros(200))).max() * factor ** np.arange(-1, 8)
    points = list(regularization_path(problem, np.zeros(200), lams, solve))
    assert [point.lam for point in points] == lams.tolist()
    for lam, beta, _, _ in points:
        mu = X @ beta if link == "identity" else 1 / (1 + np.exp(-X @ beta))
        pull = X.T @ (y - mu) / len(y)
        assert np.abs(pull).max() <= lam * (1 + 1e-8)
        assert pull[beta != 0] == pytest.approx(lam * np.sign(beta[beta != 0]))
    assert np.diff([point.loss for point in points]).max() <= 1e-14


@pytest.mark.parametrize(
    "penalty", [glmref.ElasticNet(0.5), glmref.GroupLasso(np.arange(200) // 4)]
)
def test_screening_by_entry_levels_changes_nothing(penalty, batches):
    problem = glmref.problem(*wide(1), "identity", penalty=penalty, lam=1)
    lams = 3 * 0.85 ** np.arange(20)
    screened, whole = (
        np.array(
            [p.beta for p in regularization_path(problem, np.zeros(200), lams, solve, screen=s)]
        )
        for s in (True, False)
    )
    assert len(batches) > 5
    assert screened == pytest.approx(whole, abs=1e-7)


@pytest.mark.parametrize("method", [None, "active-set"])
def test_repeated_lambdas_get_the_same_solution(method):
    path = glmref.path(*paper(), "identity", lams=[6, 6, 4, 4, 4], standardize=False, method=method)
    assert path.betas[:, 0] == pytest.approx([4, 4, 8, 8, 8])


@given(st.integers(0, 10**6), st.sampled_from([5, 60]), st.sampled_from([0, 1e-9, 1e-4, 1]))
def test_a_small_least_squares_path_is_optimal_however_alike_two_columns_are(seed, p, gap):
    draw = np.random.default_rng(seed)
    X, w = draw.normal(size=(30, p)), draw.uniform(0.5, 2, 30)
    X[:, 1] = X[:, 0] + gap * X[:, 1]
    y = X[:, 0] + draw.normal(size=30)
    path = glmref.path(X, y, "identity", weights=w, standardize=False, n_lams=15)
    pulls = (w * (y - path.betas @ X.T)) @ X / w.sum() / path.lams[:, None]
    assert np.abs(pulls).max() <= 1 + 1e-7
    assert pulls[path.betas != 0] == pytest.approx(np.sign(path.betas[path.betas != 0]), rel=1e-7)


@pytest.mark.parametrize("penalty", ["lasso", "ridge"])
def test_a_tall_fit_from_a_sample_start_balances_the_pulls_of_every_row(penalty):
    draw = np.random.default_rng(0)
    X = draw.normal(size=(25_000, 6))
    y = 1.0 * (X[:, :3].sum(axis=1) > draw.logistic(size=len(X)))
    fit = glmref.fit(X, y, "logit", penalty=penalty, lam=0.01, standardize=False)
    assert fit.trace.beta[0].any()
    pull = (y - 1 / (1 + np.exp(-X @ fit.beta))) @ X / len(y) / 0.01
    held = (
        fit.beta if penalty == "ridge" else np.where(fit.beta, np.sign(fit.beta), pull.clip(-1, 1))
    )
    assert pull == pytest.approx(held, abs=1e-7)


def test_on_a_straight_piece_the_solver_takes_no_step():
    data = glmref.datasets.diabetes()
    path = glmref.path(data.X, data.y, "identity", method="active-set")
    same = (np.diff(np.sign(path.betas), axis=0) == 0).all(axis=1)
    straight = same[1:] & same[:-1]
    assert straight.sum() > 60
    assert not path.iterations[2:][straight].any()


def test_on_a_curved_piece_the_warm_start_has_an_error_of_second_order():
    # The pull is (5 - exp(beta)) / 2, so the solution is log(5 - 2 lambda).
    problem = glmref.problem([1, 0], [5, 1], "log", penalty="lasso", lam=0.5)
    errors = []
    for spacing in (0.02, 0.01):
        known = [(lam, np.log([5 - 2 * lam])) for lam in (0.5 + 2 * spacing, 0.5 + spacing)]
        errors.append(warm_start(problem, known)[0] - np.log(4))
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.02)


@given(st.integers(0, 10**6))
def test_a_warm_start_is_no_worse_and_changes_no_sign(seed):
    problem = glmref.problem(*wide(seed, 10, 4), "identity", penalty="lasso", lam=0.5)
    before, beta = np.random.default_rng(seed).normal(size=(2, 4)) * [[1, 1, 1, 1], [1, 1, 1, 0]]
    start = warm_start(problem, [(0.7, before), (0.6, beta)])
    assert problem.objective(start) <= problem.objective(beta)
    assert ((start == 0) | (np.sign(start) == np.sign(beta))).all()
