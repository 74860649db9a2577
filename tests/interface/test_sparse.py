"""A sparse matrix gives the result of its dense form, up to a stated size."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import glmref
from glmref.interface import conversion

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 4)) * (rng.random((80, 4)) < 0.5)
Y = rng.poisson(np.exp(X @ [0.5, -0.5, 0, 0.2]))
FORMATS = ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"]


@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.coo_matrix])
@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("intercept", [False, True])
def test_every_format_gives_the_dense_result(kind, form, intercept):
    S = kind(X).asformat(form)
    fit, dense = (glmref.fit(A, Y, "log", intercept=intercept) for A in (S, S.toarray()))
    assert_array_equal(fit.beta, dense.beta)
    assert_array_equal(fit.se(), dense.se())
    assert_array_equal(fit.predict(S), dense.predict(S.toarray("C")))
    assert_array_equal(S.toarray(), X)


@pytest.mark.parametrize(
    "route",
    [
        lambda A: glmref.fit(A, Y, "log", penalty="lasso", lam=0.05).beta,
        lambda A: glmref.path(A, Y, "log", n_lams=4).predict(A),
        lambda A: glmref.cross_validate(A, Y, "log", n_lams=3, folds=3).mean_deviance,
        lambda A: glmref.observed_hessian(A, Y, np.ones(4), "log", family="poisson"),
        lambda A: glmref.fit(A > 0, Y, "log").beta,
        lambda A: glmref.fit(A[:, 0], A[:, [1]], "identity", offset=A[:, 2]).beta,
        lambda A: glmref.fit(A, Y, "log").predict(A[3]),
        lambda A: (
            glmref.fit_stream(
                [(A[:40], Y[:40]), (A[:0], Y[:0]), (A[40:], Y[40:])], "log", method="renewable"
            ).beta
        ),
    ],
)
def test_every_entry_point(route):
    assert_array_equal(route(sparse.csr_array(X)), route(X))


def test_repeated_entries_are_summed():
    S = sparse.coo_array(([1, 2, 4], ([0, 0, 1], [0, 0, 0])), shape=(2, 1))
    assert_array_equal(glmref.problem(S, [0, 0], "identity").X, [[3], [4]])


def test_bad_entries_are_named():
    with pytest.raises(glmref.InputError, match=r"X\[1, 0\] \(row 1, column 0\) is nan"):
        glmref.fit(sparse.csc_array([[1], [np.nan]]), [1, 2], "identity")
    with pytest.raises(glmref.InputError, match="complex128"):
        glmref.fit(sparse.csc_array([[1], [1j]]), [1, 2], "identity")


@pytest.mark.parametrize("shape", [(10_001, 10_000), (10**10, 10**10)])
def test_too_large_is_refused_before_any_allocation(shape):
    S, fit = sparse.coo_array(([1.0], ([0], [0])), shape=shape), glmref.fit(X, Y, "log")
    tracemalloc.start()
    try:
        for call in (lambda: glmref.fit(S, Y, "log"), lambda: fit.predict(S)):
            with pytest.raises(glmref.InputError, match=r"100,000,000 cells.*fit_stream"):
                call()
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_the_limit_itself_is_accepted(monkeypatch):
    monkeypatch.setattr(conversion, "SPARSE_CELLS", X.size)
    assert glmref.fit(sparse.csr_array(X), Y, "log").nobs == 80
    with pytest.raises(glmref.InputError, match="it has 324"):
        glmref.fit(sparse.csr_array((81, 4)), np.ones(81), "log")
