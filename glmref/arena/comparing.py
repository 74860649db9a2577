"""`compare`: many methods on the same data, scored by one objective."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glmref.arena.agreement import agreements
from glmref.arena.comparison import Comparison
from glmref.arena.entrants import SHARED, Entrant, enter
from glmref.arena.referee import Referee
from glmref.arena.scoring import scored, standings
from glmref.arena.trial import Trial
from glmref.errors import AliasWarning, NoFiniteEstimate
from glmref.interface import progress
from glmref.interface.choices import LinkChoice, MethodChoice
from glmref.interface.fitting import fit
from glmref.interface.request import Request, read_request, warn_of_aliases
from glmref.numerics.counting import whole
from glmref.numerics.penalty_base import constant

Listed = MethodChoice | None | tuple[MethodChoice, Mapping[str, Any]]


def compare(
    X: ArrayLike,
    y: ArrayLike,
    link: LinkChoice,
    *,
    methods: Listed | Iterable[Listed] | Mapping[str, Listed] = None,
    time_limit: float | None = 3.0,
    **config: Any,
) -> Comparison:
    """Run several methods on the same data, and compare their costs and their estimates.

    Args:
        X: The design, as for `fit`.
        y: The response.
        link: The link.
        methods: A list of methods, or a dict of them by the names to show. Each is what `fit`
            takes as `method`, or a pair of that and a dict of its options. `"default"` is the
            default recipe, and `"all"` is that and every eligible card, which is what runs if
            `methods` is left out.
        time_limit: The seconds after which a named method is given no further step, or `None`.
        **config: Any other argument of `fit`. A method's option goes to every method that has it.

    Raises:
        InputError: An argument is unusable for every method. A method that refuses or fails by
            itself raises nothing, and is listed with its reason.
    """
    limit = inf if time_limit in (None, inf) else constant("time_limit", time_limit, 0, above=True)
    whole("seed", config.get("seed", 0), least=0)
    shared = {key: value for key, value in config.items() if key in SHARED}
    fitter = partial(fit, X, y, link)
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", AliasWarning)
        request = read_request(X, y, link, **{k: v for k, v in shared.items() if k != "lam"})
        request.data.require_finite_design()
        entrants, ineligible = enter(methods, request, config)
        referee = None
        if any(entrant.ranked for entrant in entrants):
            try:
                referee = Referee(fitter, shared)
            except NoFiniteEstimate:  # not even for the null model, as each method will report
                referee = None
        penalty = request.penalty.kind.name if request.penalty else None
        entries = []
        with progress.meter("compare") as show:
            for done, entrant in enumerate(entrants):
                show(done, len(entrants))
                awaited = None if shared.get("lam") == 0 else penalty
                result = Trial(fitter, _started(entrant, referee), awaited, limit).run()
                entries.append(scored(entrant, result, request, referee))
        ordered = standings(entries, referee, request.tol)
        estimates = {entry.method: entry.beta for entry in ordered if entry.beta is not None}
        agreement = agreements(estimates, request)
    warn_of_aliases(referee.aliased if referee else ())
    title, names = _title(request, shared.get("lam")), request.layout.names
    return Comparison(title, names, ordered, ineligible, _notes(referee), agreement)


def _started(entrant: Entrant, referee: Referee | None) -> Entrant:
    """The entrant with the common start, where that has a meaning for it."""
    method, start = entrant.method, entrant.config.get("start")
    if method is None:
        return entrant
    if method.homotopy or method.corrects:
        start = None
    elif start is None and entrant.ranked and referee and not referee.penalized:
        start = referee.start  # with a penalty, `fit` starts everyone from the null model itself
    return replace(entrant, config=entrant.config | {"start": start})


def _title(request: Request, lam: Any) -> str:
    n, p = len(request.data.keep(request.data.y)), len(request.layout.names)
    title = f"{request.family.name} family, {request.link.name} link, {n} rows, {p} coefficients"
    if request.penalty is None or not isinstance(lam, int | float | np.number):
        return title
    return f"{title}, {request.penalty.kind.name} penalty, lam = {lam:.4g}"


def _notes(referee: Referee | None) -> tuple[str, ...]:
    if referee is None:
        return ()
    notes = []
    if not referee.attained:
        notes.append("The objective has no minimum, so there are no gaps.")
    elif not referee.proved:
        notes.append("The default fit failed, so gaps are from the lowest objective found.")
    elif not referee.convex:
        notes.append(
            "The objective is not known to be convex. Gaps are from the lowest value found, which "
            "is not proved global."
        )
    if referee.aliased:
        notes.append(f"Left out as combinations of earlier columns: {', '.join(referee.aliased)}.")
    return tuple(notes)
