"""Small random problems, mild enough that any sound way of computing gives the same digits."""

from math import inf

import numpy as np

from glmref.assignments.model import Model
from glmref.assignments.part import Inputs, Random
from glmref.foundations.likelihood import Problem
from glmref.foundations.observed_hessian import observed_hessian
from glmref.numerics.arrays import Matrix, Vector
from glmref.numerics.penalty_base import BasePenalty
from glmref.numerics.penalty_term import Term

NONCANONICAL = (
    Model("gamma", "log"),
    Model("binomial", "probit"),
    Model("poisson", "sqrt"),
    Model("gaussian", "log"),
    Model("binomial", "cloglog"),
    Model("poisson", "inverse"),  # a link that falls
)
LEAST_SQUARES = Model("gaussian", "identity")
LOGISTIC = Model("binomial", "logit")
POISSON = Model("poisson", "log")


def in_turn(turn: int, models: tuple[Model, ...] = NONCANONICAL) -> Model:
    """The model whose turn it is."""
    return models[turn % len(models)]


def regression(
    random: Random, model: Model, names: str, n: int = 40, p: int = 3, *, weighted: bool = True
) -> Inputs:
    """Data from the model at beta, with an intercept: the inputs that `names` lists, in order."""
    centre = 0.4 if model.family == "binomial" else 3.0
    reach = centre * abs(model.dg(centre))  # eta may move by a good part of this
    X = np.column_stack([np.ones(n), random.uniform(-1, 1, (n, p - 1))])
    beta = random.uniform(-0.6, 0.6, p) * reach / (p - 1)
    beta[0] = model.g(centre) + beta[0] / 4
    eta, offset = X @ beta, random.uniform(-0.1, 0.1, n) * reach
    mu, w = model.m(eta), random.integers(1, 6 if weighted else 2, n)
    if model.family == "binomial":
        y = random.binomial(w, mu) / w
    else:
        y = (
            random.poisson(w * mu) / w
            if model.family == "poisson"
            else mu * random.gamma(8, 1 / 8, n)
        )
    drawn = {"X": X, "y": y, "w": w.astype(float), "offset": offset, "beta": beta, "eta": eta}
    return {
        name: (drawn | {"phi": random.uniform(1.5, 4), "model": model})[name]
        for name in names.split()
    }


def sparse(random: Random, n: int, p: int) -> tuple[Matrix, Vector]:
    """Correlated columns of unequal sizes, and a response that depends on a third of them."""
    X = (random.normal(size=(n, p)) + random.normal(0, 0.6, (n, 1))) * random.uniform(0.6, 1.5, p)
    truth = np.where(np.arange(p) % 3, 0, random.choice([-1.0, 1.0], p))
    return X, X @ truth + random.normal(size=n)


def penalized(problem: Problem, penalty: BasePenalty, lam: float) -> Problem:
    """The problem, with this penalty on every coefficient."""
    problem.penalty = Term(penalty, lam, np.ones(problem.X.shape[1]))
    return problem


def is_peaked(problem: Problem, beta: Vector) -> bool:
    """Whether every mean is valid, and -H is positive definite with room to spare."""
    if not problem.loss(beta) < inf:
        return False
    margin = -observed_hessian(problem, beta) - 0.3 * problem.information(beta)
    return bool(np.linalg.eigvalsh(margin)[0] > 0)
