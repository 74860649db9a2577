"""The estimators keep scikit-learn's contract, and agree with its own models."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import glmref
from glmref import GLMClassifier, GLMRegressor, InputError

rng = np.random.default_rng(0)
N = 120
X = rng.normal(size=(N, 3)) * [1, 2, 0.5] + 1
ETA = X @ [0.5, -0.3, 0]
COUNTS, W = rng.poisson(np.exp(ETA)), rng.integers(0, 4, N)
LABELS = np.where(ETA + rng.logistic(size=N) > 0, "well", "ill")
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])
TIGHT = {"solver": "newton-cholesky", "tol": 1e-12}


@parametrize_with_checks([GLMRegressor(), GLMClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(
    ("settings", "peer", "y"),
    [
        ({}, linear_model.Ridge(alpha=0.1 * W.sum()), COUNTS),
        ({"penalty": "lasso"}, linear_model.Lasso(alpha=0.1, tol=1e-12), COUNTS),
        ({"family": "poisson"}, linear_model.PoissonRegressor(alpha=0.1, **TIGHT), COUNTS),
        ({"family": "gamma"}, linear_model.GammaRegressor(alpha=0.1, **TIGHT), COUNTS + 0.5),
        (
            {"family": glmref.Tweedie(1.5)},
            linear_model.TweedieRegressor(power=1.5, alpha=0.1, **TIGHT),
            COUNTS,
        ),
    ],
)
def test_the_regressor_against_scikit_learns(settings, peer, y, fit_intercept):
    peer.set_params(fit_intercept=fit_intercept).fit(X, y, W)
    ours = GLMRegressor(lam=0.1, standardize=False, fit_intercept=fit_intercept, **settings)
    ours.fit(X, y, W)
    assert_allclose([ours.intercept_, *ours.coef_], [peer.intercept_, *peer.coef_], atol=1e-6)
    assert_allclose(ours.predict(X), peer.predict(X), atol=1e-5)


def test_the_default_is_a_ridge_of_a_thousandth_on_standardized_columns():
    peer = make_pipeline(StandardScaler(), linear_model.LogisticRegression(C=1000 / N, **TIGHT))
    ours = pickle.loads(pickle.dumps(GLMClassifier().fit(X, LABELS)))
    peer.fit(X, LABELS)
    assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-7)
    assert_allclose(ours.decision_function(X), peer.decision_function(X), atol=1e-6)
    assert list(ours.predict(X)) == list(peer.predict(X))


def test_the_more_probable_label_is_predicted_with_an_asymmetric_link():
    model = GLMClassifier(link="cloglog").fit(X, LABELS)
    assert list(model.predict(X)) == list(model.classes_[model.predict_proba(X).argmax(axis=1)])


@pytest.mark.parametrize("settings", [{"penalty": None}, {"lam": 0}])
def test_separated_data_raise_without_a_penalty_and_leave_no_fit(settings):
    model = GLMClassifier().fit(X, ETA > 0)
    with pytest.raises(glmref.NoFiniteEstimate):
        model.set_params(**settings).fit(X, ETA > 0)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.filterwarnings("ignore::glmref.AliasWarning")
@pytest.mark.parametrize("weights", [None, W])
@pytest.mark.parametrize("settings", [{}, {"penalty": None}, {"standardize": False}], ids=str)
def test_a_constant_column_is_not_the_intercept(settings, weights):
    wider = FRAME.assign(k=5.0 if weights is None else np.where(weights, 5.0, 7.0))
    plain, model = (
        GLMRegressor(link="log", **settings).fit(rows, COUNTS, weights) for rows in (FRAME, wider)
    )
    assert_allclose(
        [model.intercept_, *model.coef_], [plain.intercept_, *plain.coef_, 0], atol=1e-7
    )
    assert model.fit_.names == ("intercept", "a", "b", "c", "k")
    assert_allclose(model.predict(wider.assign(k=9)), plain.predict(FRAME))
    assert_allclose(model.fit_.predict(wider.iloc[:, ::-1]), plain.fit_.mu)
    assert_allclose(model.fit_.mu, plain.fit_.mu)


def test_without_an_intercept_a_constant_column_keeps_its_own_coefficient():
    model = GLMRegressor(penalty=None, fit_intercept=False).fit(np.full((N, 1), 2), COUNTS)
    assert_allclose([model.intercept_, *model.coef_], [0, COUNTS.mean() / 2])


def test_a_grid_search_over_a_pipeline():
    lams = [1e-3, 0.1, 10]
    search = {"cv": 3, "scoring": "neg_log_loss", "error_score": "raise"}
    ours = make_pipeline(StandardScaler(), GLMClassifier())
    peer = make_pipeline(StandardScaler(), linear_model.LogisticRegression(**TIGHT))
    ours = GridSearchCV(ours, {"glmclassifier__lam": lams}, **search)
    peer = GridSearchCV(peer, {"logisticregression__C": 1 / (80 * np.array(lams))}, **search)
    scores = [model.fit(FRAME, LABELS).cv_results_["mean_test_score"] for model in (ours, peer)]
    assert_allclose(*scores, rtol=1e-6)


def test_more_classes_need_one_against_the_rest():
    y = COUNTS.clip(0, 2)
    with pytest.raises(InputError, match="OneVsRestClassifier"):
        GLMClassifier().fit(X, y)
    peer = linear_model.LogisticRegression(C=1000 / N, **TIGHT)
    models = map(OneVsRestClassifier, (GLMClassifier(standardize=False), peer))
    assert_allclose(*(model.fit(X, y).predict_proba(X) for model in models), atol=1e-7)


@pytest.mark.parametrize(
    "rows", [FRAME, FRAME.convert_dtypes(), pl.DataFrame(FRAME.to_dict("list"))]
)
def test_frames_keep_their_names(rows):
    model = GLMRegressor().fit(rows, COUNTS)
    assert (*model.feature_names_in_,) == model.fit_.names[1:] == ("a", "b", "c")
    assert_allclose(model.predict(rows), GLMRegressor().fit(sparse.csr_array(X), COUNTS).predict(X))
    with pytest.raises(ValueError, match="same order"):
        model.predict(rows[["c", "b", "a"]])


def test_methods_and_their_options():
    model = GLMRegressor(method="negative-binomial", penalty=None).fit(X, COUNTS**2)
    plain = glmref.fit(X, COUNTS**2, "log", method="negative-binomial", intercept=True)
    assert_allclose(model.fit_.se(), plain.se())
    sgd = GLMClassifier(method="sgd", method_options={"epochs": 2}, seed=3).fit(X, LABELS)
    settings = {"penalty": "ridge", "lam": 1e-3, "epochs": 2, "seed": 3, "intercept": True}
    plain = glmref.fit(X, LABELS == "well", "logit", method="sgd", **settings)
    assert_allclose(sgd.coef_[0], plain.beta[1:])
    with pytest.warns(ConvergenceWarning):
        GLMClassifier(max_iter=1).fit(X, LABELS)


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (GLMRegressor(), (FRAME, pd.Series(COUNTS)[::-1]), "index of y differs"),
        (GLMRegressor(), (FRAME.assign(b=np.nan), COUNTS), "column 'b'"),
        (GLMRegressor(), (FRAME.assign(b=LABELS), COUNTS), "column 'b'"),
        (GLMRegressor(), (FRAME.assign(b=pd.Categorical(W)), COUNTS), "'b' of X is categorical"),
        (GLMRegressor(penalty=None, lam=1), (X, COUNTS), "there is no penalty"),
        (GLMClassifier(family="poisson"), (X, LABELS), "probabilities"),
        (GLMClassifier(), (X, LABELS, LABELS == "ill"), "one class"),
    ],
)
def test_refusals(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.fit(*arguments)


WITHOUT_EXTRAS = """
import sys
sys.modules.update(sklearn=None, formulaic=None, pandas=None)
from glmref import *
for call in (GLMRegressor, GLMClassifier, lambda: fit_formula("y ~ x", {}, "log")):
    try:
        call()
    except ImportError as error:
        print(error)
