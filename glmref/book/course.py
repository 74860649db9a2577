"""The course's weeks, as the front matter of their pages describes them."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from glmref.book.document import Document
from glmref.book.layout import Book


@dataclass(frozen=True)
class Week:
    """A week's page. `cards` are ids in reading order, and those in `skim` may be skimmed."""

    number: int
    title: str
    path: Path
    cards: list[str]
    skim: list[str]


def load(path: Path) -> Week:
    """Read a week."""
    fields = yaml.load(Document.read(path).front_matter, yaml.SafeLoader)
    number = int(path.stem.removeprefix("week-"))
    return Week(number, fields["title"], path, fields["cards"], fields.get("skim", []))


def weeks(book: Book) -> list[Week]:
    """The weeks, in order."""
    return [load(path) for path in sorted(book.root.glob("docs/course/week-[0-9][0-9].md"))]
