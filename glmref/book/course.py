"""The course's weeks, as the front matter of their pages describes them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from glmref.book.card import Card, FrontMatterError
from glmref.book.document import Document, Fault
from glmref.book.layout import Book


@dataclass(frozen=True)
class Week:
    """A week's page. `cards` are ids in reading order, and those in `skim` may be skimmed."""

    number: int
    title: str
    path: Path
    cards: list[str]
    skim: list[str]

    @property
    def name(self) -> str:
        """The page's path within the repository."""
        return f"docs/course/{self.path.name}"

    @property
    def heading(self) -> str:
        """The title with the week's number, as the front matter has it."""
        return f"Week {self.number}: {self.title}"


def load(path: Path) -> Week:
    """Read a week, raising `FrontMatterError` if it cannot be placed in the course."""
    try:
        fields = yaml.load(Document.read(path).front_matter, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise FrontMatterError(f"the front matter is not YAML: {error}") from None
    if not isinstance(fields, dict) or set(fields) - {"skim"} != {"title", "cards"}:
        raise FrontMatterError("the front matter must have title and cards, and may have skim")
    number = int(path.stem.removeprefix("week-"))
    prefix, title = f"Week {number}: ", str(fields["title"])
    if not title.startswith(prefix):
        raise FrontMatterError(f"`title` must begin with {prefix!r}")
    cards, skim = fields["cards"], fields.get("skim", [])
    if not (cards and isinstance(cards, list) and all(isinstance(name, str) for name in cards)):
        raise FrontMatterError(f"`cards` must be a list of card ids, not {cards!r}")
    if not (isinstance(skim, list) and all(name in cards for name in skim)):
        raise FrontMatterError(f"`skim` must be a list out of `cards`, not {skim!r}")
    return Week(number, title.removeprefix(prefix), path, cards, skim)


def weeks(book: Book) -> list[Week]:
    """The weeks, in order."""
    found = []
    for path in book.weeks:
        try:
            found.append(load(path))
        except FrontMatterError as error:
            raise FrontMatterError(Fault(1, str(error)).describe(book.name(path))) from None
    return found


def order_faults(course: Iterable[Week], cards: Mapping[str, Card], book: Book) -> Iterator[str]:
    """Each card that a week names but that is unknown, taught already or taught too soon."""
    taught: set[str] = set()
    for week in course:
        for name in week.cards:
            needed = cards[name].prerequisites if name in cards else []
            messages = [
                f"{name!r} comes before its prerequisite {other!r}"
                for other in needed
                if other not in taught
            ]
            if name not in book.cards:
                messages.append(f"no card has the id {name!r}")
            if name in taught:
                messages.append(f"{name!r} is taught twice")
            yield from (Fault(1, message).describe(week.name) for message in messages)
            taught.add(name)
