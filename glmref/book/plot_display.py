"""Gets an interactive plot before a reader: in a page of the site, or in a notebook."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from html import escape
from importlib.metadata import distribution
from pathlib import Path

from glmref.book import plot_markup
from glmref.book.layout import Book
from glmref.book.plot import Plot

BUNDLE = "assets/plotly.min.js"  # its place on the site
FIT_FRAME = (
    "new ResizeObserver(() => frameElement.height = document.documentElement.offsetHeight)"
    ".observe(document.documentElement)"
)

_collector: ContextVar[list[Plot] | None] = ContextVar("collector", default=None)


def show_plot(plot: Plot) -> None:
    """Make a plot the result of a figure's code or, in a notebook, the output of a cell."""
    if (shown := _collector.get()) is not None:
        shown.append(plot)
        return
    from IPython.display import display

    frame = (
        '<iframe title="Interactive plot" width="100%" height="640" style="border: 0"'
        f' srcdoc="{escape(standalone(plot))}"></iframe>'
    )
    display({"text/html": frame, "text/plain": "<Interactive plot>"}, raw=True)  # type: ignore[no-untyped-call]


@contextmanager
def collecting() -> Iterator[list[Plot]]:
    """The plots that are shown meanwhile, which go nowhere else."""
    shown: list[Plot] = []
    token = _collector.set(shown)
    try:
        yield shown
    finally:
        _collector.reset(token)


def bundle() -> Path:
    """plotly.js, as its Python package ships it."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


def loader(page: str) -> tuple[str, str]:
    """What goes before and after the content of a page with plots, given its path on the site."""
    root = posixpath.relpath("/", posixpath.dirname(f"/{page}"))
    return (
        f'<link rel="stylesheet" href="{root}/assets/plots.css">',
        f'<script src="{root}/assets/plots.js"></script>'
        f'<script src="{root}/{BUNDLE}" async onload="drawPlots()"></script>',
    )


def standalone(plot: Plot) -> str:
    """A page that holds the plot and all that it needs."""
    assets = Book().root / "docs" / "assets"
    style, script, plotly = (
        path.read_text(encoding="utf-8")
        for path in (assets / "plots.css", assets / "plots.js", bundle())
    )
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><style>{style}</style>'
        '<body style="max-width: 52em; background: white; font: 16px system-ui, sans-serif">'
        f"{plot_markup.html(plot)}<script>{plotly}</script>"
        f"<script>{script}drawPlots(); if (frameElement) {FIT_FRAME}</script>"
    )
