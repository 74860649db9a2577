"""Soft-thresholding, and coordinate descent for the elastic net."""

from collections.abc import Iterator
from itertools import islice
from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import LEAST_SQUARES, penalized, sparse
from glmref.assignments.part import Inputs, Part, Random, altered, instead, misread
from glmref.foundations import penalties
from glmref.numerics.arrays import Matrix, Vector
from glmref.penalized import coordinate_descent as card
from glmref.penalized.elastic_net import ElasticNet


def soft_threshold(v: Vector, level: float) -> Vector:
    return penalties.soft_threshold(v, level)


def coordinate_descent(
    X: Matrix, y: Vector, lam: float, alpha: float, beta: Vector, steps: int
) -> Iterator[Vector]:
    problem = penalized(LEAST_SQUARES.problem(X, y), ElasticNet(alpha), lam)
    return islice(card.coordinate_descent(problem, beta, updates="residual", revisits=0), steps)


def draw_vector(random: Random, turn: int) -> Inputs:
    return {"v": np.append(random.normal(0, 1.5, 11), 0), "level": random.uniform(0.5, 1.5)}


def draw_problem(random: Random, turn: int) -> Inputs:
    X, y = sparse(random, 20, 6)
    lam, alpha = random.uniform(0.2, 0.5), random.uniform(0.6, 0.9)
    return {"X": X, "y": y, "lam": lam, "alpha": alpha, "beta": random.normal(size=6), "steps": 4}


def _sweeps(a: Case, wrong: str) -> Iterator[Vector]:
    """Sweeps with one wrong ingredient."""
    beta, sizes = a.beta.copy(), np.mean(a.X**2, axis=0)
    while True:
        old = beta.copy()
        for j, size in enumerate(sizes):
            pull = a.X[:, j] @ (a.y - a.X @ (old if wrong == "stale" else beta)) / len(a.y)
            v = pull + (0 if wrong == "full" else size * beta[j])
            divisor = (1 if wrong == "unit" else size) + a.lam * (1 - a.alpha)
            beta[j] = soft_threshold(v, a.lam * a.alpha) / divisor
            if wrong == "eager":
                yield beta
        yield beta


def _strengths(l1: float, l2: float) -> Inputs:
    """The lambda and alpha that give the two terms of the penalty these strengths."""
    return {"lam": l1 + l2, "alpha": l1 / (l1 + l2)}


PARTS = (
    Part(
        soft_threshold,
        draw_vector,
        (
            altered(
                "That is hard thresholding. The entries that survive must shrink too.",
                lambda right, a: np.where(right != 0, a.v, 0),
            ),
            altered("Negative entries lose their sign.", lambda right, _: np.abs(right)),
            altered("Negative entries all become zero.", lambda right, _: np.maximum(right, 0)),
            instead(
                "Small entries overshoot zero, where they should stop.",
                lambda a: a.v - a.level * np.sign(a.v),
            ),
        ),
    ),
    Part(
        coordinate_descent,
        draw_problem,
        (
            instead(
                "The whole sweep uses the residuals from its start. Each coordinate must see the "
                "changes made before it.",
                _sweeps,
                wrong="stale",
            ),
            instead(
                "The term that puts coefficient j's own share back into the residual is dropped.",
                _sweeps,
                wrong="full",
            ),
            instead("The columns are taken to have mean square 1.", _sweeps, wrong="unit"),
            misread("The factor 1/n of the loss is missing.", lambda a: {"lam": a.lam / len(a.y)}),
            misread(
                "The ridge term is missing from the divisor.",
                lambda a: _strengths(a.lam * a.alpha, 0),
            ),
            misread(
                "The threshold is all of lambda, and not the lasso's share of it.",
                lambda a: _strengths(a.lam, a.lam * (1 - a.alpha)),
            ),
            misread(
                "The ridge term in the divisor is halved. Differentiating the square cancels the "
                "1/2.",
                lambda a: _strengths(a.lam * a.alpha, a.lam * (1 - a.alpha) / 2),
            ),
            misread("The sweeps start from zero, not from beta.", lambda a: {"beta": 0 * a.beta}),
            instead("Yield after each sweep, not after each coordinate.", _sweeps, wrong="eager"),
            misread("alpha and 1 - alpha have changed places.", lambda a: {"alpha": 1 - a.alpha}),
        ),
        length=lambda a: a.steps,
    ),
)
