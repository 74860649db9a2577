"""The whole book, checked and ready to publish. Nothing here depends on the site's generator."""

from contextlib import suppress
from dataclasses import dataclass

from glmref.book import bibliography, course, course_pages, links, listings
from glmref.book.arena import pages as arena_pages
from glmref.book.arena.results import Arena, records
from glmref.book.card import Card, FrontMatterError, load
from glmref.book.check import review
from glmref.book.compose import compose
from glmref.book.document import Document
from glmref.book.layout import PACKAGE, Book, module_name, module_path
from glmref.book.notebook import notebook
from glmref.book.outcomes import outcomes
from glmref.book.page import Page, render
from glmref.book.usage import Usage, usage
from glmref.interface.catalogue import PARTS, modules

SOURCE = "::: {}\n    options:\n      extra:\n        whole_source: true"
DOWNLOAD = '<a href="{0}.ipynb" download>Download {0}.ipynb</a>'


@dataclass(frozen=True)
class Edition:
    """Cards by id in reading order, pages by path on the site, and notebooks by card id.

    A card whose front matter or module cannot be read is left out; `faults` says why.
    `generated` are the pages that have no file of their own, and `problems` is their navigation.
    """

    cards: dict[str, Card]
    pages: dict[str, Page]
    notebooks: dict[str, str]
    faults: list[str]
    generated: list[str]
    problems: listings.Nav


def prepare(book: Book) -> Edition:
    """Run, check and render every page."""
    ran = outcomes(book)
    faults = [
        fault.describe(book.name(path))
        for path, outcome in sorted(ran.items())
        for fault in review(path, book, outcome)
    ]
    readable: list[tuple[Card, Usage]] = []
    for path, outcome in ran.items():
        if outcome.usage:
            with suppress(FrontMatterError):
                readable.append((load(path), outcome.usage))
    readable.sort(key=lambda pair: (PARTS.index(pair[0].part), pair[0].order, pair[0].id))
    cards = {card.id: card for card, _ in readable}
    references = bibliography.entries(book)
    try:
        weeks = course.weeks(book)
    except FrontMatterError as error:
        weeks = []
        faults.append(str(error))
    faults += course.order_faults(weeks, cards, book)
    stored, missing = records(book)
    arena = Arena(stored, cards)
    faults += missing
    taught = {name: week for week in weeks for name in week.cards}

    pages, notebooks = {}, {}
    for card, use in readable:
        run = ran[card.path].run
        source = SOURCE.format(module_name(card.path))
        download = "" if run.faults else DOWNLOAD.format(card.id)
        whole = compose(
            card,
            use,
            cards,
            references,
            source=source,
            download=download,
            week=taught.get(card.id),
            arena=arena_pages.card_links(card.id, arena),
        )
        pages[card.name] = render(whole, card.name, run.figures)
        pages[card.name].source = (PACKAGE.parent / module_path(card.path)).read_bytes()
        if download:
            notebooks[card.id] = notebook(card, use, cards, references)

    generated = {
        "docs/catalogue.md": listings.catalogue(cards, {card.id: use for card, use in readable}),
        "docs/api.md": listings.api(),
    }
    for path in (path for path in book.docs if path in ran):
        name = book.name(path)
        body = course_pages.complete(name, Document.read(path).body, weeks, cards)
        body = arena_pages.complete(name, body, arena)
        whole = Document(body + generated.get(name, ""))
        pages[links.site_path(name)] = render(whole, name, ran[path].run.figures)
    problems = {
        links.site_path(name): render(Document(text), name, [])
        for name, text in arena_pages.problems(arena).items()
    }
    nav = arena_pages.navigation(arena)
    return Edition(cards, pages | problems, notebooks, faults, list(problems), nav)


def all_cards(book: Book) -> dict[str, Card]:
    """Every card, by id. An error names the file whose front matter is at fault."""
    try:
        return {name: load(last := path) for name, path in book.cards.items()}
    except FrontMatterError as error:
        raise FrontMatterError(f"{book.name(last)}: {error}") from None


def notebooks(book: Book) -> dict[str, str]:
    """Each card's notebook, by id. No example is run."""
    cards = all_cards(book)
    for name, path in book.cards.items():
        if name not in modules():
            raise FileNotFoundError(f"{book.name(path)} has no module: add {module_path(path)}")
    references = bibliography.entries(book)
    return {name: notebook(card, usage(name), cards, references) for name, card in cards.items()}
