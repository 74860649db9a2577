"""The plots of a path and of cross-validation, which share their axis of lambda."""

from math import inf
from typing import TYPE_CHECKING

import numpy as np

from glmref.errors import GLMError
from glmref.interface.canvas import ink, new_figure, write
from glmref.interface.plots import CROWD, LETTERS, short
from glmref.numerics.arrays import Matrix, Vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from glmref.interface.penalized.path_result import Path
    from glmref.interface.penalized.validation_result import CrossValidation

NAMED = 10  # the most curves that get a colour and a name


def plot_path(path: "Path") -> "Figure":
    """Each coefficient but the intercept, on the scale on which the penalty acts."""
    if not len(path):
        raise GLMError("This path ended before its first lambda, so there is nothing to plot.")
    layout, figure = path._layout, new_figure(short(path._description(), 60))
    axes, scale = _lambda_axes(figure, path), np.where(layout.scale < inf, layout.scale, 1)
    axes.set_ylabel("coefficient" if (scale == 1).all() else "standardized coefficient")
    axes.axhline(0, color=ink(), linewidth=0.5)
    betas = path.betas * scale
    if layout.intercept is not None:
        betas[:, layout.intercept] = 0
    sizes = np.abs(betas).max(axis=0)
    columns = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    named, rest = columns[:NAMED], columns[NAMED:]
    named = named[np.argsort(-betas[-1, named], kind="stable")]  # as they end, top to bottom
    lams, curves = _joined(path.lams, betas[:, np.append(named, rest)])
    marker = "o" if len(lams) == 1 else ""
    lines = [
        axes.plot(lams, curve, color=f"C{k % 5}", ls="--" if k >= 5 else "-", marker=marker)[0]
        for k, curve in enumerate(curves[: len(named)])
    ]
    labels = [short(path.names[j], LETTERS) for j in named]
    if len(rest):  # one line, with a gap after each curve
        others = np.column_stack([curves[len(named) :], np.full(len(rest), np.nan)]).ravel()
        x = np.tile(np.append(lams, np.nan), len(rest))
        lines += axes.plot(x, others, color=ink(), alpha=0.3, lw=0.6, marker=marker, zorder=1)
        lines[-1].set_rasterized(len(x) > 10 * CROWD)
        labels.append(f"{len(rest):,} more")
    if lines:
        # The names go in afterwards, since a legend may drop one that starts with an underscore.
        legend = axes.legend(
            lines,
            ["name"] * len(lines),
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            fontsize="small",
            labelspacing=0.3,
            frameon=False,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            write(text, label)
    return figure


def plot_validation(result: "CrossValidation") -> "Figure":
    """The mean held-out deviance, a band of one standard error, and the two choices."""
    lams, cv, se, best = result.lams, result.mean_deviance, result.se, result.index_min
    folds = len(result.fold_deviances)
    figure = new_figure(f"{short(result.path._description(), 50)}, {folds} folds")
    axes, bar = _lambda_axes(figure, result.path), cv[best] + se[best]
    axes.set_ylabel("mean held-out deviance")
    # Overfitting can raise the deviance by many powers of ten, which would flatten the rest.
    shown = cv <= 2 * max(cv[0] if cv[0] < inf else 0, bar)
    middle, spread = np.where(shown, cv, np.nan), np.where(shown, se, np.nan)
    axes.fill_between(lams, middle - spread, middle + spread, color="C0", alpha=0.2, linewidth=0)
    axes.plot(lams, middle, "C0o-", markersize=2.5, linewidth=1)
    axes.axhline(bar, color=ink(), linewidth=0.5)
    for rule, at, style in (("min", best, "C1--"), ("1se", result.index_1se, "C2:")):
        axes.axvline(lams[at], color=style[:2], ls=style[2:], label=f"{rule}: {lams[at]:.3g}")
        axes.errorbar(lams[at], cv[at], se[at], fmt="o", color=style[:2], markersize=5)
    top = axes.get_xaxis_transform()
    for off, style, label in (
        (~shown & (cv < inf), "C0^", "higher"),
        (cv == inf, "C3x", "infinite"),
    ):
        if off.any():
            heights = np.full(np.count_nonzero(off), 0.97)
            axes.plot(lams[off], heights, style, markersize=4, transform=top, label=label)
    figure.legend(
        loc="outside lower center", ncols=4, fontsize="small", columnspacing=1, frameon=False
    )
    return figure


def _lambda_axes(figure: "Figure", path: "Path") -> "Axes":
    """Lambda falls to the right on a log scale, and the sizes of the models run along the top."""
    axes, lams, settings = figure.add_subplot(), path.lams, {}
    if lams[-1] > 0:
        axes.set_xscale("log")
    elif lams[0] > 0:  # a short linear stretch leads from the last power of ten to zero
        last = np.floor(np.log10(lams[lams > 0][-1]))
        width = max((np.log10(lams[0]) - last) / 8, 0.3)
        settings = {"linthresh": 10**last, "linscale": width}
        axes.set_xscale("symlog", **settings)
    scale = axes.xaxis.get_transform()
    places = scale.transform(lams)
    margin = 0.03 * np.ptp(places) or 0.5
    left, right = scale.inverted().transform(np.array([places[0] + margin, places[-1] - margin]))
    axes.set(xlabel="lambda", xlim=(left, right))
    # Each count stands over a lambda of the grid, and far enough from the next to be read.
    ticks = [0]
    for at, place in enumerate(places):
        if places[ticks[-1]] - place > np.ptp(places) / 6.5:
            ticks.append(at)
    top = axes.twiny()
    top.set_xscale(axes.get_xscale(), **settings)
    top.set_xticks(lams[ticks], [str(count) for count in path.nonzero[ticks]])
    top.set_xticks([], minor=True)
    top.set_xlim(left, right)
    top.set_xlabel("nonzero coefficients", fontsize="small")
    top.tick_params(labelsize="small")
    figure.sca(axes)
    return axes


def _joined(lams: Vector, betas: Matrix) -> tuple[Vector, Matrix]:
    """Curves that are straight in lambda between the points, as a lasso's are between knots."""
    lams, first = np.unique(lams, return_index=True)
    fine = lams
    if 1 < len(lams) < 100:
        fine = np.union1d(lams, np.geomspace(lams[lams > 0][0], lams[-1], 100))
        fine = np.union1d(fine, np.geomspace(fine[1] / 10, fine[1], 10) if lams[0] == 0 else [])
    curves = [np.interp(fine, lams, column) for column in betas[first].T]
    return fine, np.array(curves).reshape(-1, len(fine))