"""


def test_without_the_extras_only_a_call_fails_and_it_names_the_extra():
    lines = subprocess.check_output([sys.executable, "-c", WITHOUT_EXTRAS], text=True).splitlines()
    extras = [line.split()[-1] for line in lines]
    assert extras == ['".[sklearn]"', '".[sklearn]"', '".[formula]"']


@pytest.mark.parametrize(("model", "y"), [(GLMRegressor(), ETA), (GLMClassifier(), LABELS)])
def test_a_score_never_pairs_other_labels_by_position(model, y):
    y, w = pd.Series(y), pd.Series(W)
    model.fit(FRAME, y)
    assert model.score(FRAME, y, w) == pytest.approx(model.score(FRAME[::-1], y[::-1], w[::-1]))
    with pytest.raises(InputError, match="index of y differs"):
        model.score(FRAME, y[::-1])
    with pytest.raises(InputError, match="index of sample_weight differs"):
        model.score(FRAME, y, w[::-1])


@pytest.mark.parametrize("series", [pd.Series, pl.Series])
@pytest.mark.parametrize(("model", "y"), [(GLMRegressor(), ETA), (GLMClassifier(), LABELS)])
def test_a_missing_response_is_named(model, y, series):
    values = [None if row == 4 else value for row, value in enumerate(y.tolist())]
    with pytest.raises(InputError, match=r"y\[4\] \(row 4, column 'outcome'\) is missing"):
        model.fit(FRAME, series(values).rename("outcome"))
