"""The path of a homotopy: its knots or points between them, each checked from outside."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from glmref.errors import InputError, NotConverged
from glmref.foundations.families import Terms
from glmref.foundations.likelihood import Problem
from glmref.interface import verdict
from glmref.interface.penalized import levels
from glmref.interface.penalized.path_result import Path, Stop
from glmref.interface.penalized.posing import Posed
from glmref.numerics.arrays import Matrix, Rows, Vector
from glmref.numerics.composite import kkt_parts
from glmref.numerics.compression import compressed
from glmref.numerics.driver import ROUNDING_FLOOR, Iterate, Run
from glmref.numerics.line_search import Stalled
from glmref.penalized.lars import METHOD as LARS
from glmref.penalized.lars import TIED
from glmref.penalized.lasso import Lasso

FEW = 100_000  # numbers that LARS may read at each knot, and still be the quicker
BLOCK = 20_000  # numbers in each temporary of the check, so that they stay in the cache


def read_off_knots(posed: Posed, lams: Vector) -> list[Stop] | None:
    """The default recipe's stops by way of LARS, if its knots are few and it meets `tol`.

    A knot costs about a third as much as a solve at one lambda, until X is large.
    """
    request, problem = posed.request, posed.problem
    if request.method or request.max_iter is not None or not (_is_straight(problem) and lams[-1]):
        return None
    rank, p = min(problem.X.shape), problem.X.shape[1]
    if rank > 2.5 * len(lams) or rank * p > FEW:
        return None
    with suppress(NotConverged):
        stops = follow_knots(replace(posed, request=replace(request, method=LARS)), lams)
        if all(stop.optimality <= request.tol for stop in stops):
            return stops
    return None


def _is_straight(problem: Problem) -> bool:
    return problem.quadratic and isinstance(problem.penalty.kind, Lasso)


def follow_knots(posed: Posed, lams: Vector | None) -> list[Stop]:
    """The stops at these falling lambdas, or at every knot from lambda_max to 0.

    `max_iter` limits the knots of the whole path. If it runs out, the last knot stands for every
    smaller lambda, with the status "stopped". A stop's iterations are the knots since the last.
    """
    request, problem = posed.request, posed.problem
    if not _is_straight(problem):
        raise InputError("A homotopy needs least squares and a lasso, whose path is straight.")
    goal = 0.0 if lams is None else float(lams[-1])
    short = compressed(problem, posed.inside)
    knots, betas = _knots(posed, short.at(goal))
    if lams is None:
        lams, passed = knots, np.arange(len(knots))
        unreached = (lams == knots[-1]) & (knots[-1] > goal)
    else:
        betas, passed = _interpolate(knots, betas, lams)
        unreached = lams < knots[-1]
    losses, residuals = _examine(short, lams, betas)
    objectives = losses + lams * (np.abs(betas) @ problem.penalty.factors)
    columns = 2 * problem.total * losses, objectives, residuals, np.diff(passed, prepend=-1)
    stops = [
        Stop(lam, beta, deviance, objective, residual, steps, "stopped" if cut else "converged")
        for beta, lam, cut, deviance, objective, residual, steps in zip(
            posed.layout.to_user(betas),
            *(column.tolist() for column in (lams, unreached, *columns)),
            strict=True,
        )
    ]
    # A knot is a direct solution, which more iterations would not bring nearer to `tol`.
    failed = ~(residuals <= max(request.tol, ROUNDING_FLOOR))
    at_limit = request.max_iter is not None and len(knots) >= request.max_iter
    failed = np.where(unreached, not at_limit, failed)
    if failed.any():
        first, run = int(failed.argmax()), Run()
        for k in range(first + 1):
            run.record(Iterate(betas[k], {}), objectives[k], residuals[k])
        cause = "stalled or used up its budget" if unreached[first] else "lost the path"
        error = NotConverged(
            f"At lam = {lams[first]:.6g}, {request.name} {cause}, with an optimality residual of "
            f"{residuals[first]:.2g}. Nearly collinear columns can cause this at a small lambda. "
            "Pass larger lams=, or try method=None."
        )
        error.trace, error.path = verdict.trace(run, posed.layout), Path(posed, stops[:first])
        raise error
    return stops


def _knots(posed: Posed, problem: Problem) -> tuple[Vector, Matrix]:
    """The method's lambdas and estimates, until it reaches the problem's lambda or its limit."""
    request, method = posed.request, posed.request.method
    assert method is not None
    limit = method.budget if request.max_iter is None else request.max_iter
    knots, betas = [], []
    with suppress(Stalled):
        for beta, extra in islice(method.steps(problem, posed.inside, request.options), limit):
            knots.append(extra["lam"])
            betas.append(beta.copy())
            if extra["lam"] <= problem.penalty.lam:
                break
    if not knots:
        return np.array([levels.lam_max(posed)]), posed.inside[None]
    return np.array(knots), np.array(betas)


def _interpolate(knots: Vector, betas: Matrix, lams: Vector) -> tuple[Matrix, Rows]:
    """The estimates at lams, and the knot at or below each. A zero at both ends stays zero."""
    below = np.minimum(np.searchsorted(-knots * TIED, -lams), len(knots) - 1)
    lams = np.where(TIED * lams <= knots[below], knots[below], lams)  # on a knot, but for rounding
    above = np.maximum(below - 1, 0)
    span = knots[above] - knots[below]
    share = ((lams - knots[below]) / np.where(span > 0, span, np.inf)).clip(0, 1)[:, None]
    return betas[below] + share * (betas[above] - betas[below]), below


def _examine(problem: Problem, lams: Vector, betas: Matrix) -> tuple[Vector, Vector]:
    """The loss and the KKT residual of each row of betas, many at a time."""
    X, w, penalty = problem.X, problem.w / problem.total, problem.penalty
    losses, residuals = np.empty((2, len(lams)))
    size, one = max(BLOCK // max(X.shape), 16), np.ones(1)
    for first in range(0, len(lams), size):
        rows = slice(first, first + size)
        beta, lam = betas[rows], np.outer(lams[rows], penalty.factors)
        eta = beta @ X.T if problem.offset is None else beta @ X.T + problem.offset
        r = problem.y - eta
        pull = (r * w) @ X
        imbalance = penalty.kind.imbalance(beta.ravel(), pull.ravel(), lam.ravel())
        terms = Terms(eta, eta, r, one, 0 * one, one, r * r)
        unbalanced, yardstick = kkt_parts(problem, beta, terms, pull, imbalance.reshape(beta.shape))
        losses[rows] = terms.d @ w / 2
        residuals[rows] = np.where(unbalanced == 0, 0, unbalanced / yardstick)
    return losses, residuals
