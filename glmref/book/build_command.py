"""`glmref build`."""

from argparse import ArgumentParser
from pathlib import Path

from glmref.book.check import counted
from glmref.book.command import write
from glmref.book.layout import Book


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--keep-going", action="store_true", help="write the site even if some pages have faults"
    )


def build(book: Book, folder: Path, keep_going: bool) -> int:
    """Write the site into a folder."""
    from glmref.book import website

    files, faults = website.build(book)
    if faults and not keep_going:
        print(f"{counted(faults, 'fault')}; nothing was written (--keep-going writes it anyway).")
        return 1
    complete = write(files, folder, "site")
    print(f"The site starts at {folder / 'index.html'}")
    return int(faults > 0 or not complete)
