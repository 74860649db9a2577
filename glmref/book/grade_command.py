"""`glmref grade`."""

from argparse import ArgumentParser
from pathlib import Path

from glmref.book.command import CommandError, write
from glmref.book.layout import Book
from glmref.book.publish import may_write

DAY = 86_400


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="notebooks, or a subfolder for each student"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: DIR/marks.csv")
    parser.add_argument(
        "--week",
        type=int,
        choices=range(1, 13),
        metavar="N",
        help="mark every notebook as this week's; default: whichever each one is",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=20,
        metavar="SECONDS",
        help="the time limit for each statement of a notebook, and for each part; default: 20",
    )


def grade(book: Book, folder: Path, output: Path | None, week: int | None, timeout: float) -> int:
    """Mark a folder of submitted assignments. This executes the students' code.

    Each notebook runs in its own process with a time limit, but that is no sandbox: it can do
    whatever you can. Use a container or a spare account.
    """
    from glmref.assignments.marks import mark, printable, table
    from glmref.assignments.student import fresh_seed
    from glmref.assignments.submissions import gather

    output = output or folder / "marks.csv"
    kind = f"marks-{output.name}"  # a manifest for each, so that one table never removes another
    if not 0 < timeout <= DAY:
        raise CommandError(f"--timeout is {timeout:g}, but must be above 0 and at most {DAY}")
    if not folder.is_dir():
        raise CommandError(f"{folder} is not a folder. If it is an archive, unpack it first")
    if not may_write(output, kind):
        raise CommandError(
            f"{output} is yours, or you edited it. Move it away, or name another file with -o"
        )
    submissions, strays = gather(folder, f"week-{week:02}" if week else None)
    submissions = [one for one in submissions if (folder / one.file).resolve() != output.resolve()]
    if not any(one.file.lower().endswith(".ipynb") for one in submissions):
        raise CommandError(f"there are no notebooks (.ipynb) in {folder}")
    for path in strays:
        print(printable(f"ignored {path.relative_to(folder)}: it is not a notebook"))
    seed, marks = fresh_seed(), []
    for submission in submissions:
        marks.append(one := mark(submission, seed, timeout))
        print(printable(f"{submission.file}: {one}"), flush=True)
    if not write({output.name: table(marks)}, output.parent, kind):
        return 1
    print(f"The marks are in {output}")
    return int(not all(one.verdicts for one in marks))
