"""Regularized dual averaging, and renewable estimation."""

from collections.abc import Iterator
from math import sqrt
from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import (
    LEAST_SQUARES,
    LOGISTIC,
    POISSON,
    in_turn,
    penalized,
    regression,
)
from glmref.assignments.model import Model
from glmref.assignments.part import Inputs, Part, Random, instead
from glmref.assignments.row_slips import WRONG_WAY
from glmref.foundations.penalties import soft_threshold
from glmref.numerics.arrays import Matrix, Vector
from glmref.penalized.lasso import Lasso
from glmref.streaming.rda import RDA
from glmref.streaming.renewable import Renewable


def rda(
    X: Matrix, y: Vector, beta: Vector, step: float, lam: float, model: Model
) -> Iterator[Vector]:
    problem = penalized(model.problem(X, y), Lasso(), lam)
    rule = RDA(beta, problem.penalty, step=step, decay=0.5)
    for row in np.arange(len(y))[:, None]:
        rule.take(problem, row, unit=1, taper=1)
        yield rule.estimate()


def renewable(batches: list[tuple[Matrix, Vector]], beta: Vector, model: Model) -> Iterator[Vector]:
    problems = [model.problem(X, y) for X, y in batches]
    learner = Renewable(None, problems[0].penalty, hold=0, batch_size=1)
    for problem in problems:
        learner = learner.absorbed(problem)
        yield learner.glance()


def draw_rows(random: Random, turn: int) -> Inputs:
    model = in_turn(turn, (LOGISTIC, LEAST_SQUARES))
    data = regression(random, model, "X y", n=10, p=4, weighted=False)
    step, lam = random.uniform([0.2, 0.1], [0.4, 0.2]).tolist()
    return data | {"beta": random.normal(0, 0.5, 4), "step": step, "lam": lam, "model": model}


def draw_batches(random: Random, turn: int) -> Inputs:
    model = in_turn(turn, (POISSON, LOGISTIC))
    X, y, beta = regression(random, model, "X y beta", n=150, weighted=False).values()
    cuts = [60, 85, 120]
    batches = list(zip(np.split(X, cuts), np.split(y, cuts), strict=True))
    return {"batches": batches, "beta": beta, "model": model}


def _rda_with(a: Case, wrong: str) -> Iterator[Vector]:
    """RDA with one wrong ingredient."""
    beta, Z = a.beta, np.zeros(len(a.beta))
    for t, (x, y) in enumerate(zip(a.X, a.y, strict=True), 1):
        gradient = (a.model.m(x @ beta) - y) * x
        Z, c = Z + gradient, a.step / (1 if wrong == "constant" else sqrt(t))
        origin = {"origin": 0, "last": beta, "fobos": beta}.get(wrong, a.beta)
        v = origin - c * {"mean": Z / t, "fobos": gradient}.get(wrong, Z)
        yield (beta := soft_threshold(v, c * a.lam * (1 if wrong in ("level", "fobos") else t)))


def _renewals_with(a: Case, wrong: str) -> Iterator[Vector]:
    """The renewable update with one wrong ingredient."""
    beta, J = a.beta, np.zeros((len(a.beta), len(a.beta)))
    for X, y in a.batches:
        problem, old = a.model.problem(X, y), beta
        for _ in range(1 if wrong == "once" else 40):
            pull = problem.score(beta) + J @ (old - beta)
            beta = beta + (delta := np.linalg.solve(J + problem.information(beta), pull))
            if np.abs(delta).max() < 1e-10:
                break
        J = (0 if wrong == "latest" else J) + problem.information(old if wrong == "old" else beta)
        J *= wrong != "alone"
        yield beta


PARTS = (
    Part(
        rda,
        draw_rows,
        (
            WRONG_WAY,
            *(
                instead(hint, _rda_with, wrong=wrong)
                for wrong, hint in {
                    "fobos": "That is FOBOS, which steps from the last iterate on one gradient.",
                    "last": "Each step leaves from the last iterate, and not from the start.",
                    "origin": "Each step leaves from zero, and not from the start.",
                    "level": "The threshold lacks the factor t: each row brings its own penalty.",
                    "mean": "The gradients are averaged, but Z is their sum.",
                    "constant": "c never falls.",
                }.items()
            ),
        ),
        length=lambda a: len(a.y),
    ),
    Part(
        renewable,
        draw_batches,
        tuple(
            instead(hint, _renewals_with, wrong=wrong)
            for wrong, hint in {
                "once": "Each batch gets one Newton step. Repeat until the equation is solved.",
                "alone": "Each batch is fitted alone. The term in J, the past, is dropped.",
                "latest": "J holds only the latest batch's information. It must accumulate.",
                "old": "A batch's information is taken at the old estimate, and not at the new.",
            }.items()
        ),
        length=lambda a: len(a.batches),
    ),
)
