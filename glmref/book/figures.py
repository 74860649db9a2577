"""Draws a figure block as an inline SVG or an interactive plot, fit for either theme."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from glmref.book import plot_display, plot_markup
from glmref.book.document import Block


@contextmanager
def style() -> Iterator[None]:
    """The book's look, with no window and no figure left open afterwards."""
    plt.switch_backend("agg")
    with plt.style.context(Path(__file__).with_name("figures.mplstyle"), after_reset=True):
        yield
    plt.close("all")


def draw(block: Block, namespace: dict[str, Any]) -> str:
    """Run a block and return the HTML of the plot that it shows, or else of the current figure."""
    try:
        with redirect_stdout(io.StringIO()), plot_display.collecting() as plots:
            exec(compile("\n" * block.line + block.code, "<figure>", "exec"), namespace)
        if len(plots) + bool(plt.gcf().axes) > 1:
            raise ValueError("an interactive plot needs a figure to itself")
        if plots:
            return plot_markup.html(plots[0])
        if not plt.gcf().axes:
            raise ValueError("it draws nothing")
        svg = io.StringIO()
        plt.savefig(svg, format="svg")
        drawing = _inline(svg.getvalue(), prefix=f"figure{block.line}-")
        return f'<div class="drawing">{drawing}</div>'
    finally:
        plt.close("all")


def _inline(svg: str, prefix: str) -> str:
    """Make an SVG file fit to sit in a page beside others, in that page's colours."""
    width, height = re.findall(r'viewBox="0 0 (\S+) (\S+)"', svg)[0]
    svg = svg.partition("</metadata>")[2]
    svg = re.sub(r"<style.*?</style>|<!--.*?-->", "", svg, flags=re.S)
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}", svg)
    svg = svg.replace("#000000", "currentColor").replace("#ffffff", "var(--paper, white)")
    return (
        f'<svg viewBox="0 0 {width} {height}" style="--width: {width}px" aria-hidden="true"'
        f' fill="currentColor" stroke-linejoin="round">{" ".join(svg.split())}'
    )
