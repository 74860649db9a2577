"""IRLS and Newton's method."""

from collections.abc import Iterator
from itertools import islice
from types import SimpleNamespace as Case
from typing import Any

import numpy as np

from glmref.assignments.draws import in_turn, is_peaked, regression
from glmref.assignments.model import Model
from glmref.assignments.part import (
    UNWEIGHTED,
    Function,
    Inputs,
    Part,
    Random,
    Slip,
    altered,
    instead,
    misread,
)
from glmref.assignments.row_slips import WEIGHT_SLIPS, WRONG_WAY, TwistedModel, twisted
from glmref.assignments.weeks.week_02 import Q_DOT_SLIPS
from glmref.classical import irls as scoring
from glmref.classical import newton as exact
from glmref.foundations.observed_hessian import observed_hessian
from glmref.numerics.arrays import Matrix, Vector


def irls(
    X: Matrix, y: Vector, w: Vector, offset: Vector, beta: Vector, model: Model, steps: int
) -> Iterator[Vector]:
    return islice(scoring.irls(model.problem(X, y, w, offset), beta, damped=False), steps)


def newton(
    X: Matrix, y: Vector, w: Vector, offset: Vector, beta: Vector, model: Model, steps: int
) -> Iterator[Vector]:
    return islice(exact.newton(model.problem(X, y, w, offset), beta, damped=False), steps)


def draw(random: Random, turn: int) -> Inputs:
    return regression(random, in_turn(turn), "X y w offset beta model") | {"steps": 4}


def needs_no_safeguard(a: Case) -> bool:
    problem = a.model.problem(a.X, a.y, a.w, a.offset)
    return is_peaked(problem, a.beta) and all(
        is_peaked(problem, beta) for method in (irls, newton) for beta in method(**vars(a))
    )


def _bare_newton(**inputs: Any) -> Iterator[Vector]:
    """Steps with no repair, however indefinite a slip has made H."""
    a = Case(**inputs)
    problem, beta = a.model.problem(a.X, a.y, a.w, a.offset), a.beta
    while True:
        yield (beta := beta - np.linalg.solve(observed_hessian(problem, beta), problem.score(beta)))


def _regressions(leak: bool = False, **inputs: Any) -> Iterator[Vector]:
    """IRLS by its working response: a wrong W spoils the score too, and the offset may leak."""
    a = Case(**inputs)
    problem, beta = a.model.problem(a.X, a.y, a.w, a.offset), a.beta
    while True:
        t = problem.terms(beta)
        z = a.X @ beta + t.r * a.model.dg(t.mu) + leak * a.offset
        yield (beta := np.linalg.solve(a.X.T * (a.w * t.W) @ a.X, (a.w * t.W * z) @ a.X))


def _regression_added(a: Case) -> Iterator[Vector]:
    """IRLS with each regression taken for a step."""
    beta = a.beta
    while True:
        yield (beta := beta + next(_regressions(**vars(a) | {"beta": beta})))


def _squared_weights(a: Case) -> Inputs:
    model = TwistedModel(a.model.family, a.model.link, lambda t, _: {"W": t.W**2})
    return {"w": a.w**2, "model": model}


def _within(method: Function, slip: Slip) -> Slip:
    return slip._replace(answer=lambda _, inputs: slip.answer(method, inputs))


BACKWARDS = twisted("The residual has a flipped sign: r is y - mu.", lambda t, _: {"r": -t.r})
SHARED = (
    UNWEIGHTED,
    WRONG_WAY,
    misread("The offset is missing from eta.", lambda a: {"offset": 0 * a.offset}),
    altered(
        "Every step is taken from the start. Carry the new beta into the next one.",
        lambda right, a: [next(right)] * a.steps,
    ),
)
PARTS = (
    Part(
        irls,
        draw,
        (
            *SHARED,
            *(_within(_regressions, slip) for slip in WEIGHT_SLIPS),
            twisted(
                "The working response has a wrong power of g': it multiplies the residual, once.",
                lambda t, model: {"q": t.q / model.dg(t.mu) ** 2},
            ),
            twisted(
                "The residual in the working response lacks its factor g'.",
                lambda t, _: {"q": t.W},
            ),
            instead(
                "The working response still holds the offset, which X is not meant to explain.",
                lambda a: _regressions(leak=True, **vars(a)),
            ),
            instead("The regression gives the new beta itself, not a step.", _regression_added),
            _within(
                _regressions,
                misread(
                    "The weights are squared. For an ordinary least-squares solver, scale the "
                    "rows by the square root of W.",
                    _squared_weights,
                ),
            ),
        ),
        length=lambda a: a.steps,
        suits=needs_no_safeguard,
    ),
    Part(
        newton,
        draw,
        (*SHARED, *(_within(_bare_newton, slip) for slip in (*Q_DOT_SLIPS, BACKWARDS))),
        length=lambda a: a.steps,
        suits=needs_no_safeguard,
    ),
)
