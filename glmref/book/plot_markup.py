"""Writes an interactive plot as the HTML that `docs/assets/plots.js` brings to life."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from math import isfinite
from typing import Any

import numpy as np

from glmref.book.plot import (
    BLUE,
    COLOURS,
    INK,
    PAPER,
    SOLID,
    SYMBOLS,
    Control,
    Frame,
    Plot,
    Slider,
    Spec,
    shade,
)

OPENING = '<div class="plot"'
DIGITS = 5
WORTH_SHARING = 24  # characters of JSON
AXIS = {
    "automargin": True,
    "fixedrange": True,
    "showgrid": False,
    "gridcolor": shade(INK, 0.12),
    "showline": True,
    "linecolor": shade(INK, 0.6),
    "ticks": "outside",
    "ticklen": 4,
    "tickcolor": shade(INK, 0.6),
    "zerolinecolor": shade(INK, 0.2),
    "exponentformat": "power",
    "title": {"standoff": 6, "font": {"size": 14}},
}
HEAT = {"colorscale": [[0, shade(BLUE, 0.04)], [1, shade(BLUE, 0.8)]], "textfont": {"color": INK}}
TEMPLATE = {
    "layout": {
        "font": {"color": INK, "family": "system-ui, sans-serif", "size": 12},
        "colorway": COLOURS,
        "paper_bgcolor": shade(PAPER, 0),
        "plot_bgcolor": shade(PAPER, 0),
        "hoverlabel": {"bgcolor": PAPER, "font": {"color": INK}, "namelength": -1},
        "margin": {"l": 48, "r": 10, "t": 10, "b": 42},
        "showlegend": False,
        "dragmode": False,  # so that a finger on the plot scrolls the page
        "xaxis": AXIS,
        "yaxis": AXIS,
    },
    "data": {"heatmap": [HEAT]},
}


def html(plot: Plot) -> str:
    """The plot on one line: its legend, panels, controls, readout and every frame."""
    frames = list(plot.frames())
    counts = {len(frame.panels) for frame in frames}
    if len(counts) > 1:
        raise ValueError(f"every frame must have as many panels, but they have {sorted(counts)}")
    style = f' style="min-height: {plot.lowest}px"' if plot.lowest else ""
    panels = f'<div class="plot-panel"{style}></div>' * counts.pop()
    return (
        f'{OPENING} style="--aspect: {plot.aspect}">{_legend(frames)}'
        f'<div class="plot-panels" aria-hidden="true">{panels}</div>'
        f'<div class="plot-controls">{"".join(map(_control, plot.controls))}</div>'
        '<div class="plot-readout" role="status"><dl></dl><p></p></div>'
        "<noscript>This plot needs JavaScript.</noscript>"
        f'<script type="application/json">{_packed(frames)}</script></div>'
    ).replace("\n", " ")


def markdown(plot: Plot, *, alt: str, caption: str) -> str:
    """A whole figure, for a generated page. `alt` is plain text, and `caption` is Markdown."""
    label = "".join(f"&#{ord(c)};" if c in '&<>"$`[\\\n' else c for c in alt)
    return (
        f'<figure markdown="1" aria-label="{label}">\n\n```plot\n{html(plot)}\n```\n\n'
        f'<figcaption markdown="span">{caption}</figcaption>\n</figure>\n'
    )


def _control(control: Control) -> str:
    label, texts = escape(control.label), list(control.options)
    if not isinstance(control, Slider):
        options = "".join(
            f"<option{' selected' * (index == control.position)}>{escape(text)}</option>"
            for index, text in enumerate(texts)
        )
        menu = f'<select aria-label="{label}" autocomplete="off">{options}</select>'
        return f'<label class="plot-menu">{label} {menu}</label>'
    step = '<button type="button" value="{}" aria-label="{}: {}">{}</button>'
    return (
        f'<div class="plot-slider" data-options="{escape(json.dumps(texts))}">'
        f'<span aria-hidden="true">{label} = <b>{escape(texts[control.position])}</b></span>'
        + step.format(-1, label, "previous", "&minus;")
        + f'<input type="range" aria-label="{label}" autocomplete="off" min="0"'
        f' max="{len(texts) - 1}" value="{control.position}">'
        + step.format(1, label, "next", "+")
        + "</div>"
    )


def _legend(frames: Sequence[Frame]) -> str:
    named: dict[str, list[Spec]] = {}
    for trace in (t for frame in frames for panel in frame.panels for t in panel.traces):
        if "name" in trace and trace.get("showlegend", True):
            named.setdefault(trace["name"], []).append(trace)
    entries = "".join(
        f'<label><input type="checkbox" autocomplete="off" value="{escape(name)}" checked>'
        f"{_swatch(traces)}{escape(name)}</label>"
        for name, traces in named.items()
    )
    return entries and f'<div class="plot-legend" role="group" aria-label="Show">{entries}</div>'


def _swatch(traces: Sequence[Spec]) -> str:
    """The first line and the first marker among the traces of one name."""
    drawn = ""
    if line := next((trace["line"] for trace in traces if "line" in trace), None):
        dashes = line.get("dash", SOLID).replace(SOLID, "none")
        drawn += f'<path d="M0 7H28" stroke="{line["color"]}" stroke-dasharray="{dashes}"/>'
    if marker := next((trace["marker"] for trace in traces if "marker" in trace), None):
        symbol = SYMBOLS[marker.get("symbol", "circle")]
        drawn += f'<text x="14" y="11" fill="{marker["color"]}">{symbol}</text>'
    return f'<svg viewBox="0 0 28 14" aria-hidden="true">{drawn}</svg>'.replace(INK, "currentColor")


def _packed(frames: Sequence[Frame]) -> str:
    """JSON in which each sizeable part is stored once, and stands elsewhere as `{"@": index}`."""
    parts: dict[str, int] = {}

    def pack(value: Any) -> str:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, float):
            return f"{value:.{DIGITS}g}" if isfinite(value) else "null"
        if isinstance(value, Mapping):
            pairs = (f"{json.dumps(k)}:{pack(v)}" for k, v in value.items() if v is not None)
            text = f"{{{','.join(pairs)}}}"
        elif isinstance(value, list | tuple | range):
            text = f"[{','.join(map(pack, value))}]"
        else:
            text = json.dumps(value)
        if len(text) < WORTH_SHARING:
            return text
        return f'{{"@":{parts.setdefault(text, len(parts))}}}'

    shown = ",".join(
        pack([[(p.traces, p.layout) for p in f.panels], list(f.readings.items()), f.remark])
        for f in frames
    )
    whole = f'{{"template":{pack(TEMPLATE)},"frames":[{shown}],"parts":[{",".join(parts)}]}}'
    return whole.replace("<", "\\u003c")
