"""The `glmref pdf` command."""

from argparse import ArgumentParser
from pathlib import Path

from glmref.book.layout import Book


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the options that `pdf` receives."""
    parser.add_argument(
        "target", metavar="TARGET", help="a card's id, a week such as week-03, or book"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="default: TARGET.pdf, or TARGET-solutions.pdf",
    )
    parser.add_argument("--solutions", action="store_true", help="include the solutions")
    parser.add_argument("--paper", choices=["a4", "letter"], default="a4", help="default: a4")


def pdf(book: Book, target: str, output: Path | None, solutions: bool, paper: str) -> int:
    """Make a PDF of a card, a week of the course or the whole book, with Chromium."""
    from glmref.book.handout import write

    return write(book, target, output, solutions, paper)
