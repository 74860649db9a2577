"""Slips in a row's terms, which then run through the cards' own code."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glmref.assignments.model import Model
from glmref.assignments.part import Slip, misread
from glmref.foundations.families import Family, Terms
from glmref.foundations.links import BaseLink
from glmref.numerics.arrays import Vector

Twist = Callable[[Terms, Model], dict[str, Vector]]  # the terms that come out wrong


class TwistedFamily(Family):
    """A family, some of whose terms are replaced."""

    name = "twisted"

    def __init__(self, right: Family, model: Model, twist: Twist) -> None:
        self.right, self.model, self.twist, self.means = right, model, twist, right.means

    def variance(self, mu: Vector) -> tuple[Vector, Vector]:
        return self.right.variance(mu)

    def terms(self, y: Vector, eta: Vector, link: BaseLink) -> Terms:
        terms = self.right.terms(y, eta, link)
        return terms._replace(**self.twist(terms, self.model))


@dataclass(frozen=True)
class TwistedModel(Model):
    """A model whose problems have such a family."""

    twist: Twist

    def _family(self) -> Family:
        return TwistedFamily(super()._family(), self, self.twist)


def twisted(hint: str, twist: Twist) -> Slip:
    """The slip of getting these terms wrong."""
    return misread(hint, lambda a: {"model": TwistedModel(a.model.family, a.model.link, twist)})


def _curvature(sign: int, power: int) -> Twist:
    """q_dot as it comes out if m'' is taken to be sign x g'' / g'^power."""

    def twist(t: Terms, model: Model) -> dict[str, Vector]:
        m2 = sign * model.d2g(t.mu) / model.dg(t.mu) ** power
        return {"q_dot": m2 / model.V(t.mu) - t.q**2 * model.dV(t.mu)}

    return twist


SECOND_POWER = (
    "m'' has a wrong power of g', one too few. g' is a function of mu, so differentiating it in "
    "eta brings a factor dmu/deta."
)
FOURTH_POWER = "m'' has a wrong power of g', one too many. The factor dmu/deta enters only once."
UNSQUARED = "W has a wrong power of g': the slope m' enters it twice."
CANONICAL = "holds only for a canonical link."

WEIGHT_SLIPS = (
    twisted(UNSQUARED, lambda t, _: {"W": t.q}),
    twisted(
        "W has g' where m' belongs. Each is the reciprocal of the other.",
        lambda t, model: {"W": model.dg(t.mu) ** 2 / model.V(t.mu)},
    ),
    twisted(f"W = V(mu) {CANONICAL}", lambda t, model: {"W": model.V(t.mu)}),
)
CURVATURE_SLIPS = (
    twisted(
        "The residual term r q_dot is dropped, which leaves the expected information. The two "
        "agree only for a canonical link.",
        lambda t, _: {"q_dot": np.zeros(len(t.q))},
    ),
    twisted(
        "The residual term r q_dot has a flipped sign. Check that r is y - mu, and that r q_dot "
        "and W enter H with opposite signs.",
        lambda t, _: {"q_dot": -t.q_dot},
    ),
    twisted(SECOND_POWER, _curvature(-1, 2)),
    twisted(FOURTH_POWER, _curvature(-1, 4)),
    twisted("m'' has a flipped sign. Differentiating 1/g' brings a minus.", _curvature(1, 3)),
    twisted(
        "q_dot lacks its term in V'. V(mu) depends on eta too, so use the quotient rule.",
        lambda t, model: {"q_dot": t.q_dot + t.q**2 * model.dV(t.mu)},
    ),
)
NO_SCORE_WEIGHT = twisted(
    f"The score weight q is missing. A row score of y - mu {CANONICAL}",
    lambda t, _: {"q": np.ones(len(t.q))},
)
WRONG_WAY = twisted(
    "The step has a flipped sign. The score points uphill on the log-likelihood, and the gradient "
    "of the loss points the other way.",
    lambda t, _: {"q": -t.q},
)
