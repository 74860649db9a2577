"""The course of a fit that has no penalty."""

from functools import partial

import numpy as np

from glmref.classical.starting_values import plain_start
from glmref.foundations.likelihood import Problem
from glmref.interface import verdict
from glmref.interface.derivatives import pose, require_movable, require_valid
from glmref.interface.design import Design, prepare, repivot, unrounded
from glmref.interface.request import Request
from glmref.interface.search import Search, fitted_problem
from glmref.numerics.arrays import Vector


def maximize_likelihood(request: Request) -> verdict.Outcome:
    """Run the named method or the default recipe, and raise if the result is no estimate."""
    data, method, model = request.data, request.method, (request.family, request.link)
    standardize = request.standardize is None or request.standardize
    design = prepare(data, request.layout, standardize, method)
    problem = pose(data, design.coordinates.Z, *model)
    require_movable(problem, data)
    first = None
    if request.start is not None:
        first = design.coordinates.back @ request.start
        require_valid("start", problem, first, data)
    elif method and method.noisy:  # a regression on g(y) would do most of its work for it
        first = _plain(problem, design)

    ground = partial(unrounded, design, data)
    search = Search(problem, request.tol, request.max_iter, ground)
    if method is None:
        run = search.recommended(first, design.coordinates.R)
        for _ in range(2):
            if not search.unexplained(run):
                break
            # The coordinates may be to blame.
            design = repivot(design, data, search.stiffness(run))
            problem = pose(data, design.coordinates.Z, *model)
            search = Search(problem, request.tol, request.max_iter, ground)
            run = search.recommended()
    else:
        run = search.named(method, first, request.options)
    status = verdict.status(search, run, design, request.name, method)
    fitted = fitted_problem(problem, run.iterates[-1])
    return verdict.Outcome(design, fitted, run, status, search.deviance(run), search.starts)


def _plain(problem: Problem, design: Design) -> Vector | None:
    """A constant mean, or zeros if there is no intercept; `None` if that is not valid."""
    at = design.intercept
    if at is not None:  # its working column
        at = int(np.abs(design.coordinates.back[:, at]).argmax())
    start = plain_start(problem, at)
    return start if problem.loss(start) < np.inf else None
