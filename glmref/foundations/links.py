"""Links: g, its inverse m, and derivatives in eta that stay accurate in the tails."""

from collections.abc import Callable
from math import inf, isfinite, pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import exprel, logit, ndtri

from glmref.errors import InputError
from glmref.numerics.arrays import Interval, Vector
from glmref.numerics.logarithms import scaled_tail

CALL = 'glmref.fit(X, y, "probit")'

Function = Callable[[Vector], Vector]


class LogForm(NamedTuple):
    """A positive function of eta, its logarithm, and that logarithm's first two derivatives."""

    value: Vector
    log: Vector
    slope: Vector
    curvature: Vector


def log_form(value: Vector, first: Vector, second: Vector) -> LogForm:
    """The log form of a function, from its value and first two derivatives."""
    slope = first / value
    return LogForm(value, np.log(value), slope, second / value - slope * slope)


class BaseLink:
    """What a family asks of a link. A link defines `g`, and `mean` or `log_pair`."""

    name: str
    means: Interval = (-inf, inf)  # the means that it can give
    etas: Interval = (-inf, inf)  # the linear predictors that it accepts
    power: float | None = None  # k if g is a multiple of mu^k, and 0 for the logarithm
    log_concave = False  # whether log(mu) and log(1 - mu) are both concave in eta

    def g(self, mu: Vector) -> Vector:
        """The link itself: eta from mu."""
        raise NotImplementedError

    def mean(self, eta: Vector) -> tuple[Vector, Vector, Vector]:
        """m, m' and m''."""
        mu, _, A, A_dot = self.log_pair(eta)[0]
        return mu, mu * A, mu * (A_dot + A * A)

    def log_mean(self, eta: Vector) -> LogForm:
        """The log form of mu."""
        return self.log_pair(eta)[0] if self.means == (0, 1) else log_form(*self.mean(eta))

    def log_pair(self, eta: Vector) -> tuple[LogForm, LogForm]:
        """The log forms of mu and of 1 - mu."""
        mu, m1, m2 = self.mean(eta)
        return log_form(mu, m1, m2), log_form(1 - mu, -m1, -m2)._replace(log=np.log1p(-mu))

    def __repr__(self) -> str:
        return self.name


class Link(BaseLink):
    """A link of your own, from four functions that take and return arrays.

    Args:
        g: The link.
        dg: Its first derivative in mu.
        d2g: Its second derivative in mu.
        inverse: Its inverse, mu from eta.
        name: What summaries call it.
        means: The open interval of means on which g is defined, if narrower than the family's.
    """

    def __init__(
        self,
        g: Function,
        dg: Function,
        d2g: Function,
        inverse: Function,
        *,
        name: str = "custom",
        means: Interval = (-inf, inf),
    ) -> None:
        self.function, self.dg, self.d2g, self.inverse = g, dg, d2g, inverse
        # Methods know the built-in links by name, so this one must not pass for one of them.
        self.name, self.means = f"own {name}" if name in LINKS else name, means

    def g(self, mu: Vector) -> Vector:
        return self.function(mu)

    def mean(self, eta: Vector) -> tuple[Vector, Vector, Vector]:
        mu = self.inverse(eta)
        # An inverse may answer for an eta that g never gives, as eta^2 does for eta < 0.
        miss = np.abs(self.g(mu) - eta)
        mu = np.where((miss > 0.1 * np.abs(eta) + 1e-8) & (miss < inf), np.nan, mu)
        m1 = np.ones_like(mu) / self.dg(mu)
        return mu, m1, -self.d2g(mu) * m1 * m1 * m1


class Identity(BaseLink):
    """g = mu."""

    name, power, log_concave = "identity", 1, True

    def g(self, mu: Vector) -> Vector:
        return mu

    def mean(self, eta: Vector) -> tuple[Vector, Vector, Vector]:
        return eta, np.ones_like(eta), np.zeros_like(eta)


class Log(BaseLink):
    """g = log(mu)."""

    name, means, power, log_concave = "log", (0, inf), 0, True

    def g(self, mu: Vector) -> Vector:
        return np.log(mu)

    def mean(self, eta: Vector) -> tuple[Vector, Vector, Vector]:
        mu = np.exp(eta)
        return mu, mu, mu

    def log_mean(self, eta: Vector) -> LogForm:
        return LogForm(np.exp(eta), eta, np.ones_like(eta), np.zeros_like(eta))

    def log_pair(self, eta: Vector) -> tuple[LogForm, LogForm]:
        lower = self.log_mean(eta)
        return lower, log_form(-np.expm1(eta), -lower.value, -lower.value)


class Reciprocal(BaseLink):
    """g = sign / mu, for means of either sign."""

    power = -1

    def __init__(self, sign: float, name: str) -> None:
        self.sign, self.name = sign, name

    def g(self, mu: Vector) -> Vector:
        return self.sign / mu

    def mean(self, eta: Vector) -> tuple[Vector, Vector, Vector]:
        mu = self.sign / eta
        return mu, -mu / eta, 2 * mu / eta / eta


