"""An interactive plot: controls, and a frame computed in advance for each of their settings.

Traces and layouts are plotly's, as plain dictionaries, and may hold numpy arrays. As in a drawn
figure, black becomes the page's text colour and white its background. Traces that share a `name`
share one entry of the legend, which switches them on and off. One with `showlegend=False` is
switched with them, but adds nothing to that entry.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

Spec = Mapping[str, Any]

INK, PAPER = "#000000", "#ffffff"
COLOURS = ("#2f86d1", "#dd6b1d", "#12a07c", "#c668a5", "#b08c00", "#868c96")
BLUE, ORANGE, GREEN, PINK, OCHRE, GREY = COLOURS
SOLID, DASHED, DOTTED, DASH_DOTTED = "solid", "7px,4px", "2px,3px", "8px,3px,2px,3px"
SYMBOLS = {
    "circle": "●",
    "circle-open": "○",
    "square": "■",
    "diamond": "◆",
    "triangle-up": "▲",
    "star": "★",
}


@dataclass(frozen=True)
class Panel:
    """One pair of axes. Panels stand side by side, or one above another on a phone."""

    traces: Sequence[Spec]
    layout: Spec = field(default_factory=dict)


@dataclass(frozen=True)
class Frame:
    """What one setting shows. The readings and the remark are plain text, and are read aloud."""

    panels: Sequence[Panel]
    readings: Mapping[str, str] = field(default_factory=dict)
    remark: str = ""


@dataclass(frozen=True)
class Control:
    """A label, the value that each option's text stands for, and the text of the first shown."""

    label: str
    options: Mapping[str, Any]
    start: str | None = None

    def __post_init__(self) -> None:
        if not self.options:
            raise ValueError(f"the control {self.label!r} has no options")
        if self.start is not None and self.start not in self.options:
            raise ValueError(f"the control {self.label!r} has no option {self.start!r}")

    @property
    def position(self) -> int:
        """The index of the option that is shown first."""
        return 0 if self.start is None else list(self.options).index(self.start)


class Slider(Control):
    """Options in order, with a button for a step each way."""


class Menu(Control):
    """Options to choose among."""


@dataclass(frozen=True)
class Plot:
    """A function that takes a value from each control, in order, and returns a frame.

    `aspect` is each panel's width over its height, which gives way if the panel would be too low.
    `lowest` raises that limit, in pixels, for a panel that needs the room even on a phone.
    """

    frame: Callable[..., Frame]
    controls: Sequence[Control] = ()
    aspect: float = 1.1
    lowest: int | None = None

    def frames(self) -> Iterator[Frame]:
        """The frame of every setting, with the last control varying fastest."""
        for values in product(*(control.options.values() for control in self.controls)):
            yield self.frame(*values)


def line(x: Any, y: Any, colour: str, dash: str = SOLID, width: float = 2, **more: Any) -> Spec:
    """A trace that joins its points."""
    style = {"color": colour, "dash": dash, "width": width}
    return {"x": x, "y": y, "mode": "lines", "line": style, **more}


def points(
    x: Any, y: Any, colour: str, symbol: str = "circle", size: float = 10, **more: Any
) -> Spec:
    """A trace that marks its points, with one of `SYMBOLS`."""
    style = {"color": colour, "symbol": symbol, "size": size}
    return {"x": x, "y": y, "mode": "markers", "marker": style, **more}


def axis(title: str, limits: Sequence[float] | None = None, **more: Any) -> Spec:
    """A layout's `xaxis` or `yaxis`. Limits keep it still from frame to frame."""
    return {"title": {"text": title}, "range": limits, **more}


def shade(colour: str, opacity: float) -> str:
    """A colour through which the page shows, so that it suits both themes."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def number(value: float, decimals: int = 2) -> str:
    """A reading with a true minus sign, which a zero never has."""
    return f"{value:z.{decimals}f}".replace("-", "\N{MINUS SIGN}")
