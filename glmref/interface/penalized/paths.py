"""`path`: the fits of one penalty for many values of lambda."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glmref.errors import GLMError, InputError, NoFiniteEstimate
from glmref.interface import arrays, progress
from glmref.interface.choices import LinkChoice, PenaltyChoice
from glmref.interface.penalized import ending, levels
from glmref.interface.penalized.descent import Descent
from glmref.interface.penalized.fitting import prepare, without_penalty
from glmref.interface.penalized.knots import follow_knots, read_off_knots
from glmref.interface.penalized.path_result import Path, Stop
from glmref.interface.penalized.posing import Posed
from glmref.interface.request import Request, read_request, warn_of_aliases
from glmref.numerics.arrays import Vector
from glmref.numerics.compression import compressed
from glmref.numerics.counting import whole
from glmref.numerics.penalty_base import constant
from glmref.penalized.regularization_path import regularization_path


def path(
    X: ArrayLike,
    y: ArrayLike,
    link: LinkChoice,
    *,
    penalty: PenaltyChoice = "lasso",
    lams: ArrayLike | None = None,
    n_lams: int = 100,
    lam_ratio: float | None = None,
    **config: Any,
) -> Path:
    """Fit a penalized model for a falling sequence of lambdas, each from the last one's solution.

    Args:
        X: The design, as for `fit`.
        y: The response.
        link: The link.
        penalty: The penalty.
        lams: The lambdas, in any order. By default they fall by a constant factor from
            lambda_max, and with `method="lars"` they are the knots.
        n_lams: How many there are by default.
        lam_ratio: The last of those as a share of the first. As in glmnet, it is 0.01 if there
            are more penalized columns than rows, and otherwise 0.0001.
        **config: Any other argument of `fit` but `lam` and `start`. `tol` and `max_iter` apply
            to each lambda, except that for LARS `max_iter` counts the knots of the whole path.

    Raises:
        InputError: An argument is unusable.
        NoFiniteEstimate: There is no estimate at one of the given `lams`. The default ones end
            at the last that has an estimate, and `Path.note` says so.
        NotConverged: The method failed at some lambda. This error and the one above carry the
            part of the path that was finished, as `path`.
    """
    with np.errstate(all="ignore"):
        request = read_path_request(X, y, link, penalty, config)
        posed = prepare(request)
        with progress.meter("path") as show:
            result = follow(posed, grid(posed, lams, n_lams, lam_ratio), lams is None, show)
    warn_of_aliases(result.aliased)
    return result


def read_path_request(
    X: ArrayLike,
    y: ArrayLike,
    link: LinkChoice,
    penalty: PenaltyChoice,
    config: dict[str, Any],
    *also: str,
) -> Request:
    """The checked arguments of a path, or of a function that `also` has these."""
    if "lam" in config or "start" in config:
        raise InputError("A path takes lams= in place of lam=, and finds its own start.")
    if penalty is None:
        raise InputError('A path needs a penalty, such as penalty="lasso".')
    own = "lams", "n_lams", "lam_ratio", *also
    request = read_request(X, y, link, penalty=penalty, _caller=own, **config)
    if request.method and request.method.corrects:
        raise InputError(
            f"The {request.name} method corrects one lasso fit, and has no path. Pass it to "
            "glmref.fit, which chooses lambda unless you give lam=."
        )
    return request


def grid(posed: Posed, lams: ArrayLike | None, count: int, ratio: float | None) -> Vector | None:
    """The checked or the default lambdas, falling; `None` stands for a homotopy's own knots."""
    if lams is not None:
        given = arrays.numbers("lams", lams)
        if given.ndim > 1 or not given.size:
            raise InputError(f"lams has shape {given.shape}, but must list one or more numbers.")
        given = given.ravel()
        arrays.require(
            "lams", given, (given >= 0) & (given < inf), "each must be finite, not negative."
        )
        return -np.sort(-given) + 0.0
    count = whole("n_lams", count)
    if ratio is None:
        ratio = (
            0.01 if np.count_nonzero(posed.problem.penalty.factors) > len(posed.problem.y) else 1e-4
        )
    if not 0 < constant("lam_ratio", ratio, 0, 1, above=False) < 1:
        raise InputError(f"lam_ratio is {ratio!r}, but must lie strictly between 0 and 1.")
    if posed.request.method and posed.request.method.homotopy:
        return None
    first = levels.first_lam(posed, levels.lam_max(posed))
    if first == inf:
        raise InputError(
            "No lambda makes the null model optimal, so the path has no natural beginning: either "
            "the penalty never sets every coefficient to zero, or without them there is no valid "
            "mean, for want of an intercept. Pass lams=."
        )
    if not first:
        raise InputError(
            "No penalized column is related to what the null model leaves of y, so every lambda "
            "gives that model. Check that y and the columns vary, or pass lams=."
        )
    return first * ratio ** np.linspace(0, 1, count)


def follow(
    posed: Posed, lams: Vector | None, may_end: bool, show: Callable[[int, int], None]
) -> Path:
    """The path. If it `may_end`, it does so quietly where estimates cease to exist."""
    method, stops = posed.request.method, list[Stop]()
    if method and method.homotopy:
        return Path(posed, follow_knots(posed, lams))
    assert lams is not None
    if read := read_off_knots(posed, lams):
        return Path(posed, read)
    try:
        for stop in _stops(posed, lams):
            stops.append(stop)
            show(len(stops), len(lams))
    except GLMError as error:
        if may_end and stops and isinstance(error, NoFiniteEstimate):
            return Path(posed, stops, f"The path ends after {len(stops)} lambdas. {error}")
        error.path = Path(posed, stops)
        raise
    return Path(posed, stops)


def _stops(posed: Posed, lams: Vector) -> Iterator[Stop]:
    request, descent, wanted = posed.request, Descent(posed), lams[lams > 0]
    route, asked = wanted, np.ones(len(wanted), dtype=bool)
    if len(wanted) and request.max_iter is None and (top := levels.top_rung(posed)):
        ends = [top, *np.minimum(wanted, top)]
        extra = [levels.rungs(high, low) for high, low in pairwise(ends) if low < 0.7 * high]
        route = np.concatenate([wanted, *extra])
        order = np.argsort(-route, kind="stable")
        route, asked = route[order], order < len(wanted)
    problem = posed.problem
    if request.method is None:
        problem = compressed(problem, posed.inside)
    points = regularization_path(problem, posed.inside, route, descent, screen=not descent.walls)
    for point, report in zip(points, asked, strict=True):
        if report:
            status = ending.status(descent, point.lam, point.beta, point.run)
            deviance = 2 * posed.problem.total * point.loss
            yield Stop.of(point.lam, posed.layout.to_user(point.beta), deviance, point.run, status)
    if len(wanted) < len(lams):
        layout, _, run, status, deviance, _ = without_penalty(request)
        end = Stop.of(0.0, layout.to_user(run.beta), deviance, run, status)
        yield from [end] * (len(lams) - len(wanted))
