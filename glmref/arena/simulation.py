"""Seeded data for the arena's simulated problems."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from glmref.numerics.arrays import Matrix, Vector

Draw = Callable[[np.random.Generator, Vector], Any]  # responses, given their linear predictors


def simulate(
    seed: int, shape: tuple[int, int], beta: Sequence[float], draw: Draw, rho: float = 0.0
) -> dict[str, Any]:
    """X, with a column of ones first, and y. Coefficients beyond those given are zero.

    The other columns are standard normal, and those k apart have the correlation rho^k.
    """
    rng = np.random.default_rng(seed)
    X: Matrix = rng.standard_normal(shape)
    for j in range(2, shape[1]):
        X[:, j] = rho * X[:, j - 1] + np.sqrt(1 - rho**2) * X[:, j]
    X[:, 0] = 1
    return {"X": X, "y": np.asarray(draw(rng, X[:, : len(beta)] @ beta), dtype=float)}


def normal(rng: np.random.Generator, eta: Vector) -> Any:
    """Gaussian responses of unit variance, with the identity link."""
    return rng.normal(eta)


def bernoulli(rng: np.random.Generator, eta: Vector) -> Any:
    """Binary responses, with the logit link."""
    return rng.random(len(eta)) < expit(eta)


def counts(rng: np.random.Generator, eta: Vector) -> Any:
    """Poisson responses, with the log link."""
    return rng.poisson(np.exp(eta))


def claims(rng: np.random.Generator, eta: Vector) -> Any:
    """Tweedie responses of power 1.5, with the log link: Poisson sums of exponential amounts."""
    root = np.exp(eta / 2)
    return rng.gamma(rng.poisson(root), root)
