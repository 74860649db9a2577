"""`glmref notebooks`."""

from argparse import ArgumentParser
from pathlib import Path

from glmref.book.check import counted
from glmref.book.command import write
from glmref.book.layout import Book


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def notebooks(book: Book, folder: Path) -> int:
    """Write each card as a Jupyter notebook into a folder."""
    from glmref.book import edition

    files = {f"{card}.ipynb": text.encode() for card, text in edition.notebooks(book).items()}
    write(files, folder, "notebooks")
    print(f"{counted(len(files), 'notebook')} in {folder}")
    return 0
