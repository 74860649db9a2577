"""Firm thresholding, the strong rule and the KKT check."""

from itertools import islice
from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import LEAST_SQUARES, penalized, sparse
from glmref.assignments.part import Inputs, Part, Random, altered, instead, misread
from glmref.foundations.penalties import soft_threshold
from glmref.numerics.arrays import Mask, Matrix, Vector
from glmref.penalized.coordinate_descent import coordinate_descent
from glmref.penalized.lasso import Lasso
from glmref.penalized.mcp import MCP
from glmref.penalized.regularization_path import strong_set

N, P = 30, 24
CLEAR = 1e-6  # no pull is this near to a threshold


def firm_threshold(v: Vector, step: float, lam: float, gamma: float) -> Vector:
    return MCP(gamma).prox(v, step, lam)


def strong_rule(X: Matrix, y: Vector, beta: Vector, previous: float, lam: float) -> Mask:
    return strong_set(_entry(X, y, beta), previous, np.array([lam]))


def kkt_violations(X: Matrix, y: Vector, beta: Vector, working: Mask, lam: float) -> Mask:
    return (_entry(X, y, beta) > lam) & ~working


def _pull(X: Matrix, y: Vector, beta: Vector) -> Vector:
    return -LEAST_SQUARES.problem(X, y).gradient(beta)


def _entry(X: Matrix, y: Vector, beta: Vector) -> Vector:
    return Lasso().entry(_pull(X, y, beta), np.ones(len(beta)))


def _lasso(X: Matrix, y: Vector, lam: float, sweeps: int) -> Vector:
    problem = penalized(LEAST_SQUARES.problem(X, y), Lasso(), lam)
    *_, beta = islice(coordinate_descent(problem, np.zeros(X.shape[1]), revisits=0), sweeps)
    return beta


def draw_vector(random: Random, turn: int) -> Inputs:
    step, lam, gamma = random.uniform([0.4, 0.6, 2], [0.8, 0.9, 4]).tolist()
    return {"v": random.uniform(-4, 4, 16), "step": step, "lam": lam, "gamma": gamma}


def draw_screen(random: Random, turn: int) -> Inputs:
    (X, y), previous = sparse(random, N, P), random.uniform(0.5, 0.8)
    beta, lam = _lasso(X, y, previous, 20), previous * random.uniform(0.7, 0.85)
    return {"X": X, "y": y, "beta": beta, "previous": previous, "lam": lam}


def draw_check(random: Random, turn: int) -> Inputs:
    (X, y), lam = sparse(random, N, P), random.uniform(0.3, 0.6)
    working, beta = random.permutation(P) < P // 3, np.zeros(P)
    beta[working] = _lasso(X[:, working], y, lam, 4)
    beta[np.where(beta != 0, np.abs(beta), np.inf).argmin()] = 0  # the solver stopped short of it
    if turn % 3 == 0:  # a column only just fails, which a tolerance would hide
        outside = _entry(X, y, beta)[~working]
        lam = float(outside[np.abs(outside - lam).argmin()]) - 10 * CLEAR
    return {"X": X, "y": y, "beta": beta, "working": working, "lam": lam}


def screens_clearly(a: Case) -> bool:
    """Whether no pull is on the threshold, and every nonzero coefficient's is above it."""
    margin = _entry(a.X, a.y, a.beta) - (2 * a.lam - a.previous)
    return bool(np.abs(margin).min() > CLEAR and (margin[a.beta != 0] > 0).all())


NO_MEAN = "The pulls lack the factor 1/n of the loss."
SIGNED = "A strong negative pull is overlooked. Compare the size of each pull."
AT_ZERO = misread("The pulls are taken at zero, not at beta.", lambda a: {"beta": 0 * a.beta})
PARTS = (
    Part(
        firm_threshold,
        draw_vector,
        (
            instead(
                "That is soft-thresholding. The firm rule stretches what is left.",
                lambda a: soft_threshold(a.v, a.step * a.lam),
            ),
            misread("The step size tau is taken to be 1.", lambda _: {"step": 1.0}),
            instead(
                "Large entries are stretched too, but beyond gamma lambda the penalty is flat.",
                lambda a: soft_threshold(a.v, a.step * a.lam) / (1 - a.step / a.gamma),
            ),
            altered(
                "The middle range is not stretched, so the rule jumps at gamma lambda.",
                lambda right, a: np.where(right == a.v, right, right * (1 - a.step / a.gamma)),
            ),
            altered(
                "The stretch lacks the step size tau, though the threshold has it.",
                lambda right, a: np.where(
                    np.abs(a.v) > a.gamma * a.lam,
                    right,
                    right * (1 - a.step / a.gamma) / (1 - 1 / a.gamma),
                ),
            ),
        ),
    ),
    Part(
        strong_rule,
        draw_screen,
        (
            altered("That marks the columns to discard, not those to keep.", lambda keep, _: ~keep),
            misread(
                "The threshold is lambda itself, which leaves no room for a pull to grow.",
                lambda a: {"previous": a.lam},
            ),
            instead(SIGNED, lambda a: _pull(a.X, a.y, a.beta) >= 2 * a.lam - a.previous),
            instead(NO_MEAN, lambda a: N * _entry(a.X, a.y, a.beta) >= 2 * a.lam - a.previous),
            instead(
                "The two lambdas have changed places.",
                lambda a: _entry(a.X, a.y, a.beta) >= 2 * a.previous - a.lam,
            ),
            AT_ZERO,
        ),
        suits=screens_clearly,
        discrete=True,
    ),
    Part(
        kkt_violations,
        draw_check,
        (
            instead(SIGNED, lambda a: (_pull(a.X, a.y, a.beta) > a.lam) & ~a.working),
            misread(NO_MEAN, lambda a: {"lam": a.lam / N}),
            misread(
                "Columns of the working set are flagged too. Only those left out can be at fault.",
                lambda a: {"working": np.zeros(P, dtype=bool)},
            ),
            misread(
                "Every zero of beta is checked, but a column of the working set may be zero too.",
                lambda a: {"working": a.beta != 0},
            ),
            AT_ZERO,
        ),
        suits=lambda a: bool(np.abs(_entry(a.X, a.y, a.beta) - a.lam)[~a.working].min() > CLEAR),
        discrete=True,
    ),
)
