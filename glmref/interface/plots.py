"""The four usual diagnostic plots of a fit."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtri

from glmref.interface import distributions, frames, rows
from glmref.interface.canvas import ink, new_figure
from glmref.interface.requirements import usable_dispersion
from glmref.interface.summary import printable
from glmref.numerics.arrays import Rows, Vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from glmref.interface.result import Fit

CROWD = 2000  # with more points than this, those that would cover one another are drawn once
CELLS = 150  # along each axis of the grid that decides which they are
LETTERS = 24  # the most that are shown of a name


def plot(fit: "Fit") -> "Figure":
    """Residuals against eta, a normal quantile plot, spread against eta, and leverage."""
    influence = rows.influence(fit, "The diagnostic plot")
    usable_dispersion(fit, "The diagnostic plot")
    keep = fit._data.keep
    numbers, eta = np.flatnonzero(fit._data.w), keep(fit.predict(scale="link"))
    leverage, pearson = keep(influence.leverage), keep(influence.standardized_pearson)
    if distributions.obstacle(fit._problem):
        values, kind = keep(influence.standardized_deviance), "deviance"
    else:  # even in a correct model, the spread of other residuals changes with a small mean
        rest = np.where(leverage < 1, 1 - leverage, np.nan)
        values, kind = keep(fit.residuals("quantile")) / np.sqrt(rest), "quantile"
    title = f"{fit.family.name} family, {fit.link.name} link, {fit.nobs} rows"
    if fit._data.responses:
        title = f"{short(fit._data.responses[0], LETTERS)}: {title}"
    figure = new_figure(title, (7.5, 6.5))
    (first, second), (third, fourth) = figure.subplots(2, 2)

    # Pearson residuals average zero at every eta, which deviance residuals do not.
    first.axhline(0, color=ink(), linewidth=0.5)
    marked = _scatter(first, eta, pearson, numbers, np.abs(pearson))
    _trend(first, eta, pearson)
    first.set(title="Residuals", xlabel="linear predictor", ylabel="std. Pearson residual")

    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    normal = ndtri((np.arange(len(order)) + 0.5) / len(order))
    second.axline((0, 0), slope=1, color=ink(), linewidth=0.5)
    marked |= _scatter(second, normal, values[order], numbers[order], np.abs(values[order]))
    second.set(title="Normal quantiles", xlabel="normal quantile", ylabel=f"std. {kind} residual")

    spread = np.sqrt(np.abs(values))
    marked |= _scatter(third, eta, spread, numbers, spread)
    _trend(third, eta, spread)
    third.set(title="Spread", xlabel="linear predictor", ylabel=f"root of |std. {kind} residual|")

    fourth.axhline(0, color=ink(), linewidth=0.5)
    marked |= _scatter(fourth, leverage, pearson, numbers, keep(influence.cooks_distance))
    _cook_contours(fourth, fit.df)
    fourth.set(title="Influence", xlabel="leverage", ylabel="std. Pearson residual")
    fourth.locator_params("x", nbins=4)
    if len(alone := numbers[leverage == 1]):
        listed = ", ".join(map(str, alone[:4])) + ", ..." * (len(alone) > 4)
        fourth.set_xlabel(f"leverage\n(1 and not shown: row{'s' * (len(alone) > 1)} {listed})")
    _key(figure, fit._data.index, sorted(marked | set(alone[:4])))
    return figure


def short(words: str, most: int) -> str:
    """Long words lose their middle, since the end often tells similar names apart."""
    kept = (most - 3) // 2
    return words if len(words) <= most else f"{words[:kept]}...{words[-kept:]}"


def _key(figure: "Figure", index: Any, marked: list[int]) -> None:
    """Give the numbered rows' pandas labels beneath the plots, where they have room."""
    labels = [frames.text(frames.row_label(index, row)) for row in marked]
    if labels != list(map(str, marked)):
        entries = [
            f"row {row}: {short(printable(label.removesuffix(' 00:00:00')), LETTERS)}"
            for row, label in zip(marked, labels, strict=True)
        ]
        lines = ["     ".join(entries[k : k + 3]) for k in range(0, len(entries), 3)]
        figure.supxlabel("\n".join(lines), fontsize="small", parse_math=False, usetex=False)


def _scatter(axes: "Axes", x: Vector, y: Vector, numbers: Rows, interest: Vector) -> set[int]:
    """Draw the points, and number the three of most interest. Returns those numbers."""
    shown = np.flatnonzero(np.abs(y) < 1e300)
    crowded = len(shown) > CROWD
    notable = shown[np.argsort(-interest[shown], kind="stable")[:3]]
    # From left to right, the labels go to the left, above and to the right, which keeps them apart.
    places = ((-4, -2), "right", "top"), ((0, 4), "center", "bottom"), ((4, -2), "left", "top")
    for i, (shift, ha, va) in zip(notable[np.argsort(x[notable])], places, strict=False):
        label = axes.annotate(str(numbers[i]), (x[i], y[i]), shift, textcoords="offset points")
        label.set(fontsize="small", ha=ha, va=va)
    if crowded:
        cells = _cell(x[shown]) * (CELLS + 1) + _cell(y[shown])
        shown = shown[np.unique(cells, return_index=True)[1]]
    axes.plot(x[shown], y[shown], "C0o", markersize=1.5 if crowded else 4, alpha=0.7)
    axes.margins(0.15 if crowded else 0.1)
    return set(numbers[notable].tolist())


def _cell(values: Vector) -> Vector:
    cell: Vector = np.round((values - values.min()) / (np.ptp(values) or 1) * CELLS)
    return cell


def _trend(axes: "Axes", x: Vector, y: Vector) -> None:
    """Join the means of groups of neighbouring rows, never parting rows with the same x."""
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    count = min(int(np.sqrt(len(x))), len(x) // 25, 30)
    if count >= 3:
        cuts = np.quantile(x, np.arange(1, count) / count)
        group = np.unique(np.searchsorted(cuts, x), return_inverse=True)[1]
        sizes = np.bincount(group)
        axes.plot(np.bincount(group, x) / sizes, np.bincount(group, y) / sizes, "C1-")


def _cook_contours(axes: "Axes", p: float) -> None:
    """The curves on which Cook's distance is 1/2 and 1, where they come into view."""
    right, (bottom, top) = min(axes.get_xlim()[1], 1), axes.get_ylim()
    axes.set(xlim=(-0.03 * right, 1.03 * right), ylim=(bottom, top))
    leverage = np.linspace(0, right, 201)[1:]
    for distance, style in ((0.5, "C1--"), (1, "C1:")):
        residual = np.sqrt(distance * p * (1 - leverage) / leverage)
        if residual[-1] < max(top, -bottom):
            axes.plot(leverage, residual, style, linewidth=1, label=f"Cook {distance}")
            axes.plot(leverage, -residual, style, linewidth=1)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="best", fontsize="small", frameon=False)
