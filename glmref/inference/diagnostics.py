"""Residuals, leverage and the influence of each row (Pregibon, 1981)."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy.linalg import lapack
from scipy.special import ndtri

from glmref.foundations.families import Binomial
from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Matrix, Vector, blocks
from glmref.numerics.linear import factor

CALL = 'fit.residuals("deviance"), fit.influence(), fit.plot()'


def times(a: Vector, b: Vector) -> Vector:
    """The product, in which a zero a cancels any b, as it does in the limit."""
    return np.where(a == 0, 0.0, a * b)


def deviance(problem: Problem, beta: Vector) -> Vector:
    """sign(r) sqrt(w d)."""
    terms = problem.terms(beta)
    return np.copysign(np.sqrt(problem.w * np.maximum(terms.d, 0)), terms.r)


def pearson(problem: Problem, beta: Vector) -> Vector:
    """r sqrt(w / V)."""
    y, terms = problem.y, problem.terms(beta)
    if isinstance(problem.family, Binomial):  # V rounds to zero long before the odds overflow
        mu, rest = problem.link.log_pair(terms.eta)
        half = (mu.log - rest.log) / 2
        return np.sqrt(problem.w) * (times(y, np.exp(-half)) - times(1 - y, np.exp(half)))
    return times(terms.r, np.sqrt(problem.w / problem.family.variance(terms.mu)[0]))


def response(problem: Problem, beta: Vector) -> Vector:
    """r = y - mu."""
    return problem.terms(beta).r.copy()


def working(problem: Problem, beta: Vector) -> Vector:
    """r / m', rearranged for the links under which both underflow."""
    y, link, terms = problem.y, problem.link, problem.terms(beta)
    if link.means == (0, 1):
        mu, rest = link.log_pair(terms.eta)
        return times(y, -1 / rest.slope) - times(1 - y, 1 / mu.slope)
    if link.power == 0:
        return times(y, np.exp(-terms.eta)) - 1
    return times(terms.r, 1 / link.mean(terms.eta)[1])


def quantile(below: Matrix, above: Matrix, uniform: Vector) -> Vector:
    """The normal quantile of a point drawn uniformly from the jump of F at y.

    The two rows of `below` are F just before y and at y, and those of `above` are 1 - F. The
    smaller tail is the accurate one.
    """
    shares = np.array([1 - uniform, uniform])
    lower, upper = (shares * below).sum(axis=0), (shares * above).sum(axis=0)
    normal: Vector = np.where(lower < upper, ndtri(lower), -ndtri(upper))
    return normal


RESIDUALS = {"deviance": deviance, "pearson": pearson, "response": response, "working": working}


@dataclass(frozen=True, eq=False)
class Influence:
    """How much each row matters to a fit. A row of leverage 1 has NaN for everything else.

    Attributes:
        leverage: The diagonal of the hat matrix.
        standardized_deviance: The deviance residuals over sqrt(phi (1 - leverage)).
        standardized_pearson: The Pearson residuals over the same.
        cooks_distance: Cook's distance.
        dfbeta: A row for each row of X: beta less its one-step estimate without that row.
    """

    leverage: Vector
    standardized_deviance: Vector
    standardized_pearson: Vector
    cooks_distance: Vector
    dfbeta: Matrix


def influence(problem: Problem, beta: Vector, phi: float) -> Influence:
    """The effect of deleting each row, as one step of Fisher scoring measures it."""
    X, W = problem.X, problem.w * problem.terms(beta).W
    inverse = lapack.dtrtri(factor(X, W))[0]  # step 1
    variances, dfbeta = np.empty(len(X)), np.empty(X.shape)
    for rows in blocks(X):  # step 2
        Z = X[rows] @ inverse
        variances[rows], dfbeta[rows] = np.einsum("ij,ij->i", Z, Z), Z @ inverse.T
    leverage = W * variances
    rest = 1 - leverage  # step 3
    for i in np.flatnonzero(rest < 1e-4):  # the subtraction cancels, in at most p rows
        squares = W[i] * W * (X @ dfbeta[i]) ** 2
        rest[i] = np.delete(squares, i).sum() / leverage[i]
        leverage[i] = 1 - rest[i]
    alone = rest < 1e-14
    leverage[alone], rest[alone] = 1, nan
    change = problem.row_scores(beta) / rest  # step 4
    cooks_distance = change**2 * variances / (len(beta) * phi)
    dfbeta *= change[:, None]
    spread = np.sqrt(phi * rest)  # step 5
    standardized = deviance(problem, beta) / spread, pearson(problem, beta) / spread
    return Influence(leverage, *standardized, cooks_distance, dfbeta)
