"""Lays a notebook's cells out as slides, by an estimate of how many lines each one fills."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from glmref.book.document import Document

ROOM = 17  # lines of text on a slide
LINE = 100  # characters in a line
CODE_LINE = 0.75  # the height of a line of code, in lines of text
DETAILS = re.compile(r"<details\b[^>]*>\s*<summary>.*?</summary>(?P<body>.*?)</details>", re.S)
DISPLAY = re.compile(r"\$\$.*?\$\$", re.S)
GAP = re.compile(r"\n\s*\n(?=\S)(?!\$\$|<details)")


@dataclass
class Cell:
    """A cell's text, its kind (markdown, code or figure), and the lines that it outputs."""

    kind: str
    text: str
    output: int = 0

    def starts(self, *marks: str) -> bool:
        """Whether it is Markdown that starts with one of the marks."""
        return self.kind == "markdown" and self.text.startswith(marks)


def deck(cells: Iterable[Cell]) -> Iterator[tuple[Cell, dict[str, Any]]]:
    """The cells with their metadata, and with Markdown split wherever a slide ends.

    A section starts a slide, and a subsection or a full slide starts a subslide. A heading
    stays with what follows it, as does a lead-in, and a figure stays with its caption.
    A module's listing is skipped if it would not fit on a slide.
    """
    laid: list[tuple[Cell, str]] = []
    used = 0.0
    for group in _groups(piece for cell in cells for piece in _pieces(cell)):
        height = sum(_height(piece) for piece in group if not _is_skipped(piece))
        if not laid or group[0].starts("# ", "## "):
            role, used = "slide", height
        elif group[0].starts("#") or used + height > ROOM:
            role, used = "subslide", height
        else:
            role, used = "-", used + height
        for piece in group:
            if _is_skipped(piece):
                laid.append((piece, "skip"))
                continue
            joins = role == "-" and laid[-1][1] != "skip"
            if joins and piece.kind == laid[-1][0].kind == "markdown":
                laid[-1][0].text += f"\n\n{piece.text}"
            else:
                laid.append((piece, role))
            role = "-"
    for cell, role in laid:
        tags = {"tags": ["hide-input"]} if cell.kind == "figure" else {}
        yield cell, {"slideshow": {"slide_type": role}, **tags}


def _pieces(cell: Cell) -> list[Cell]:
    """Markdown is cut at blank lines, but not in or before a formula, a solution or a list item."""
    if cell.kind != "markdown":
        return [cell] if cell.text else []
    document = Document(cell.text)
    whole = [range(*found.span()) for part in (DETAILS, DISPLAY) for found in document.find(part)]
    whole += [range(block.start + 1, block.end) for block in document.blocks]
    cuts = [gap.end() for gap in GAP.finditer(cell.text)]
    cuts = [cut for cut in cuts if not any(cut in part for part in whole)]
    texts = (cell.text[start:end].strip("\n") for start, end in pairwise([0, *cuts, None]))
    return [Cell(cell.kind, text) for text in texts if text]


def _groups(pieces: Iterable[Cell]) -> list[list[Cell]]:
    """Runs of pieces that belong on one slide."""
    groups: list[list[Cell]] = []
    for piece in pieces:
        last = groups[-1][-1] if groups else None
        leads_in = last and (last.kind == "figure" or last.text.endswith(":"))
        if last and not piece.starts("## ") and (last.starts("#") or leads_in):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _is_skipped(piece: Cell) -> bool:
    return piece.starts("````") and _height(piece) > ROOM


def _height(piece: Cell) -> float:
    if piece.kind == "figure":
        return ROOM - 4
    if piece.kind == "code":
        return 1.5 + CODE_LINE * (len(piece.text.splitlines()) + piece.output)
    document = Document(piece.text)
    height = sum(1 + CODE_LINE * block.code.count("\n") for block in document.blocks)
    height += sum(2.5 + 2 * formula[0].count(r"\\") for formula in document.find(DISPLAY))
    text = document.edit((block.start, block.end, "") for block in document.blocks).text
    text = re.sub(r"</?details.*|\]\(\S*\)|\\[a-z]+|[${}^_*`]", "", DISPLAY.sub("\n\n", text))
    for paragraph in re.split(r"\n\s*\n|\n(?=\s*(?:[-|]|\d+\.))", text):
        height += (0.5 + len(paragraph) // LINE + 1) * bool(paragraph.strip())
    return height
