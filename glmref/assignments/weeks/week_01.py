"""The derivatives of the inverse link, and the working weight."""

from glmref.assignments.draws import in_turn, regression
from glmref.assignments.model import Model
from glmref.assignments.part import (
    NO_PHI,
    PHI_INVERTED,
    UNWEIGHTED,
    Inputs,
    Part,
    Random,
    altered,
    flipped,
    instead,
    misread,
)
from glmref.assignments.row_slips import FOURTH_POWER, SECOND_POWER, WEIGHT_SLIPS
from glmref.foundations.links import LINKS
from glmref.numerics.arrays import Vector

AT_ETA = "A derivative of g is evaluated at eta, but g is a function of mu."


def mean_slope(eta: Vector, model: Model) -> Vector:
    return LINKS[model.link].mean(eta)[1]


def mean_curvature(eta: Vector, model: Model) -> Vector:
    return LINKS[model.link].mean(eta)[2]


def working_weight(eta: Vector, w: Vector, phi: float, model: Model) -> Vector:
    return w * model.problem(eta[:, None], model.m(eta)).evaluate(eta).W / phi


def draw(random: Random, turn: int) -> Inputs:
    return regression(random, in_turn(turn), "eta model", n=8)


PARTS = (
    Part(
        mean_slope,
        draw,
        (
            altered("That is g' itself, and not the slope of its inverse.", lambda m1, _: 1 / m1),
            instead(AT_ETA, lambda a: 1 / a.model.dg(a.eta)),
        ),
    ),
    Part(
        mean_curvature,
        draw,
        (
            altered(SECOND_POWER, lambda m2, a: m2 / mean_slope(a.eta, a.model)),
            altered(FOURTH_POWER, lambda m2, a: m2 * mean_slope(a.eta, a.model)),
            flipped("Differentiating 1/g' brings a minus."),
            instead(
                "m' is the reciprocal of g', but m'' is not that of g''. Differentiate m' again.",
                lambda a: 1 / a.model.d2g(a.model.m(a.eta)),
            ),
            instead(AT_ETA, lambda a: -a.model.d2g(a.eta) / a.model.dg(a.eta) ** 3),
        ),
    ),
    Part(
        working_weight,
        lambda random, turn: regression(random, in_turn(turn), "eta w phi model", n=8),
        (
            NO_PHI,
            PHI_INVERTED,
            UNWEIGHTED,
            *WEIGHT_SLIPS,
            altered("That is the variance. W is its reciprocal.", lambda W, _: 1 / W),
            misread(
                "w is on the wrong side of a fraction: a heavier row has less variance.",
                lambda a: {"w": 1 / a.w},
            ),
        ),
    ),
)
