"""The two-loop recursion, and Firth's adjusted score."""

from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import LOGISTIC, POISSON, in_turn, regression
from glmref.assignments.model import Model
from glmref.assignments.part import (
    UNWEIGHTED,
    Inputs,
    Part,
    Random,
    Slip,
    altered,
    flipped,
    instead,
    misread,
)
from glmref.assignments.row_slips import NO_SCORE_WEIGHT, SECOND_POWER
from glmref.classical import firth, quasi_newton
from glmref.numerics.arrays import Matrix, Vector
from glmref.numerics.linear import leverages

MODELS = (Model("binomial", "probit"), LOGISTIC, Model("binomial", "cloglog"), POISSON)


def two_loop(v: Vector, pairs: list[tuple[Vector, Vector]], C0: Matrix) -> Vector:
    return quasi_newton.two_loop(v, pairs, lambda vector: C0 @ vector)


def adjusted_score(X: Matrix, y: Vector, w: Vector, beta: Vector, model: Model) -> Vector:
    return -firth.freeze(model.problem(X, y, w), beta).gradient(beta)


def draw_pairs(random: Random, turn: int) -> Inputs:
    A, B = (np.eye(5) + np.cov(random.normal(size=(5, 4))) for _ in range(2))
    pairs = [(move, A @ move) for move in random.normal(size=(2 + turn % 3, 5))]
    return {"v": random.normal(size=5), "pairs": pairs, "C0": np.linalg.inv(B)}


def _loops_with(a: Case, wrong: str) -> Vector:
    """The two loops with one wrong ingredient."""
    v, shares = a.v, []
    for move, fall in a.pairs if wrong == "forwards" else a.pairs[::-1]:
        shares.append(move @ v / (move @ fall))
        v = v - shares[-1] * fall
    delta: Vector = a.C0 @ v
    second = zip(a.pairs, shares, strict=True)
    if wrong == "backwards":
        second = zip(a.pairs[::-1], shares, strict=True)
    for (move, fall), share in second:
        delta = delta + move * (share - fall @ delta / (move @ fall))
    return delta


def _scaled(hint: str, factor: float) -> Slip:
    """The slip of multiplying the adjustment by this factor."""

    def change(right: Vector, a: Case) -> Vector:
        U: Vector = a.model.problem(a.X, a.y, a.w).score(a.beta)
        return U + factor * (right - U)

    return altered(hint, change)


def _adjusted_with(a: Case, wrong: str) -> Vector:
    """The adjusted score with one wrong ingredient."""
    problem = a.model.problem(a.X, a.y, a.w)
    t = problem.terms(a.beta)
    leverage = leverages(a.X, np.ones(len(a.y)) if wrong == "hat" else a.w * t.W)
    zeta = -a.model.d2g(t.mu) / a.model.dg(t.mu) ** (1 if wrong == "power" else 2)
    if wrong == "logit":
        zeta = 1 - 2 * t.mu
    if wrong == "bare":
        leverage = leverage / (a.w * t.W)
    if wrong == "twice":
        leverage = leverage * a.w
    return np.asarray(problem.score(a.beta) + (leverage * zeta / 2) @ a.X)


PARTS = (
    Part(
        two_loop,
        draw_pairs,
        (
            misread(
                "The loops run the wrong way. The pairs come oldest first, and the first loop "
                "starts from the newest.",
                lambda a: {"pairs": a.pairs[::-1]},
            ),
            misread("C0 is never applied.", lambda a: {"C0": np.eye(len(a.v))}),
            misread(
                "C0 is inverted, but it already stands for an inverse.",
                lambda a: {"C0": np.linalg.inv(a.C0)},
            ),
            misread(
                "The move and the fall have changed places.",
                lambda a: {"pairs": [pair[::-1] for pair in a.pairs]},
            ),
            instead(
                "The second loop gives each pair another pair's share. The first loop found them "
                "newest first.",
                _loops_with,
                wrong="shares",
            ),
            instead(
                "Both loops run from the oldest pair. The first must start from the newest.",
                _loops_with,
                wrong="forwards",
            ),
            instead(
                "Both loops run from the newest pair. The second must start from the oldest.",
                _loops_with,
                wrong="backwards",
            ),
            flipped("C estimates the inverse of -H, so C v needs no minus."),
        ),
    ),
    Part(
        adjusted_score,
        lambda random, turn: regression(random, in_turn(turn, MODELS), "X y w beta model", n=12),
        (
            UNWEIGHTED,
            NO_SCORE_WEIGHT,
            _scaled("That is the ordinary score, with no adjustment.", 0),
            _scaled("The adjustment lacks its factor 1/2.", 2),
            _scaled("The adjustment has a flipped sign. Check that of m''.", -1),
            instead(SECOND_POWER, _adjusted_with, wrong="power"),
            instead("zeta = 1 - 2 mu holds only for the logit.", _adjusted_with, wrong="logit"),
            instead(
                "Those are the leverages of ordinary least squares. They need the weights W.",
                _adjusted_with,
                wrong="hat",
            ),
            instead(
                "Each leverage lacks its own factor W_i. They should add up to p.",
                _adjusted_with,
                wrong="bare",
            ),
            instead(
                "The adjustment is multiplied by w, which is already in the leverage.",
                _adjusted_with,
                wrong="twice",
            ),
        ),
    ),
)
