"""A family and a link, as the plain functions that a student's code is handed."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from glmref.errors import unknown
from glmref.foundations.families import FAMILIES, Family
from glmref.foundations.likelihood import Problem
from glmref.foundations.links import LINKS
from glmref.numerics.arrays import Matrix, Vector


@dataclass(frozen=True)
class Model:
    """A family and a link, by name. Each function takes a number or an array."""

    family: str
    link: str

    def __post_init__(self) -> None:
        for kind, name, known in (("family", self.family, FAMILIES), ("link", self.link, LINKS)):
            if name not in known:
                raise unknown(kind, name, known)

    def g(self, mu: ArrayLike) -> Vector:
        """The link."""
        return _each(LINKS[self.link].g, mu)

    def dg(self, mu: ArrayLike) -> Vector:
        """g', its derivative in mu."""
        return 1 / self._mean(self.g(mu), 1)

    def d2g(self, mu: ArrayLike) -> Vector:
        """g'', its second derivative in mu."""
        return -self._mean(self.g(mu), 2) * self.dg(mu) ** 3

    def m(self, eta: ArrayLike) -> Vector:
        """The inverse link."""
        return self._mean(eta, 0)

    def V(self, mu: ArrayLike) -> Vector:
        """The variance function."""
        return _each(lambda v: FAMILIES[self.family].variance(v)[0], mu)

    def dV(self, mu: ArrayLike) -> Vector:
        """V', its derivative in mu."""
        return _each(lambda v: FAMILIES[self.family].variance(v)[1], mu)

    def problem(
        self,
        X: Matrix,
        y: Vector,
        w: Vector | None = None,
        offset: Vector | None = None,
        phi: float | None = 1.0,
    ) -> Problem:
        """What the cards' modules take. With `phi=None`, they estimate the dispersion."""
        family = copy(self._family())
        family.dispersion = phi
        return Problem(X, y, family, LINKS[self.link], np.ones(len(y)) if w is None else w, offset)

    def _family(self) -> Family:
        return FAMILIES[self.family]

    def _mean(self, eta: ArrayLike, order: int) -> Vector:
        return _each(lambda v: LINKS[self.link].mean(v)[order], eta)


def _each(function: Callable[[Vector], Vector], values: ArrayLike) -> Vector:
    """Apply a function of vectors to a copy of anything, and keep its shape."""
    array = np.array(values, dtype=float)
    return np.reshape(function(array.ravel()), array.shape)[()]
