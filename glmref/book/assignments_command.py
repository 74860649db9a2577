"""`glmref assignments`."""

from argparse import ArgumentParser
from pathlib import Path

from glmref.book.command import write
from glmref.book.layout import Book


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--solutions",
        action="store_true",
        help="write the instructor's notebooks instead, as week-01-solutions.ipynb and so on",
    )


def assignments(book: Book, folder: Path, solutions: bool) -> int:
    """Write the course's twelve assignments into a folder, as Jupyter notebooks.

    A notebook that has been edited is never replaced.
    """
    from glmref.assignments.catalogue import WEEKS
    from glmref.assignments.notebooks import notebook

    ending = "-solutions.ipynb" if solutions else ".ipynb"
    files = {week + ending: notebook(week, solutions=solutions).encode() for week in WEEKS}
    write(files, folder, "solutions" if solutions else "assignments")
    print(f"{len(files)} assignments {'with' if solutions else 'without'} solutions in {folder}")
    if any(folder.glob("week-??.ipynb")) and any(folder.glob("week-??-solutions.ipynb")):
        print(f"{folder} holds the solutions beside the students' notebooks. Do not hand it out.")
    return 0
