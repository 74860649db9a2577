"""Single precision never understates a pull."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import glmref


@given(st.integers(0, 10_000))
def test_the_bounds_lie_just_above_the_exact_products(seed):
    draw = np.random.default_rng(seed)
    n, p = draw.integers(2, 200), draw.integers(1, 20)
    X = (draw.normal(size=(n, p)) + draw.choice([0, 1e3])) * 10.0 ** draw.integers(-60, 60, p)
    w = draw.lognormal(0, 2, n)
    u = draw.normal(size=(3, n)) * w * 10.0 ** draw.integers(-60, 60, (3, 1))
    problem = glmref.problem(X, np.ones(n), "identity", weights=w)
    excess = problem.rough.bounds(u, w) - np.abs(u @ X)
    most = np.outer(np.sqrt(u**2 @ (1 / w)), np.sqrt(w @ X**2))  # by Cauchy-Schwarz
    assert (excess >= 0).all()
    assert (excess <= 3e-5 * most).all()
