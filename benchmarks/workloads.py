"""Simulated data, and a loss that scores every library's estimate alike."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, log_ndtr, ndtr

import glmref
from glmref.numerics.arrays import Matrix, Vector

FAMILY = {"logit": "binomial", "probit": "binomial", "log": "gamma"}


@dataclass(frozen=True)
class Workload:
    """A design whose first column is ones, a response, and the link that produced it."""

    X: Matrix
    y: Vector
    link: str
    w: Vector | None = None

    def fit(self, tol: float | None = None) -> glmref.Fit:
        """glmref, by default with its default settings."""
        family = FAMILY[self.link]
        return glmref.fit(self.X, self.y, self.link, family=family, weights=self.w, tol=tol)

    def loss(self, beta: Vector) -> float:
        """Half the mean deviance, computed without glmref."""
        eta = self.X @ beta
        if self.link == "log":
            ratio = self.y * np.exp(-eta)
            return float(np.average(ratio - np.log(ratio) - 1, weights=self.w))
        log_cdf = log_expit if self.link == "logit" else log_ndtr
        return -float(np.average(log_cdf((2 * self.y - 1) * eta), weights=self.w))


def autocorrelate(X: Matrix) -> None:
    """Give independent standard normal columns an AR(1) correlation of 0.6, in place."""
    for j in range(1, X.shape[1]):
        X[:, j] = 0.6 * X[:, j - 1] + 0.8 * X[:, j]


def columns(kind: str, n: int, p: int, rng: np.random.Generator) -> Matrix:
    """Columns of one of the kinds that the performance page describes."""
    X = rng.standard_normal((n, p))
    if kind == "equicorrelated":
        return (X + rng.standard_normal((n, 1))) / np.sqrt(2)
    if kind == "five latent factors":
        return 0.3 * X + rng.standard_normal((n, 5)) @ rng.standard_normal((5, p)) / np.sqrt(5)
    if kind == "dummies":  # of factors with eleven levels, each 0.7 times as common as the last
        odds = 0.7 ** np.arange(11)
        levels = rng.choice(11, (n, p // 10), p=odds / odds.sum())
        return 1.0 * (levels[:, :, None] == np.arange(1, 11)).reshape(n, p)
    autocorrelate(X)
    if kind == "rare dummies":
        X[:, -5:] = rng.random((n, 5)) < 30 / n
    return np.exp(X) / 2 if kind == "lognormal" else X


def simulate(link: str, n: int, p: int, seed: int = 0, kind: str = "") -> Workload:
    """Columns with AR(1) correlation 0.6 by default, and a linear predictor of variance about 1."""
    rng = np.random.default_rng(seed)
    X = columns(kind, n, p, rng)
    X[:, 0] = 1
    eta = X @ (rng.standard_normal(p) / np.sqrt(p))
    if link == "log":
        return Workload(X, rng.gamma(2, np.exp(eta) / 2), link)
    return Workload(X, 1.0 * (rng.random(n) < (expit if link == "logit" else ndtr)(eta)), link)
