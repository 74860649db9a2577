"""The interactive convergence curves of one problem."""

from itertools import count, groupby

import numpy as np

from glmref.arena.comparison import Comparison
from glmref.arena.entrants import DEFAULT
from glmref.arena.entry import Entry
from glmref.arena.plots import COSTS, MEASURES, limits
from glmref.book import plot
from glmref.book.arena.cells import figure
from glmref.book.arena.results import Arena, arrived, part
from glmref.book.plot import Frame, Menu, Panel, Plot, Spec
from glmref.interface.catalogue import modules
from glmref.numerics.arrays import Vector

Styles = dict[str, tuple[str, str]]

DASHES = (
    plot.SOLID,
    plot.DASHED,
    plot.DASH_DOTTED,
    plot.DOTTED,
    "13px,3px,2px,3px,2px,3px",
    "1px,6px",
)
GROUPS = {"classical": "classical", "penalized": "penalized", "streaming": "online"}


def styles(arena: Arena) -> Styles:
    """Each method's colour and dashes, the same on every page. Each part has dashes of its own."""
    drawn = [name for name in modules() if any(entry.curve for _, entry in arena.runs(name))]
    found, patterns = {DEFAULT: (plot.INK, plot.SOLID)}, count()
    for _, names in groupby(drawn, part):
        for k, name in enumerate(names):
            turn, place = divmod(k, len(plot.COLOURS))
            if place == 0:
                dashes = DASHES[next(patterns) % len(DASHES)]
            found[name] = plot.COLOURS[(place + 3 * turn) % len(plot.COLOURS)], dashes
    return found


def convergence(result: Comparison, style: Styles) -> Plot:
    """Menus choose the cost, the measure and the methods. Some method must have a curve."""
    courses = [(entry, entry.curve) for entry in result if entry.curve]
    present = {part(entry.method) for entry, _ in courses}
    groups = {"all": ""} | {label: name for name, label in GROUPS.items() if name in present}

    def frame(cost: str, measure: str, group: str) -> Frame:
        floor, ceiling = limits(result, measure)
        shown = [(e, curve) for e, curve in courses if not group or part(e.method) in ("", group)]
        traces = []
        for entry, curve in sorted(shown, key=lambda course: course[0].method != DEFAULT):
            # A line from the start would suggest progress that a long first step has not yet made.
            spent = getattr(curve, cost) > 0
            heights = np.clip(getattr(curve, measure), floor, ceiling)
            traces += _traces(entry, style, getattr(curve, cost)[spent], heights[spent])
        layout = {
            "xaxis": plot.axis(
                COSTS[cost], type="log", dtick=1 if _decades(traces) > 2.5 else None
            ),
            "yaxis": plot.axis(MEASURES[measure], type="log", showgrid=True),
            "hovermode": "closest",
        }
        return Frame([Panel(traces, layout)], remark=_remark(result, [e for e, _ in shown], cost))

    controls = [
        Menu("Cost", {label: cost for cost, label in COSTS.items()}, COSTS["passes"]),
        Menu("Measure", {label: measure for measure, label in MEASURES.items()}),
        Menu("Methods", groups),
    ]
    return Plot(frame, controls, aspect=1.7, lowest=340)


def _traces(entry: Entry, style: Styles, x: Vector, y: Vector) -> list[Spec]:
    """A line, and a mark at its end that is filled only if the method arrived."""
    colour, dashes = style.get(entry.method, (plot.INK, plot.DOTTED))
    width = 3 if entry.method == DEFAULT else 2
    symbol = "circle" if entry.converged else "circle-open"
    shared = {"name": entry.label, "hovertemplate": "%{y:.1e} after %{x:,.3~r}"}
    return [
        plot.line(x, y, colour, dashes, width, **shared),
        plot.points(x[-1:], y[-1:], colour, symbol, 9, showlegend=False, **shared),
    ]


def _decades(traces: list[Spec]) -> float:
    costs = np.concatenate([trace["x"] for trace in traces])
    return float(np.ptp(np.log10(costs))) if len(costs) else 0


def _remark(result: Comparison, shown: list[Entry], cost: str) -> str:
    there = [entry for entry in arrived(result) if entry in shown]
    said = f"Of the {len(shown)} shown, {len(there) or 'none'} reached the minimum."
    if not there:
        return said
    least = np.nanmin([getattr(entry, cost) for entry in there])
    names = ", ".join(entry.method for entry in there if getattr(entry, cost) == least)
    return f"{said} The fewest {COSTS[cost]} to reach it: {figure(least)}, by {names}."
