"""Families: the variance function, the deviance, and each row's terms under any link."""

from math import inf, log, nan, pi
from typing import NamedTuple

import numpy as np

from glmref.foundations.links import BaseLink
from glmref.numerics.arrays import Interval, Mask, Vector
from glmref.numerics.stirling import factorial_rest, stirling

CALL = 'glmref.fit(X, y, "log", family="gamma")'


class Terms(NamedTuple):
    """What each row contributes to the likelihood and its derivatives.

    Attributes:
        eta: The linear predictor.
        mu: The mean.
        r: The residual y - mu.
        q: The score weight m' / V.
        q_dot: The derivative of q in eta.
        W: The Fisher weight m'^2 / V.
        d: The unit deviance.
    """

    eta: Vector
    mu: Vector
    r: Vector
    q: Vector
    q_dot: Vector
    W: Vector
    d: Vector


class Family:
    """A family defines V and V', and then either `deviance` or `terms` of its own."""

    name: str
    means: Interval = (-inf, inf)  # the open interval in which mu lies
    dispersion: float | None = None  # phi if the family fixes it

    def variance(self, mu: Vector) -> tuple[Vector, Vector]:
        """V and V'."""
        raise NotImplementedError

    def deviance(self, y: Vector, mu: Vector) -> Vector:
        """The unit deviance: twice the integral of (y - v) / V(v) from mu to y."""
        raise NotImplementedError

    def terms(self, y: Vector, eta: Vector, link: BaseLink) -> Terms:
        """Each row's terms, with unit weight and phi = 1."""
        mu, m1, m2 = link.mean(eta)
        V, V1 = self.variance(mu)
        q = m1 / V
        return Terms(eta, mu, y - mu, q, m2 / V - q * q * V1, q * m1, self.deviance(y, mu))

    def supports(self, y: Vector) -> Mask:
        """Which responses the family can produce."""
        return (self.means[0] <= y) & (y <= self.means[1])

    def finite_at(self, y: Vector, mu: float) -> Mask:
        """Which rows keep a finite deviance as their mean tends to mu."""
        finite: Mask = (y == mu) | (self.means[0] < mu < self.means[1])
        return finite

    def concave(self, link: BaseLink) -> bool:
        """Whether the log-likelihood is known to be concave in beta, whatever the data."""
        return False

    def loglik(self, y: Vector, w: Vector, deviance: float) -> float:
        """The log-likelihood of a fit with this deviance, or NaN if there is no density."""
        return nan

    def __repr__(self) -> str:
        return self.name


class Gaussian(Family):
    """V = 1."""

    name = "gaussian"

    def variance(self, mu: Vector) -> tuple[Vector, Vector]:
        return np.ones_like(mu), np.zeros_like(mu)

    def deviance(self, y: Vector, mu: Vector) -> Vector:
        return (y - mu) ** 2

    def concave(self, link: BaseLink) -> bool:
        return link.power == 1

    def loglik(self, y: Vector, w: Vector, deviance: float) -> float:
        n = len(y)
        return float(np.log(w).sum() - n * (np.log(2 * pi * deviance / n) + 1)) / 2


class Binomial(Family):
    """V = mu (1 - mu), for a proportion y whose weight is the number of trials."""

    name, means, dispersion = "binomial", (0, 1), 1.0

    def variance(self, mu: Vector) -> tuple[Vector, Vector]:
        return mu * (1 - mu), 1 - 2 * mu

    def terms(self, y: Vector, eta: Vector, link: BaseLink) -> Terms:
        (mu, log_mu, A, A_dot), (rest, log_rest, B, B_dot) = link.log_pair(eta)
        fails = 1.0 - y
        d = -2.0 * (y * log_mu + fails * log_rest)  # for y = 0 or 1
        if y.dot(fails):
            mixed = (y * fails).nonzero()[0]
            # The Poisson deviances of the two shares, which lose no digits as mu nears y.
            d[mixed] = 0
            for share, log_fitted in ((y[mixed], log_mu[mixed]), (fails[mixed], log_rest[mixed])):
                v = log_fitted - np.log(share)
                d[mixed] += 2 * share * (np.expm1(v) - v)
        return Terms(eta, mu, y * rest - fails * mu, A - B, A_dot - B_dot, -A * B, d)

    def concave(self, link: BaseLink) -> bool:
        return link.log_concave

    def loglik(self, y: Vector, w: Vector, deviance: float) -> float:
        saturated = factorial_rest(w) - factorial_rest(w * y) - factorial_rest(w * (1 - y))
        return float(saturated.sum()) - deviance / 2


class PowerVariance(Family):
    """V = mu^xi for xi >= 1, the pattern of the Poisson, Gamma and inverse Gaussian families."""

    means = (0, inf)
    xi: float

    def variance(self, mu: Vector) -> tuple[Vector, Vector]:
        return mu**self.xi, self.xi * mu ** (self.xi - 1)

    def terms(self, y: Vector, eta: Vector, link: BaseLink) -> Terms:
        xi, zero = self.xi, y == 0
        mu, log_mu, A, A_dot = link.log_mean(eta)
        ratio = mu ** (1 - xi)  # mu / V
        v = (log_mu - np.log(y + zero)) * ~zero  # log(mu / y), or 0 where y is 0
        d = 2 * y ** (2 - xi) * (box_cox(v, 2 - xi) - box_cox(v, 1 - xi))
        if xi < 2:
            d += zero * (2 / (2 - xi) * mu ** (2 - xi))
        q = A * ratio
        return Terms(eta, mu, y - mu, q, (A_dot + (1 - xi) * A * A) * ratio, q * (A * mu), d)

    def supports(self, y: Vector) -> Mask:
        return y >= 0 if self.xi < 2 else y > 0

    def finite_at(self, y: Vector, mu: float) -> Mask:
        return super().finite_at(y, mu) | (mu == inf and self.xi > 2)

    def concave(self, link: BaseLink) -> bool:
        return link.power is not None and 1 - self.xi <= link.power <= 2 - self.xi


def box_cox(v: Vector, k: float) -> Vector:
    """(exp(k v) - 1) / k, which tends to v as k tends to 0."""
    return np.expm1(k * v) / k if k else v


class Poisson(PowerVariance):
    """V = mu."""

    name, xi, dispersion = "poisson", 1, 1.0

    def loglik(self, y: Vector, w: Vector, deviance: float) -> float:
        return -float(w @ factorial_rest(y)) - deviance / 2


class Gamma(PowerVariance):
    """V = mu^2."""

    name, xi = "gamma", 2

    def loglik(self, y: Vector, w: Vector, deviance: float) -> float:
        nu = w.sum() / deviance  # the shape, 1 / phi
        return float(w @ (np.log(nu / (2 * pi)) / 2 - stirling(nu) - np.log(y)) - w.sum() / 2)


class InverseGaussian(PowerVariance):
    """V = mu^3."""

    name, xi = "inverse_gaussian", 3

    def loglik(self, y: Vector, w: Vector, deviance: float) -> float:
        phi = deviance / w.sum()
        return -float(w @ (log(2 * pi) + np.log(phi) + 3 * np.log(y) + 1)) / 2


FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (Gaussian(), Binomial(), Poisson(), Gamma(), InverseGaussian())
}
