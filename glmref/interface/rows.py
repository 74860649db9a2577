"""A fit's residuals and influence, in the user's units and with an entry for every row."""

from dataclasses import replace
from math import nan, sqrt
from numbers import Integral
from typing import TYPE_CHECKING
from zlib import crc32

import numpy as np

from glmref.errors import GLMError, InputError
from glmref.inference import diagnostics
from glmref.inference.diagnostics import Influence
from glmref.interface import choices, distributions
from glmref.interface.requirements import require_maximum, usable_dispersion
from glmref.numerics.arrays import Matrix, Vector, blocks

if TYPE_CHECKING:
    from glmref.interface.result import Fit


def residuals(fit: "Fit", kind: str, seed: int) -> Vector:
    """The residuals of this kind."""
    kind = choices.choose("kind", kind, [*diagnostics.RESIDUALS, "quantile"])
    if kind == "quantile":
        return _every_row(fit, _quantile(fit, seed), nan)
    values = _every_row(fit, diagnostics.RESIDUALS[kind](fit._problem, fit._working), 0.0)
    if fit._data.counted is not None and kind in ("response", "working"):  # these have no weight
        left = ~fit._data.counted
        y, eta = fit._data.y[left], fit.predict(scale="link")[left]
        unseen = replace(fit._problem, X=eta[:, None], y=y, w=np.ones(len(y)), offset=None)
        found = diagnostics.RESIDUALS[kind](unseen, np.ones(1))
        values[left] = np.where(np.isnan(fit.mu[left]), nan, found)
    return values


def _quantile(fit: "Fit", seed: int) -> Vector:
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"seed is {seed!r}, but must be a whole number, 0 or more.")
    problem, beta, phi = fit._problem, fit._working, usable_dispersion(fit, "A quantile residual")
    # With the seed alone, all data sets would share one draw, as would data simulated from it.
    uniform = np.random.default_rng([int(seed), crc32(problem.y.tobytes())]).random(fit.nobs)
    values = diagnostics.quantile(*distributions.tails(problem, beta, phi), uniform)
    # Past 37 standard deviations a tail underflows, and the deviance residual is its leading term.
    return np.where(np.isfinite(values), values, diagnostics.deviance(problem, beta) / sqrt(phi))


def influence(fit: "Fit", what: str = "Influence") -> Influence:
    """The influence of each row. One of weight zero has none, and an aliased column has NaN."""
    require_maximum(fit, what, "Its residuals() are still available.")
    try:
        phi = usable_dispersion(fit, what)
    except GLMError:
        phi = nan  # leverage and dfbeta do without it
    found = diagnostics.influence(fit._problem, fit._working, phi)
    T = fit._design.coordinates.T
    if T.shape[0] == T.shape[1]:  # in place, since a second array as large as X is slow to get
        for rows in blocks(found.dfbeta):
            found.dfbeta[rows] = found.dfbeta[rows] @ T.T
    else:
        found = replace(found, dfbeta=found.dfbeta @ T.T)
    found = Influence(*(_every_row(fit, values, 0.0) for values in vars(found).values()))
    found.dfbeta[:, ~fit._design.coordinates.T.any(axis=1)] = nan
    return found


def _every_row(fit: "Fit", values: Matrix, fill: float) -> Matrix:
    counted = fit._data.counted
    if counted is None:
        return values
    every = np.full((len(counted), *values.shape[1:]), fill)
    every[counted] = values
    return every
