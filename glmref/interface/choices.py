"""Turns the names of links, families and methods into the things themselves."""

from collections.abc import Callable, Collection, Iterator
from inspect import Parameter, signature
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glmref.classical.quasi_likelihood import QUASI_FAMILIES
from glmref.errors import InputError, unknown
from glmref.foundations.families import FAMILIES, Family
from glmref.foundations.likelihood import ranges
from glmref.foundations.links import LINKS, BaseLink, Link
from glmref.foundations.penalties import Penalty
from glmref.interface import arrays, catalogue
from glmref.interface.own_functions import require_vectorized
from glmref.numerics.declaration import EVERY, Method

LinkChoice = str | BaseLink
FamilyChoice = str | Family | None
PenaltyChoice = str | Penalty | None
MethodChoice = str | Method | Callable[..., Iterator[Any]]

NAMED_FAMILIES = FAMILIES | QUASI_FAMILIES
# A name is not enough for these families. Each has the call that it needs.
UNNAMED_FAMILIES = {
    "negative_binomial": 'To estimate theta, pass method="negative-binomial" and no family. To '
    "fix it, pass family=glmref.NegativeBinomial(theta).",
    "tweedie": "Pass family=glmref.Tweedie(power), such as glmref.Tweedie(1.5).",
    "quasi": "Pass family=glmref.Quasi(V, dV), with the variance function and its derivative.",
}
PENALTY_CONSTANTS = {
    "alpha": "ElasticNet(alpha)",
    "l1_ratio": "ElasticNet(l1_ratio)",
    "gamma": "MCP(gamma)",
    "a": "SCAD(a)",
    "groups": "GroupLasso(groups)",
}
USUAL_FAMILY = {
    "identity": "gaussian",
    "logit": "binomial",
    "probit": "binomial",
    "cloglog": "binomial",
    "cauchit": "binomial",
    "log": "poisson",
    "inverse": "gamma",
    "negative_inverse": "gamma",
    "inverse_squared": "inverse_gaussian",
}


def choose(kind: str, name: object, known: Collection[str]) -> str:
    """The known name that this one stands for, whatever its letter case."""
    if not isinstance(name, str) or name.lower() not in known:
        raise unknown(kind, name, known)
    return name.lower()


def model(link: LinkChoice, family: FamilyChoice, y: ArrayLike) -> tuple[BaseLink, Family]:
    """The link and the family. An unnamed family follows from the link, never from the data."""
    if not isinstance(link, BaseLink):
        link = LINKS[choose("link", link, LINKS)]
    if isinstance(link, Link):
        require_vectorized(link)
    if family is None:
        family = _usual_family(link, y)
    if not isinstance(family, Family):
        family = _named_family(family)
    (low, high), _ = ranges(family, link)
    if not low < high:
        raise InputError(
            f"The {link.name} link gives means in {link.means}, and the {family.name} family "
            f"needs them in {family.means}."
        )
    return link, family


def _named_family(name: object) -> Family:
    letters = "".join(filter(str.isalpha, getattr(name, "__name__", str(name)).lower()))
    for family, call in UNNAMED_FAMILIES.items():
        if letters == family.replace("_", ""):
            raise InputError(f"The {family} family needs more than its name. {call}")
    return NAMED_FAMILIES[choose("family", name, [*NAMED_FAMILIES, *UNNAMED_FAMILIES])]


def _usual_family(link: BaseLink, y: ArrayLike) -> str:
    if link.name not in USUAL_FAMILY:
        raise InputError(
            f"The {link.name} link needs family=, one of: {', '.join(NAMED_FAMILIES)}."
        )
    if link.name == "log":
        values = np.atleast_1d(arrays.numbers("y", y))
        rule = (
            "not a count, so the log link does not imply the Poisson family. Pass family=, such "
            'as "gamma", "gaussian", "binomial", or "poisson" for rates.'
        )
        arrays.require("y", values, ~((values < 0) | (values % 1 > 0)), rule, *arrays.labels_of(y))
    return USUAL_FAMILY[link.name]


def method(choice: MethodChoice) -> tuple[str, Method]:
    """The method's name and declaration. A bare generator accepts every model and penalty."""
    if isinstance(choice, Method):
        return method(choice.iterate)[0], choice
    if callable(choice):
        name = getattr(choice, "__name__", "custom")
        for card, declared in catalogue.methods().items():
            if declared.iterate is choice:
                return card, declared
        try:
            signature(choice).bind_partial("problem", "beta")
        except TypeError:
            raise InputError(f"The method {name} must take two arguments: problem, beta.") from None
        return name, Method(choice, penalties=EVERY, budget=10_000)
    card = str(choice).lower().replace("_", "-")
    if card not in catalogue.modules():
        raise unknown("method", choice, catalogue.methods())
    found = catalogue.declaration(card)
    if isinstance(found, str):
        raise InputError(
            f"The {card} card holds no fitting method; it is used like this: {found}\n"
            f"The methods are: {', '.join(catalogue.methods())}."
        )
    return card, found


def require_accepted(
    name: str,
    declared: Method,
    family: Family,
    link: BaseLink,
    penalty: str | None,
    *,
    streams: bool = False,
) -> None:
    """Refuse a model or a penalty that the method does not declare, naming the methods that do."""
    if declared.accepts(family.name, link.name, penalty):
        return
    able = [
        card
        for card, other in catalogue.methods().items()
        if other.accepts(family.name, link.name, penalty)
        and (penalty or not other.penalty)
        and not other.corrects
        and (other.learner or not streams)
    ]
    fixed = "" if repr(family) == family.name else f", with a fixed family such as {family!r}"
    if declared.accepts(family.name, link.name):
        refusal = f"does not take the {penalty} penalty"
    else:
        refusal = f"does not fit the {family.name} family with the {link.name} link"
        if (declared.families, declared.links) == (("gaussian",), ("identity",)):
            refusal = f"is for least squares, and {refusal}"
    raise InputError(f"The {name} method {refusal}. These do: {', '.join(able)}{fixed}.")


def require_options(
    name: str, declared: dict[str, Any], given: Collection[str], general: Collection[str]
) -> None:
    """Refuse options that the method does not have, and demand those that have no default."""
    for option in given:
        if option not in declared:
            owners = [c for c, m in catalogue.methods().items() if option in m.options]
            if owners:
                raise InputError(
                    f"{option}= is not an option of {name}. It goes with method="
                    f"{' or '.join(map(repr, owners))}."
                )
            if option in PENALTY_CONSTANTS:
                raise InputError(
                    f"{option}= is no argument here. The strength of a penalty is lam=, and its "
                    f"own constants go to its class: penalty=glmref.{PENALTY_CONSTANTS[option]}."
                )
            raise unknown("option", option, [*declared, *general])
    for option, default in declared.items():
        if default is Parameter.empty and option not in given:
            raise InputError(f"The {name} method needs {option}=.")
