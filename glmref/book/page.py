"""Turns a page into the Markdown that the site's generator reads.

Formulas and figures are held back as numbered tokens, so that Markdown never touches them.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import indent

from math_core import LatexError

from glmref.book import examples, formulas, links, plot_display, plot_markup
from glmref.book.document import FIGURE, Document

FORMULA_TOKEN = re.compile("\ue000(\\d+)\ue001")
PUNCTUATED = re.compile(r"\(?\ue000\d+\ue001[.,:;?)]+")
FIGURE_PLACE = '<div class="drawing" data-figure="{}"></div>'
FIGURE_TOKEN = re.compile(FIGURE_PLACE.format(r"(\d+)"))
TAG = re.compile(r"<[^>]*>")
SPAN = re.compile(r"</?span\b[^>]*>")


@dataclass
class Page:
    """Markdown, the HTML that its tokens stand for, and the module's source if it shows one."""

    markdown: str
    formulas: list[str] = field(default_factory=list)
    figures: list[str] = field(default_factory=list)
    source: bytes = b""
    path: str = ""  # on the site

    @property
    def has_plots(self) -> bool:
        """Whether any of its figures is interactive."""
        return any(figure.startswith(plot_markup.OPENING) for figure in self.figures)

    def for_search(self, html: str) -> str:
        """The page's HTML with formulas and code as bare text, which is far quicker to index."""
        html = PUNCTUATED.sub(r'<span class="unbroken">\g<0></span>', html)
        html = FORMULA_TOKEN.sub(lambda token: TAG.sub("", self.formulas[int(token[1])]), html)
        return SPAN.sub("", html)

    def for_reader(self, html: str) -> str:
        """The page's HTML with its MathML and figures in place, and what its plots must load."""
        html = PUNCTUATED.sub(r'<span class="unbroken">\g<0></span>', html)
        html = FORMULA_TOKEN.sub(lambda token: self.formulas[int(token[1])], html)
        html = FIGURE_TOKEN.sub(lambda token: self.figures[int(token[1])], html)
        before, after = plot_display.loader(self.path) if self.has_plots else ("", "")
        return before + html + after


def render(document: Document, name: str, figures: list[str]) -> Page:
    """Prepare the page that is at `name` in the repository, given the figures that it drew."""
    page = Page("", figures=list(figures), path=links.site_path(name))

    def token(formula: re.Match[str]) -> str:
        with suppress(LatexError):  # The check reports it.
            kind = "display" if formula["display"] else "inline"
            page.formulas.append(f'<span class="math-{kind}">{formulas.mathml(formula)}</span>')
            return f"\ue000{len(page.formulas) - 1}\ue001"
        return formula[0]

    document = _hold_plots(document, page.figures).replace(formulas.FORMULA, token)
    document = document.replace(re.compile(r"\\\$"), lambda _: "&#36;")
    document = examples.as_shown(links.for_site(document, name))
    page.markdown = _fold_figure_code(document, len(figures)).text
    return page


def _hold_plots(document: Document, figures: list[str]) -> Document:
    """Move each `plot` block, which generated Markdown holds ready made, among the figures."""
    edits = []
    for block in document.blocks:
        if block.language == "plot":
            edits.append((block.start, block.end, block.indent + FIGURE_PLACE.format(len(figures))))
            figures.append(block.code)
    return document.edit(edits)


def _fold_figure_code(document: Document, drawn: int) -> Document:
    """Put a token where each figure's code was, and that code folded beneath the figure."""
    ends = [figure.end() for figure in document.find(FIGURE)]
    edits = []
    for number, block in enumerate([b for b in document.blocks if b.is_figure][:drawn]):
        code = (
            '\n\n<details class="figure-code" markdown="1" data-search-exclude="true">\n'
            "<summary>Code for this figure</summary>\n\n"
            f"````python\n{block.code}````\n\n</details>\n"
        )
        end = min(end for end in ends if end > block.start)
        edits += [
            (block.start, block.end, block.indent + FIGURE_PLACE.format(number)),
            (end, end, indent(code, block.indent)),
        ]
    return document.edit(edits)
