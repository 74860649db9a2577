"""Decides who takes part in a comparison, and with which arguments."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from glmref.errors import InputError
from glmref.interface import catalogue, choices
from glmref.interface.fitting import fit
from glmref.interface.request import Request
from glmref.numerics.declaration import Method

DEFAULT, ALL = "default", "all"
SHARED = [
    p.name
    for p in inspect.signature(fit).parameters.values()
    if p.kind is p.KEYWORD_ONLY and p.name != "method"
]


@dataclass(frozen=True)
class Entrant:
    """A method, or `None` for the default recipe, with the arguments that `fit` gets for it.

    Attributes:
        ranked: Whether its goal is the minimum of the shared objective.
    """

    name: str
    method: Method | None
    config: dict[str, Any]
    ranked: bool


def enter(
    methods: object, request: Request, config: dict[str, Any]
) -> tuple[list[Entrant], dict[str, str]]:
    """The entrants, and why each card that `"all"` passes over is not eligible."""
    shared = {key: value for key, value in config.items() if key in SHARED}
    options = {key: value for key, value in config.items() if key not in SHARED}
    listed = _listed(methods)
    everyone = any(_is(choice, ALL) for _, choice, _ in listed)
    chosen = [_resolved(*item) for item in listed if not _is(item[1], ALL)]
    ineligible = {}
    if everyone:
        named, eligible = {name for name, _, _ in chosen}, []
        for card, method in {DEFAULT: None, **catalogue.methods()}.items():
            if card in named:
                continue
            if method and (reason := _obstacle(method, request, config)):
                ineligible[card] = reason
            else:
                eligible.append((card, method, dict[str, Any]()))
        chosen = eligible + chosen

    known = {option: None for _, method, _ in chosen if method for option in method.options}
    choices.require_options("these methods", known, options, [*SHARED, "methods", "time_limit"])
    entrants: dict[str, Entrant] = {}
    for name, method, own in chosen:
        takes = {key: value for key, value in options.items() if method and key in method.options}
        label, copies = name, 1
        while label in entrants:
            label = f"{name} ({(copies := copies + 1)})"
        entrants[label] = Entrant(label, method, shared | takes | own, _ranked(method, config))
    return list(entrants.values()), ineligible


def _is(choice: object, word: str) -> bool:
    return isinstance(choice, str) and choice.lower() == word


def _listed(methods: object) -> list[tuple[str | None, Any, dict[str, Any]]]:
    """Each method with its label, if it was given one, and its own options."""
    if methods is None:
        methods = ALL
    if isinstance(methods, str | Method) or callable(methods) or _has_options(methods):
        methods = [methods]
    if not isinstance(methods, Iterable):
        raise InputError(f"methods is {methods!r}, but must be a list of methods, or a dict.")
    items = methods.items() if isinstance(methods, Mapping) else ((None, m) for m in methods)
    listed = []
    for label, item in items:
        choice, own = item if _has_options(item) else (item, {})
        if _is(choice, ALL) and own:
            raise InputError('Options for "all" go to compare itself, such as epochs=20.')
        for key in own:
            if key in (*SHARED, "method") and key != "seed":
                raise InputError(f"{key}= is the same for every method. Pass it to compare itself.")
        listed.append((None if label is None else str(label), choice, dict(own)))
    if not listed:
        raise InputError("methods is empty. Leave it out to run every eligible method.")
    return listed


def _has_options(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Mapping)


def _resolved(
    label: str | None, choice: Any, own: dict[str, Any]
) -> tuple[str, Method | None, dict[str, Any]]:
    default = choice is None or _is(choice, DEFAULT)
    name, method = (DEFAULT, None) if default else choices.method(choice)
    if isinstance(choice, Method):
        name = next((c for c, other in catalogue.methods().items() if other is choice), name)
    known = dict.fromkeys(method.options if method else ())
    choices.require_options(name, known, own.keys() - {"seed"}, ["seed"])
    return name if label is None else label, method, own


def _obstacle(method: Method, request: Request, config: dict[str, Any]) -> str | None:
    """What, by its declaration, keeps a method from this model."""
    family = request.family
    if method.family is not None and config.get("family") is None:
        family = choices.model(request.link, method.family, request.data.y)[1]
    penalty = request.penalty.kind.name if request.penalty else None
    if not method.accepts(family.name, request.link.name):
        return "another family or link"
    if not method.accepts(family.name, request.link.name, penalty):
        return "another penalty" if method.penalties else "no penalty"
    if method.penalty and not penalty:
        return "a penalty"
    needed = [key for key, default in method.options.items() if default is inspect.Parameter.empty]
    return next((f"{key}=" for key in needed if key not in config), None)


def _ranked(method: Method | None, config: dict[str, Any]) -> bool:
    if method is None:
        return True
    # A learner declares a residual only to ensure its pass, and approximates the same maximum.
    own_equations = method.residual is not None and method.learner is None
    own_family = method.family is not None and config.get("family") is None
    return not (method.corrects or own_equations or own_family)
