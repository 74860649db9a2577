"""The plots of a comparison."""

from typing import TYPE_CHECKING

import numpy as np

from glmref.errors import GLMError
from glmref.interface.canvas import new_figure, write
from glmref.interface.choices import choose
from glmref.interface.plots import short
from glmref.interface.summary import printable
from glmref.numerics.arrays import Matrix, Vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from glmref.arena.agreement import Agreement
    from glmref.arena.comparison import Comparison

COSTS = {"iterations": "iterations", "passes": "passes over the data", "time": "seconds"}
MEASURES = {"gap": "objective gap", "optimality": "optimality residual"}
COLOURS, MARKERS = 6, "os^Dv"
ROUNDING = 1e-16
LETTERS = 44  # the most that are shown of a label, which leaves room for its warning


def convergence(result: "Comparison", by: str | None, measure: str | None) -> "Figure":
    """A solid line ends in a filled mark if the method arrived. Otherwise both are faint."""
    costs = list(COSTS) if by is None else [choose("cost", by, COSTS)]
    courses = [(entry, entry.curve) for entry in result if entry.curve]
    if not courses:
        raise GLMError("No method has a course on the shared objective. The table says why.")
    gaps = not np.isnan(courses[0][0].gap)
    measure = choose("measure", measure or ("gap" if gaps else "optimality"), MEASURES)
    if measure == "gap" and not gaps:
        raise GLMError('The objective has no minimum, and so no gap. Pass measure="optimality".')
    floor, ceiling = limits(result, measure)

    columns = 3 if by is None else 2
    height = 3.6 + 0.22 * np.ceil(len(courses) / columns)
    figure = new_figure(_heading(result.title, by is None), (9.5 if by is None else 6.2, height))
    panels = figure.subplots(1, len(costs), sharey=True, squeeze=False)[0]
    for axes, cost in zip(panels, costs, strict=True):
        for k, (entry, curve) in enumerate(courses):
            axes.plot(
                getattr(curve, cost),
                np.clip(getattr(curve, measure), floor, ceiling),
                color=f"C{k % COLOURS}",
                linestyle="-" if entry.converged else ":",
                linewidth=1.4,
                alpha=1 if entry.converged else 0.75,
                marker=MARKERS[k // COLOURS % len(MARKERS)],
                markevery=[-1],
                fillstyle="full" if entry.converged else "none",
            )
        axes.set(xlabel=COSTS[cost], yscale="log")
        _cost_axis(axes, np.concatenate([getattr(curve, cost) for _, curve in courses]))
    panels[0].set_ylabel(MEASURES[measure])
    # The names go in afterwards, since a legend may drop one that starts with an underscore.
    legend = figure.legend(
        panels[0].lines,
        ["name"] * len(courses),
        loc="outside lower center",
        ncols=columns,
        fontsize="small",
        frameon=False,
    )
    for text, (entry, _) in zip(legend.get_texts(), courses, strict=True):
        write(text, short(entry.label, LETTERS))
    return figure


def limits(result: "Comparison", measure: str) -> tuple[float, float]:
    """The heights between which curves are drawn: rounding error, and far above every start."""
    courses = [(entry, entry.curve) for entry in result if entry.curve]
    first = max(_finite(getattr(curve, measure)[:1]).max(initial=0) for _, curve in courses) or 1
    floor = ROUNDING * (max(courses[0][0].objective, first) if measure == "gap" else 1)
    return floor, 1e3 * first


def unlikeness(agreement: "Agreement", measure: str) -> tuple[Matrix, float, float]:
    """The distances, or 1 less the correlations, and the two ends of their scale of colours."""
    values = agreement.distance if measure == "distance" else 1 - agreement.correlation
    top = _finite(values).max(initial=0)
    top = max(top, 1e-6) if measure == "correlation" else top or 1
    return np.maximum(values, 1e-8 * top), 1e-8 * top, top


def heat_map(result: "Comparison", measure: str, scale: str) -> "Figure":
    """Darker is further apart. A correlation is shown by how far it falls short of 1."""
    from matplotlib.colors import LogNorm

    measure = choose("measure", measure, ("distance", "correlation"))
    agreement = result.agreement(scale)
    if not (count := len(agreement.methods)):
        raise GLMError("No method has an estimate. The table says why.")
    values, least, most = unlikeness(agreement, measure)
    side = 3.2 + 0.2 * count
    figure = new_figure(_heading(result.title, wide=False), (side + 1.2, side + 0.2))
    axes = figure.add_subplot()
    cells = axes.pcolormesh(values, cmap="YlGnBu", norm=LogNorm(least, most))
    axes.set(aspect="equal", ylim=(count, 0))
    labels = [result[method].label for method in agreement.methods]
    for axis, names in ((axes.xaxis, agreement.methods), (axes.yaxis, labels)):
        shown = [printable(short(name, LETTERS)) for name in names]
        axis.set_ticks(np.arange(count) + 0.5, shown, fontsize="small", parse_math=False)
    axes.tick_params("x", labelrotation=90)
    label = "distance" if measure == "distance" else "1 - correlation"
    figure.colorbar(cells, label=f"{label} ({scale.lower()})", extend="min", shrink=0.8)
    return figure


def _cost_axis(axes: "Axes", costs: Vector) -> None:
    """A log scale, with a short linear stretch that leads to it from zero."""
    spent = _finite(costs[costs > 0])
    if len(spent):
        least = 10 ** np.floor(np.log10(spent.min()))
        axes.set_xscale("symlog", linthresh=least, linscale=0.7)
        axes.set_xlim(0, max(1.5 * spent.max(), 10 * least))
    axes.tick_params(labelsize="small")


def _finite(values: Vector) -> Vector:
    return values[np.isfinite(values)]


def _heading(title: str, wide: bool) -> str:
    return title if wide else ", ".join(title.split(", ")[:3])
