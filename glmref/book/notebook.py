"""Turns a card into a Jupyter notebook that runs from top to bottom."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from textwrap import dedent, indent

import jupytext

from glmref.book import examples, links
from glmref.book.card import Card
from glmref.book.compose import compose
from glmref.book.document import Block, Document
from glmref.book.layout import PACKAGE, module_path
from glmref.book.slides import DETAILS, Cell, deck
from glmref.book.usage import Usage

ADMONITION = re.compile(
    r'^(?P<indent> *)(?:!!!|\?\?\?\+?) (?P<kind>\w+)(?: "(?P<title>.*)")? *\n'
    r"(?P<body>(?:\s*\n|(?P=indent)    .*\n)*)",
    re.M,
)
FIGURE_TAG = re.compile(r"</?(?:figure|figcaption)\b(?:\"[^\"]*\"|[^>])*>")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook(
    card: Card, usage: Usage, cards: Mapping[str, Card], references: Mapping[str, str]
) -> str:
    """The text of a card's `.ipynb` file."""
    whole = compose(card, usage, cards, references, source=listing(card))
    return to_notebook(links.for_notebook(whole, card.name).text)


def listing(card: Card) -> str:
    """A card's module as a block of code that is shown and not run."""
    module = (PACKAGE.parent / module_path(card.path)).read_text(encoding="utf-8")
    return f"````python\n{module}````"


@lru_cache(maxsize=256)
def to_notebook(markdown: str) -> str:
    """A notebook in which examples and figures are code cells, except in folded solutions."""
    cells = list(deck(_cells(Document(markdown))))
    wrapped = (
        f"<!-- #region -->\n{cell.text}\n<!-- #endregion -->"
        if cell.kind == "markdown"
        else f"````python\n{cell.text}\n````"
        for cell, _ in cells
    )
    result = jupytext.reads("\n\n".join(wrapped), fmt="md")
    result.metadata = {"kernelspec": KERNEL}
    for number, (cell, (_, metadata)) in enumerate(zip(result.cells, cells, strict=True)):
        cell.id, cell.metadata = f"cell-{number}", metadata
    text: str = jupytext.writes(result, fmt="ipynb")
    return text


def _cells(document: Document) -> Iterator[Cell]:
    folded = [range(*found.span()) for found in document.find(DETAILS)]
    runnable = [
        block
        for block in document.blocks
        if (block.language == "pycon" or block.is_figure)
        and not any(block.start in solution for solution in folded)
    ]
    position, margin = 0, ""
    for block in runnable:
        yield Cell("markdown", _prose(document.text[position : block.start], margin))
        yield from _code(block)
        position, margin = block.end, block.indent
    yield Cell("markdown", _prose(document.text[position:], margin))


def _prose(markdown: str, margin: str) -> str:
    """Markdown that Jupyter renders. It may resume, at `margin`, a list item or an admonition."""

    def quoted(found: re.Match[str]) -> str:
        body = dedent(document.text[slice(*found.span("body"))]).strip("\n")
        text = f"**{found['title'] or found['kind'].capitalize()}**\n\n{body}\n"
        return indent(text, found["indent"] + "> ", lambda line: True) + "\n"

    resumed = re.compile(rf"\A(?:[ \t]*\n|{margin}.*\n)*" if margin else r"\A")
    text = resumed.sub(lambda found: dedent(found[0]), markdown + "\n")
    document = examples.as_shown(Document(text))
    return document.replace(ADMONITION, quoted).replace(FIGURE_TAG, lambda _: "").text.strip()


def _code(block: Block) -> Iterator[Cell]:
    """A cell ends at each example that has output, since Jupyter shows only the last value."""
    if block.is_figure:
        yield Cell(
            "figure", block.code.rstrip() + ";"
        )  # The semicolon hides the last call's value.
        return
    cell = ""
    for example in examples.parse(block):
        source = examples.DIRECTIVE.sub("", example.source)
        if example.exc_msg:
            source = (
                f"try:\n{indent(source, '    ')}except Exception as error:\n"
                '    print(f"{type(error).__name__}: {error}")\n'
            )
        cell += source
        if example.want:
            yield Cell("code", cell.rstrip(), output=example.want.count("\n"))
            cell = ""
    yield Cell("code", cell.rstrip())
