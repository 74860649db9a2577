"""The log-likelihood's derivatives at a beta of the caller's choosing."""

from math import inf
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from glmref.errors import InputError
from glmref.foundations import observed_hessian as theorem
from glmref.foundations.families import Family, Terms
from glmref.foundations.likelihood import Problem
from glmref.foundations.links import BaseLink
from glmref.interface import arrays, choices
from glmref.interface.choices import FamilyChoice, LinkChoice, PenaltyChoice
from glmref.interface.data import Data, read
from glmref.interface.design import lay_out
from glmref.interface.own_functions import require_consistent
from glmref.numerics.arrays import Matrix, Vector


def pose(data: Data, X: Matrix, family: Family, link: BaseLink) -> Problem:
    """The problem on the rows that count, for a design that has only those."""
    offset = None if data.offset is None else data.keep(data.offset)
    posed = Problem(X, data.keep(data.y), family, link, data.keep(data.w), offset)
    require_consistent(posed, data)
    return posed


def require_valid(name: str, posed: Problem, beta: Vector, data: Data) -> None:
    """Refuse coefficients that give some row no valid mean."""
    if not posed.loss(beta) < inf:
        terms = posed.terms(beta)
        k = int(terms.d.argmax())
        raise InputError(
            f"{name} gives {data.row_name(k)} eta = {terms.eta[k]:.6g} and mu = "
            f"{terms.mu[k]:.6g}, but the {posed.family.name} family with the {posed.link.name} "
            f"link needs eta in {posed.etas}, mu in {posed.means} and a finite likelihood."
        )


def require_movable(problem: Problem, data: Data) -> None:
    """Refuse a row of zeros whose mean, which no coefficient can move, is not strictly in range."""
    low, high = problem.etas
    if low == -inf and high == inf:
        return
    eta = problem.eta(np.zeros(problem.X.shape[1]))
    stuck = ~problem.X.any(axis=1) & ~((low < eta) & (eta < high))
    if stuck.any():
        k = int(stuck.argmax())
        row = data.row_name(k).removeprefix("row ")
        raise InputError(
            f"Row {row} of X is all zeros, so its eta is {eta[k]:g} whatever beta is, but "
            f"this model needs eta strictly inside {problem.etas}. The row says nothing about "
            "beta: give it weight zero, or add an intercept."
        )


@np.errstate(all="ignore")
def problem(
    X: ArrayLike,
    y: ArrayLike,
    link: LinkChoice,
    *,
    family: FamilyChoice = None,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    penalty: PenaltyChoice = None,
    lam: float | None = None,
) -> Problem:
    """The `Problem` that an algorithm's generator takes, for stepping through one by hand.

    The arguments are those of `fit`. X is used exactly as given, less its rows of weight zero,
    so a penalty acts on its columns as they are. It spares the intercept.
    """
    link, family = choices.model(link, family, y)
    data = read(X, y, family, weights, offset)
    data.require_finite_design()
    posed = pose(data, data.keep(data.X), family, link)
    if penalty is not None or lam is not None:
        from glmref.interface.penalized import penalty_choice

        chosen = penalty_choice.choose(penalty, None, lay_out(data, intercept=False))
        posed.penalty = chosen.term(penalty_choice.strength(lam))
    return posed


def _at(
    X: ArrayLike,
    y: ArrayLike,
    beta: ArrayLike,
    link: LinkChoice,
    family: FamilyChoice,
    weights: ArrayLike | None,
    offset: ArrayLike | None,
    dispersion: float,
) -> tuple[Problem, Vector, Data]:
    """The checked problem, with 1 / phi folded into its weights, and the checked beta."""
    if not (isinstance(dispersion, Real) and 0 < dispersion < inf):
        raise InputError(f"dispersion is {dispersion!r}, but must be a positive number.")
    link, family = choices.model(link, family, y)
    data = read(X, y, family, weights, offset)
    data.w[:] /= dispersion
    point = arrays.vector("beta", beta, data.X.shape[1], "columns")
    arrays.require_finite("beta", point)
    arrays.require_same_names("beta", beta, data.labels or ())
    posed = pose(data, data.keep(data.X), family, link)
    if not np.isfinite(posed.terms(point).eta).all():
        data.require_finite_design()
    require_valid("beta", posed, point, data)
    require_consistent(posed, data, posed.terms(point).mu)
    return posed, point, data


@np.errstate(all="ignore")
def observed_hessian(
    X: ArrayLike,
    y: ArrayLike,
    beta: ArrayLike,
    link: LinkChoice,
    *,
    family: FamilyChoice,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    dispersion: float = 1.0,
) -> Matrix:
    """H = X' diag(r q_dot - W) X, the second derivatives of the total log-likelihood.

    Args:
        X: The design, used exactly as given.
        y: The response.
        beta: The coefficients at which to differentiate.
        link: A link's name, or a link.
        family: A family's name, or a family.
        weights: Prior weights; for a binomial proportion, the number of trials.
        offset: A known term of the linear predictor.
        dispersion: phi, which divides the result.
    """
    posed, point, _ = _at(X, y, beta, link, family, weights, offset, dispersion)
    H = theorem.observed_hessian(posed, point)
    return (H + H.T) / 2


@np.errstate(all="ignore")
def score(
    X: ArrayLike,
    y: ArrayLike,
    beta: ArrayLike,
    link: LinkChoice,
    *,
    family: FamilyChoice,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    dispersion: float = 1.0,
) -> Vector:
    """U = X'(q r), the gradient of the total log-likelihood. Arguments as `observed_hessian`."""
    posed, point, _ = _at(X, y, beta, link, family, weights, offset, dispersion)
    return posed.score(point)


@np.errstate(all="ignore")
def fisher_information(
    X: ArrayLike,
    y: ArrayLike,
    beta: ArrayLike,
    link: LinkChoice,
    *,
    family: FamilyChoice,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    dispersion: float = 1.0,
) -> Matrix:
    """I = X' diag(W) X, the expected value of -H. Arguments as `observed_hessian`."""
    posed, point, _ = _at(X, y, beta, link, family, weights, offset, dispersion)
    I = posed.information(point)
    return (I + I.T) / 2


@np.errstate(all="ignore")
def hessian_terms(
    X: ArrayLike,
    y: ArrayLike,
    beta: ArrayLike,
    link: LinkChoice,
    *,
    family: FamilyChoice,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    dispersion: float = 1.0,
) -> Terms:
    """Each row's `eta`, `mu`, `r`, `q`, `q_dot`, `W` and `d`. Arguments as `observed_hessian`.

    `q`, `q_dot`, `W` and the deviance `d` carry the factor weight / phi, so the formulas for U, I
    and H hold as written. They are zero in a row of weight zero.
    """
    posed, point, data = _at(X, y, beta, link, family, weights, offset, dispersion)
    every = Problem(data.X, data.y, posed.family, posed.link, data.w, data.offset).terms(point)
    q, q_dot, W, d = (np.where(data.w > 0, data.w * term, 0) for term in every[3:])
    return every._replace(q=q, q_dot=q_dot, W=W, d=d)
