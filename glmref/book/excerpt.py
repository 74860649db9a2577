"""Chooses the pages of a handout, and prepares them without running the rest of the book."""

from dataclasses import dataclass
from pathlib import Path

from glmref.book import bibliography, course, course_pages, links
from glmref.book.card import HEADING
from glmref.book.check import review
from glmref.book.compose import compose
from glmref.book.document import Document
from glmref.book.edition import all_cards
from glmref.book.layout import Book
from glmref.book.notebook import listing
from glmref.book.outcomes import outcomes
from glmref.book.page import Page, render
from glmref.errors import unknown
from glmref.interface.catalogue import PARTS


@dataclass(frozen=True)
class Selection:
    """A handout's title, and its pages under the headings of its table of contents."""

    title: str
    parts: dict[str, list[Path]]


@dataclass(frozen=True)
class Chapter:
    """A rendered page. `address` is the path of its Markdown on the site."""

    part: str
    title: str
    address: str
    page: Page


@dataclass(frozen=True)
class _Only(Book):
    """A book that lists only some of its pages."""

    chosen: frozenset[Path] = frozenset()

    @property
    def cards(self) -> dict[str, Path]:
        return {name: path for name, path in super().cards.items() if path in self.chosen}

    @property
    def docs(self) -> list[Path]:
        return [path for path in super().docs if path in self.chosen]


def select(book: Book, target: str) -> Selection:
    """The pages that a card's id, a week's name or `book` stands for."""
    cards = all_cards(book)
    weeks = {week.path.stem: week for week in course.weeks(book)}
    if target in cards:
        return Selection(cards[target].title, {"": [cards[target].path]})
    if week := weeks.get(target):
        for name in week.cards:
            if name not in cards:
                raise unknown(f"card in {book.name(week.path)}:", name, cards)
        paths = [week.path, *(cards[name].path for name in week.cards)]
        return Selection(week.heading, {"": paths})
    if target != "book":
        raise unknown("target", target, ["book", *weeks, *cards])
    ordered = sorted(cards.values(), key=lambda card: card.order)
    nav = (book.root / "mkdocs.yml").read_text(encoding="utf-8")
    guides = [path for path in book.docs if path.parent.name == "guides"]
    lectures = ("index", "week-*", "route-*")
    return Selection(
        "Generalized linear models, derived and run",
        {
            "": [*book.root.glob("docs/notation.md")],
            **{p.capitalize(): [card.path for card in ordered if card.part == p] for p in PARTS},
            "Guides": sorted(guides, key=lambda path: nav.find(f"guides/{path.name}")),
            "Course": [p for name in lectures for p in book.docs if p.match(f"course/{name}.md")],
        },
    )


def chapters(book: Book, selection: Selection) -> tuple[list[Chapter], list[str]]:
    """Run, check and render the selected pages. If any has a fault, return only the faults."""
    parts = {path: part for part, paths in selection.parts.items() for path in paths}
    ran = outcomes(_Only(book.root, frozenset(parts)))
    faults = [
        fault.describe(book.name(path)) for path in parts for fault in review(path, book, ran[path])
    ]
    if faults:
        return [], faults
    cards, references, weeks = all_cards(book), bibliography.entries(book), course.weeks(book)
    taught = {name: week for week in weeks for name in week.cards}

    def chapter(path: Path) -> Chapter:
        name, outcome = book.name(path), ran[path]
        if outcome.usage:
            card = cards[path.stem]
            whole = compose(
                card,
                outcome.usage,
                cards,
                references,
                source=listing(card),
                week=taught.get(card.id),
            )
        else:
            whole = Document(course_pages.complete(name, Document.read(path).body, weeks, cards))
        title = next((whole.text[slice(*h.span("title"))] for h in whole.find(HEADING)), path.stem)
        page = render(whole, name, outcome.run.figures)
        return Chapter(parts[path], title, links.site_path(name), page)

    return [chapter(path) for path in parts], []
