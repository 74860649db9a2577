"""`cross_validate`: what it returns, and what it does with awkward folds and grids."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import glmref

N = 40
DRAW = np.random.default_rng(0)
X = DRAW.normal(size=(N, 5)) * [1, 10, 0.1, 1, 1] + 2
SIGNAL = X[:, 0] - 2
Y = 2 * SIGNAL + DRAW.normal(size=N)
COUNTS = DRAW.poisson(np.exp(1 + SIGNAL / 2))
CLASSES = SIGNAL + DRAW.normal(size=N) > 0
FOLDS = np.arange(N) % 4
LAMS = [1, 0.3, 0.1, 0.01]


def validate(X=X, y=Y, link="identity", **config):
    return glmref.cross_validate(
        X, y, link, **{"intercept": True, "folds": FOLDS, "n_lams": 8, **config}
    )


def by_hand(X, y, lams, **config):
    """Each fold's mean squared error, from separate fits that never see its rows."""

    def error(F, lam):
        fit = glmref.fit(X[~F], y[~F], "identity", lam=lam, intercept=True, **config)
        return np.mean((y[F] - fit.predict(X[F])) ** 2)

    return np.array([[error(fold == FOLDS, lam) for lam in lams] for fold in range(4)])


def said(cv, words):
    return words in " ".join(repr(cv).split()) and any(words in note for note in cv.notes)


@pytest.mark.filterwarnings("error::glmref.AliasWarning")
@pytest.mark.parametrize(
    "config",
    [
        {"penalty": "lasso"},
        {"penalty": "lasso", "standardize": False},
        {"penalty": "lasso", "penalty_factor": [1, 0, np.inf, 2, 1]},
        {"penalty": "ridge"},
        {"penalty": "adaptive-lasso"},
        {"penalty": "fused-lasso"},
        {"penalty": glmref.GroupLasso([0, 0, 1, 1, 2])},
    ],
    ids=str,
)
def test_nothing_of_a_fold_reaches_the_fit_that_predicts_it(config):
    cv = validate(lams=[*LAMS, 0], **config)
    assert_allclose(cv.fold_deviances, by_hand(X, Y, [*LAMS, 0], **config), rtol=1e-6)


@pytest.mark.parametrize("penalty", ["lasso", "adaptive-lasso"])
@pytest.mark.parametrize(("y", "link"), [(Y, "identity"), (COUNTS, "log"), (CLASSES, "probit")])
def test_the_path_and_the_fits_are_those_of_path_and_fit(y, link, penalty):
    cv, config = validate(y=y, link=link, penalty=penalty), {"penalty": penalty, "intercept": True}
    assert_array_equal(cv.path.betas, glmref.path(X, y, link, n_lams=8, **config).betas)
    assert cv.lam_1se >= cv.lam_min == cv.lams[cv.mean_deviance.argmin()]
    for rule, lam, found in (("min", cv.lam_min, cv.fit), ("1se", cv.lam_1se, cv.fit_1se)):
        fit = glmref.fit(X, y, link, lam=lam, **config)
        assert_allclose(found.beta, fit.beta, rtol=1e-12)
        assert_allclose(cv.predict(rule=rule), fit.mu)
        assert_allclose(
            cv.predict(X[:3], scale="link", rule=rule), fit.predict(X[:3], scale="link")
        )


@pytest.mark.parametrize("config", [{}, {"max_iter": 1}, {"method": "active-set"}], ids=str)
def test_a_concave_penalty_returns_the_paths_own_point(config):
    draw = np.random.default_rng(3)
    wide = draw.normal(size=(N, 30)) + 2 * draw.normal(size=(N, 1))
    y = wide[:, :4] @ [1, -1, 1, -1] + draw.normal(size=N)
    cv = validate(wide, y, penalty=glmref.MCP(1.5), lam_ratio=0.05, **config)
    for fit, at in ((cv.fit, cv.index_min), (cv.fit_1se, cv.index_1se)):
        assert_allclose(fit.beta, cv.path.betas[at], rtol=1e-7)
        assert (fit.lam, fit.status) == (cv.lams[at], cv.path.statuses[at])


def test_random_folds_follow_the_seed_and_can_be_passed_back():
    first, again, other = (validate(folds=3, seed=seed) for seed in (1, 1, 2))
    assert_array_equal(first.folds, again.folds)
    assert (first.folds != other.folds).any()
    assert sorted(np.bincount(first.folds)) == [13, 13, 14]
    assert_array_equal(validate(folds=first.folds).fold_deviances, first.fold_deviances)


