"""The `glmref pdf` command."""

from argparse import ArgumentParser
from pathlib import Path

from glmref.book.command import CommandError, write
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
        default=Path(),
        metavar="PATH",
        help="a file that ends in .pdf, or a folder for TARGET.pdf; default: the current folder",
    )
    parser.add_argument("--solutions", action="store_true", help="include the solutions")
    parser.add_argument(
        "--paper", type=str.lower, choices=["a4", "letter"], default="a4", help="default: a4"
    )


def pdf(book: Book, target: str, output: Path, solutions: bool, paper: str) -> int:
    """Make a PDF of a card, a week of the course or the whole book, with Chromium."""
    from glmref.book import excerpt, handout, printer
    from glmref.book.check import counted

    selection = excerpt.select(book, target)
    if output.suffix.lower() != ".pdf":
        if output.is_file():
            raise CommandError(f"{output} is neither a folder nor a name that ends in .pdf")
        output /= f"{target}{'-solutions' * solutions}.pdf"
    with printer.chromium() as browser:
        chapters, faults = excerpt.chapters(book, selection)
        if faults:
            print(*faults, f"{counted(len(faults), 'fault')}; nothing was written.", sep="\n")
            return 1
        html = handout.html(book, selection.title, chapters, solutions=solutions, paper=paper)
        data, pages = printer.to_pdf(browser, html, handout.resources(book))
    # Each PDF is a kind of its own, or making one would remove the others in its folder.
    if not write({output.name: data}, output.parent, kind=output.name):
        return 1
    print(f"{counted(pages, 'page')} in {output}")
    return 0