class Power(BaseLink):
    """The link g = mu^k, for positive mu and eta.

    Args:
        k: The exponent, which may be any number but zero.
    """

    means = etas = (0, inf)

    def __init__(self, k: float) -> None:
        if not isinstance(k, int | float | np.number) or k == 0 or not isfinite(k):
            raise InputError(f'Power needs a finite, nonzero k, not {k!r}. For k = 0, use "log".')
        self.k = self.power = float(k)
        self.log_concave = 0 < self.k <= 1
        self.name = f"Power({k:g})"

    def g(self, mu: Vector) -> Vector:
        return mu**self.k

    def mean(self, eta: Vector) -> tuple[Vector, Vector, Vector]:
        mu = eta ** (1 / self.k)
        m1 = mu / (self.k * eta)
        return mu, m1, (1 / self.k - 1) * m1 / eta


class Logit(BaseLink):
    """g = log(mu / (1 - mu))."""

    name, means, log_concave = "logit", (0, 1), True

    def g(self, mu: Vector) -> Vector:
        return logit(mu)

    def log_pair(self, eta: Vector) -> tuple[LogForm, LogForm]:
        left, right = np.minimum(eta, 0.0), np.minimum(-eta, 0.0)
        shared = np.log1p(np.exp(left + right))  # the exponent is -|eta|, so it cannot overflow
        log_mu, log_rest = left - shared, right - shared
        mu, rest = np.exp(log_mu), np.exp(log_rest)
        B = -mu
        curvature = B * rest
        return LogForm(mu, log_mu, rest, curvature), LogForm(rest, log_rest, B, curvature)


class Probit(BaseLink):
    """g = the standard normal quantile of mu."""

    name, means, log_concave = "probit", (0, 1), True

    def g(self, mu: Vector) -> Vector:
        return ndtri(mu)

    def log_pair(self, eta: Vector) -> tuple[LogForm, LogForm]:
        # Work out the smaller of mu and 1 - mu, which is Phi(-z), then the larger from it.
        z = np.abs(eta)
        scaled = scaled_tail(z)  # 2 Phi(-z) exp(z^2 / 2), which never underflows
        log_small, hazard = np.log(scaled / 2) - z * z / 2, sqrt(2 / pi) / scaled
        bend = hazard * (z - hazard)
        far = np.flatnonzero(z > 200)  # z - hazard cancels there, so use its series
        bend[far] = -1 + z[far] ** -2.0 - 6 * z[far] ** -4.0
        small = np.exp(log_small)
        large, log_large = 1 - small, np.log1p(-small)
        slope = hazard * small / large
        lower = LogForm(small, log_small, hazard, bend)
        upper = LogForm(large, log_large, slope, -slope * (z + slope))
        right = np.flatnonzero(eta > 0)  # there mu is the larger one
        for low, up in zip(lower, upper, strict=True):
            low[right], up[right] = up[right], low[right]
        return lower, upper._replace(slope=-upper.slope)


class Cloglog(BaseLink):
    """g = log(-log(1 - mu))."""

    name, means, log_concave = "cloglog", (0, 1), True

    def g(self, mu: Vector) -> Vector:
        return np.log(-np.log1p(-mu))

    def log_pair(self, eta: Vector) -> tuple[LogForm, LogForm]:
        e = np.exp(eta)
        mu, A = -np.expm1(-e), 1 / exprel(e)
        log_mu = np.log(mu, out=eta.copy(), where=eta > -40)  # further left, log(mu) is eta
        np.log1p(-np.exp(-e), out=log_mu, where=eta > 0)  # there mu rounds towards 1
        gap = 1 - A
        near = e < 0.01  # 1 - A cancels there, so use its series
        gap[near] = e[near] / 2 - e[near] ** 2 / 12 + e[near] ** 4 / 720
        return LogForm(mu, log_mu, A, A * (gap - e)), LogForm(np.exp(-e), -e, -e, -e)


class Cauchit(BaseLink):
    """g = tan(pi (mu - 1/2))."""

    name, means = "cauchit", (0, 1)

    def g(self, mu: Vector) -> Vector:
        return np.tan(pi * (mu - 0.5))

    def log_pair(self, eta: Vector) -> tuple[LogForm, LogForm]:
        m1 = 1 / (pi * (1 + eta * eta))
        m2 = -2 * pi * eta * m1 * m1
        mu, rest = np.arctan2(1, -eta) / pi, np.arctan2(1, eta) / pi  # no 1/2 to cancel
        return log_form(mu, m1, m2), log_form(rest, -m1, -m2)


def _named(link: BaseLink, name: str) -> BaseLink:
    link.name = name
    return link


LINKS: dict[str, BaseLink] = {
    link.name: link
    for link in (
        Identity(),
        Log(),
        Logit(),
        Probit(),
        Cloglog(),
        Cauchit(),
        Reciprocal(1, "inverse"),
        Reciprocal(-1, "negative_inverse"),
        _named(Power(0.5), "sqrt"),
        _named(Power(-2), "inverse_squared"),
    )
}