@pytest.mark.parametrize(
    "labels",
    [
        [*"dcba"] * 10,
        7.5 - FOLDS,
        FOLDS[:, None],
        pd.Series([*"dcba"] * 10, dtype="category"),
        [1, "1", 2.5, "b"] * 10,
    ],
)
def test_labels_may_be_of_any_kind(labels):
    cv = validate(folds=labels)
    assert_array_equal(cv.fold_deviances, validate().fold_deviances)
    assert cv.folds.tolist() == np.asarray(labels, dtype=object).ravel().tolist()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"folds": 41}, "folds is 41.*folds=40 leaves out one"),
        ({"folds": 31, "weights": FOLDS > 0}, "folds is 31.*folds=30"),
        ({"folds": 1}, "folds is 1, but must lie between 2"),
        ({"folds": -3}, "folds is -3"),
        *[({"folds": bad}, "must be a whole number") for bad in (2.5, True, None, "loo", {1, 2})],
        ({"folds": FOLDS[1:]}, "39 entries, but X has 40 rows"),
        ({"folds": np.zeros(N)}, "the same label"),
        ({"weights": FOLDS == 2}, "the same label"),
        ({"weights": np.arange(N) == 2}, "at least two rows"),
        ({"folds": np.where(np.arange(N) == 7, np.nan, FOLDS)}, r"folds\[7\] \(row 7\) is"),
        ({"folds": np.ones((N, 2))}, r"folds has shape \(40, 2\)"),
        ({"folds": [(0, 1)] * N}, "each entry must be one label"),
        ({"X": pd.DataFrame(X), "folds": pd.Series(FOLDS)[::-1]}, "index of folds differs"),
        ({"folds": 4, "seed": -1}, "seed is -1"),
        ({"lam": 0.1}, "lams= in place of lam="),
        ({"X": np.where(X[6, 1] == X, np.nan, X)}, r"^X\[6, 1\]"),
    ],
)
def test_bad_input(config, message):
    with pytest.raises(glmref.InputError, match=message):
        validate(**config)


@pytest.mark.parametrize("labelled", [False, True])
def test_rows_of_weight_zero_count_for_nothing(labelled):
    w = np.arange(N) % 5
    gone = w == 0
    arrays = {"X": X, "y": COUNTS, "offset": SIGNAL / 4} | ({"folds": FOLDS} if labelled else {})
    config = {"link": "log", "folds": 3, "penalty": "adaptive-lasso", "lams": [*LAMS, 0]}
    spoilt = {name: np.where(gone, np.nan, a.T).T for name, a in arrays.items()}
    cv = validate(**config | spoilt, weights=w)
    deleted = validate(**config | {name: a[~gone] for name, a in arrays.items()}, weights=w[~gone])
    for name in ("mean_deviance", "se", "lam_min", "lam_1se", "fit"):
        assert_allclose(getattr(cv, name), getattr(deleted, name), rtol=1e-9)
    assert_array_equal(cv.folds[~gone], deleted.folds)
    assert labelled or (cv.folds[gone] == -1).all()


def test_a_fold_of_weight_zero_is_no_fold():
    kept = FOLDS != 1
    assert_allclose(validate(weights=kept).se, validate(X[kept], Y[kept], folds=FOLDS[kept]).se)


def test_the_result_neither_keeps_nor_follows_the_callers_arrays():
    own = {"X": X, "y": Y, "weights": 1.0 + FOLDS, "offset": SIGNAL, "folds": FOLDS, "lams": LAMS}
    expected = validate(**own)
    own = {name: np.array(a) for name, a in own.items()}
    cv, alive = validate(**own), [weakref.ref(a) for a in own.values()]
    while own:
        own.popitem()[1].fill(9)
    gc.collect()
    assert not any(ref() is not None for ref in alive)
    assert_array_equal(cv.predict(), expected.predict())
    assert_array_equal(cv.folds, FOLDS)
    assert (repr(cv), cv.fit.df) == (repr(expected), expected.fit.df)
    assert cv.path.null_deviance == expected.path.null_deviance


def test_two_rare_cases_suffice_whatever_the_seed():
    y = np.arange(N) < 2
    for seed in range(8):
        cv = validate(y=y, link="logit", folds=2, seed=seed, lams=[1, 0.05])
        assert_allclose(cv.mean_deviance[0], -2 * (0.05 * np.log(0.05) + 0.95 * np.log(0.95)))


def test_a_held_out_fold_may_have_one_class():
    y = (FOLDS > 0) & (np.arange(N) < 20)  # 15 of the 30 rows outside fold 0
    assert_allclose(validate(y=y, link="logit", lams=[9]).fold_deviances[0], 2 * np.log(2))


@pytest.mark.parametrize("link", ["logit", "log"])
def test_a_training_set_with_one_class_is_an_error_that_names_the_fold(link):
    with pytest.raises(glmref.NoFiniteEstimate, match="fold 'c' held out: every remaining y is 0"):
        validate(y=np.isin(np.arange(N), [2, 6]), link=link, folds=[*"abcd"] * 10)


@pytest.mark.parametrize("penalty", ["lasso", "ridge", "adaptive-lasso"])
def test_a_column_that_is_constant_outside_a_fold_is_not_used_for_it(penalty):
    rare = np.column_stack([0.1 + (FOLDS == 0) * Y, X])
    config = {"penalty": penalty, "lams": [*LAMS, 0]}
    with_it, without = validate(rare, **config), validate(**config)
    assert_allclose(with_it.fold_deviances[0, -1], without.fold_deviances[0, -1])
    assert_allclose(with_it.fold_deviances[0], without.fold_deviances[0], rtol=1e-6)


