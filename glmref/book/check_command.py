"""`glmref check`."""

from argparse import ArgumentParser
from difflib import get_close_matches
from pathlib import Path

from glmref.book.check import check as check_page
from glmref.book.check import counted
from glmref.book.command import CommandError
from glmref.book.layout import Book


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="CARD_ID | FILE.md", help="default: the whole book"
    )


def check(book: Book, targets: list[str]) -> int:
    """Execute the examples and figures in cards or Markdown files, and check their TeX."""
    paths = [_find(target, book) for target in targets] or [*book.cards.values(), *book.docs]
    failed = 0
    for path in paths:
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        try:
            faults, note = check_page(path, book)
        except UnicodeDecodeError as error:
            raise CommandError(f"{shown} is not UTF-8 text: {error}") from None
        for fault in faults:
            print(fault.describe(shown))
        print(
            f"FAILED {shown} ({counted(len(faults), 'fault')})"
            if faults
            else f"ok {shown} ({note})"
        )
        failed += bool(faults)
    return int(failed > 0)


def _find(target: str, book: Book) -> Path:
    if target in book.cards:
        return book.cards[target]
    if Path(target).is_file():
        return Path(target).resolve()
    hint = "".join(f"; did you mean {name}?" for name in get_close_matches(target, book.cards, 1))
    raise CommandError(f"{target} is neither a card's id nor a file{hint}")
