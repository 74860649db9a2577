"""How near the estimates are to one another."""

from dataclasses import dataclass

import numpy as np

from glmref.interface.request import Request
from glmref.numerics.arrays import Matrix, Vector

SCALES = ("standardized", "coefficients", "predictor")


@dataclass(frozen=True, eq=False)
class Agreement:
    """Pairwise measures of the methods that have an estimate.

    Attributes:
        methods: The names of the rows, and of the columns.
        distance: The distance between each two estimates.
        correlation: Their correlation; NaN if either does not vary.
    """

    methods: tuple[str, ...]
    distance: Matrix
    correlation: Matrix


def agreements(estimates: dict[str, Vector], request: Request) -> dict[str, Agreement]:
    """The agreement on each scale."""
    data, layout, names = request.data, request.layout, tuple(estimates)
    X, w = layout.complete(data.keep(data.X)), data.keep(data.w) / data.w.sum()
    betas = np.array(list(estimates.values())).reshape(len(names), X.shape[1])
    slopes = np.arange(X.shape[1]) != layout.intercept
    centre = np.zeros(X.shape[1]) if layout.intercept is None else w @ X
    standardized = betas * np.array([_length(x - c, w) for x, c in zip(X.T, centre, strict=True)])
    standardized[:, ~slopes] = (betas @ centre)[:, None]
    etas, ones = betas @ X.T, np.ones(X.shape[1])
    equal = ones[slopes] / max(slopes.sum(), 1)
    measures = [
        (_distances(standardized, ones), _correlations(standardized[:, slopes], equal)),
        (_distances(betas, ones), _correlations(betas[:, slopes], equal)),
        (_distances(etas, w), _correlations(etas, w)),
    ]
    return {scale: Agreement(names, *pair) for scale, pair in zip(SCALES, measures, strict=True)}


def _length(v: Vector, w: Vector) -> float:
    unit = float(np.abs(v).max(initial=0)) or 1.0  # so that no square overflows
    return unit * float(np.sqrt(w @ (v / unit) ** 2))


def _distances(rows: Matrix, w: Vector) -> Matrix:
    lower = np.zeros((len(rows), len(rows)))
    for i, j in zip(*np.tril_indices(len(rows), -1), strict=True):
        lower[i, j] = _length(rows[i] - rows[j], w)
    return lower + lower.T


def _correlations(rows: Matrix, w: Vector) -> Matrix:
    units = np.full(rows.shape, np.nan)
    for unit, row in zip(units, rows, strict=True):
        centred = row - w @ row
        if (spread := _length(centred, w)) > 1e-13 * _length(row, w):
            unit[:] = centred * np.sqrt(w) / spread
    return np.clip(units @ units.T, -1, 1) if len(w) else np.full((len(rows),) * 2, np.nan)