def test_such_a_column_does_not_become_an_intercept():
    rare = np.column_stack([1.0 + (FOLDS == 0), X])
    cv = validate(rare, Y + 50, intercept=False, standardize=False, lams=[1e6])
    assert_allclose(cv.fold_deviances[0], np.mean((Y[FOLDS == 0] + 50) ** 2))


def test_a_lambda_that_gives_a_held_out_row_no_mean_is_never_chosen():
    x = np.append(-9.0, np.linspace(0, 4, N - 1))
    y = np.append(1, 2 + 5 * x[1:])
    cv = validate(x, y, family="gamma", lams=[1e3, 1e-3, 1e-4])
    assert_array_equal(np.isinf(cv.fold_deviances).nonzero(), [[0, 0], [1, 2]])
    assert_array_equal(cv.se[1:], np.inf)
    assert cv.lam_min == cv.lam_1se == 1e3
    assert said(cv, "At 2 of the lambdas, the largest being 0.001, a held-out row (as in fold 0)")


def test_an_overflowing_mean_is_infinite_and_is_named_if_nothing_else_is_left():
    x, weights = np.where(np.arange(N) == 5, 1e6, SIGNAL), np.arange(N) > 0
    assert np.isinf(validate(x, COUNTS, "log", lams=[50, 0.1]).mean_deviance).tolist() == [0, 1]
    with pytest.raises(glmref.GLMError, match=r"No lambda .* fold 1 held out, row 5 gets eta"):
        validate(x, COUNTS, "log", lams=[0.1, 0.01], weights=weights)


@pytest.mark.parametrize("penalty", ["scad", "mcp"])
def test_a_path_that_ends_early_in_one_fold(penalty):
    marked = np.arange(N) < 6
    x, y = np.column_stack([SIGNAL, marked]), np.where(marked, FOLDS != 2, CLASSES)
    cv = validate(x, y, "logit", penalty=penalty, lam_ratio=0.01)  # fold 2 alone stops separation
    lost = np.isinf(cv.fold_deviances)
    assert len(cv.lams) == 8
    assert lost.any(axis=1).tolist() == [False, False, True, False]
    first = lost[2].argmax()
    assert lost[2, first:].all()
    assert cv.index_min < first
    assert said(cv, "With fold 2 held out, there is no finite and unique estimate")
    with pytest.raises(glmref.NoFiniteEstimate, match="With fold 2 held out: No finite"):
        validate(x, y, "logit", penalty=penalty, lams=cv.lams[-1:])


@pytest.mark.parametrize("p", [5, 32, 60])
def test_lars_is_validated_at_the_knots_of_the_full_path(p):
    wide = np.column_stack([X, np.random.default_rng(1).normal(size=(N, p - 5))])
    cv = validate(wide, method="lars")
    assert_array_equal(
        cv.lams, glmref.path(wide, Y, "identity", method="lars", intercept=True).lams
    )
    assert_allclose(cv.fold_deviances[:, :5], by_hand(wide, Y, cv.lams[:5], penalty="lasso"))
    assert (cv.lams[-1], np.isinf(cv.mean_deviance[-1])) == (0, p >= 30)
    assert_allclose(cv.fit.beta, cv.path.betas[cv.index_min], atol=1e-9)


def test_lambda_zero_is_unusable_if_a_training_set_is_too_short():
    wide = np.random.default_rng(1).normal(size=(N, 32))
    cv = validate(wide, lams=[0, 0.5, 0])
    assert np.isinf(cv.mean_deviance).tolist() == [False, True, True]
    with pytest.raises(glmref.InputError, match="With fold 0 held out: X has more columns"):
        validate(wide, lams=[0])


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"lams": [1.5, 1]}, "end of the grid. A smaller lambda"),
        ({"X": SIGNAL, "lams": [1.5, 0]}, "end of the grid, where there is no penalty"),
        ({"lams": [0.01, 0.001]}, "start of the grid. A larger lambda"),
        ({"X": X[:, 1:], "lams": [50, 0.001]}, "at the null model"),
        ({"y": COUNTS, "link": "log", "max_iter": 1}, "max_iter stopped some fits"),
    ],
)
def test_a_doubtful_choice_is_pointed_out(config, words):
    assert said(validate(**config), words)


def test_a_sound_choice_has_no_notes():
    cv = validate()
    assert 0 < cv.index_min < 7
    assert cv.notes == ()
    assert repr(cv).splitlines()[0] == "Cross-validation: gaussian, identity link, Lasso(), 4 folds"
    with pytest.raises(glmref.InputError, match="Unknown rule"):
        cv.predict(rule="2se")


def test_aliased_columns_are_reported_once():
    with pytest.warns(glmref.AliasWarning) as caught:
        validate(X[:, [0, 0, 1]], penalty_factor=[0, 0, 1])
    assert [warning.filename for warning in caught] == [__file__]
