"""The interactive heat maps of one problem's agreement."""

from math import ceil, floor, log10

import numpy as np

from glmref.arena.agreement import Agreement
from glmref.arena.comparison import Comparison
from glmref.arena.plots import unlikeness
from glmref.book import plot
from glmref.book.plot import Frame, Menu, Panel, Plot
from glmref.numerics.arrays import Matrix

SCALES = {
    "standardized coefficients": "standardized",
    "coefficients": "coefficients",
    "linear predictors": "predictor",
}
FINEST = 1e-7  # the last digit that is stored of a correlation


def agreement(result: Comparison) -> Plot:
    """Menus choose the measure and the scale. There must be at least two estimates."""
    methods = result.agreement().methods
    names = [name + "*" * (not result[name].same_objective) for name in methods]
    names = [
        f"{name} ○" if not result[m].converged else name
        for m, name in zip(methods, names, strict=True)
    ]
    labels = {
        "type": "category",
        "dtick": 1,
        "tickfont": {"size": 11},
        "showline": False,
        "ticks": "",
    }
    layout = {
        "xaxis": labels | {"tickangle": -90, "tickfont": {"size": 9}},
        "yaxis": labels | {"autorange": "reversed"},
    }

    def frame(measure: str, scale: str) -> Frame:
        pairs = result.agreement(scale)
        values, least, most = unlikeness(pairs, measure)
        least = max(least, FINEST) if measure == "correlation" else least
        powers = range(ceil(log10(least)), floor(log10(most)) + 1)[::-2]
        form = ".3g" if measure == "distance" else ".7g"
        cells = {
            "type": "heatmap",
            "x": names,
            "y": names,
            "z": np.log10(np.maximum(values, least)).round(2),
            "zmin": log10(least),
            "zmax": log10(most),
            "text": [[f"{value:{form}}" for value in row] for row in getattr(pairs, measure)],
            "hovertemplate": f"%{{y}}<br>%{{x}}<br>{measure} %{{text}}<extra></extra>",
            "hoverongaps": False,
            "xgap": 1,
            "ygap": 1,
            "colorbar": {
                "orientation": "h",
                "thickness": 10,
                "y": 1,
                "yanchor": "bottom",
                "ypad": 4,
                "outlinewidth": 0,
                "title": {
                    "text": "distance" if measure == "distance" else "1 - correlation",
                    "side": "top",
                },
                "tickvals": powers,
                "ticktext": [f"10<sup>{plot.number(power, 0)}</sup>" for power in powers],
            },
        }
        return Frame([Panel([cells], layout)], remark=_remark(pairs, measure, values))

    controls = [
        Menu("Measure", {measure: measure for measure in ("distance", "correlation")}),
        Menu("Of", SCALES),
    ]
    lowest = 190 + 14 * len(names)
    return Plot(frame, controls, aspect=round(600 / lowest, 2), lowest=lowest)


def _remark(pairs: Agreement, measure: str, values: Matrix) -> str:
    if np.isnan(values).all():
        return "A single slope has no correlation. Choose the distance, or the linear predictors."
    i, j = np.unravel_index(np.nanargmax(values), values.shape)
    if i == j:
        return f"By {measure}, all the estimates agree to the digits that are stored."
    value = getattr(pairs, measure)[i, j]
    return f"The least alike are {pairs.methods[i]} and {pairs.methods[j]}: {measure} {value:.7g}."
