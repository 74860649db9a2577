import pytest

from glmref.arena import trial
from glmref.arena.simulation import bernoulli, simulate
from glmref.numerics import compiling


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(compiling, "_has_numba", lambda: False)
    monkeypatch.setattr(trial, "REPEATS", 1)


@pytest.fixture
def logistic():
    return simulate(0, (60, 4), [0.3, 1, -0.7], bernoulli, 0.3) | {"link": "logit"}
