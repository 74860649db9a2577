"""What the arena adds to an edition. The Markdown has repository links."""

from functools import partial
from typing import Any

from glmref.book import links
from glmref.book.arena import cells, evidence, listings, problem_page
from glmref.book.arena.results import FOLDER, Arena, model
from glmref.book.check import counted
from glmref.book.compose import filled

# A problem's tables need the width, and a search for a method should find its card first.
FRONT_MATTER = "---\nhide: [toc]\nsearch: {boost: 0.3}\n---\n"
PARTS = (
    *(listings.problems, listings.settings, listings.methods),
    *(evidence.leaders, evidence.runs, evidence.estimators, evidence.losses),
)


def complete(name: str, body: str, arena: Arena) -> str:
    """The page at `name`, with its generated parts if it is the arena's."""
    if not (arena.records and name.startswith(f"{FOLDER}/")):
        return body
    return filled(body, {part.__name__: partial(part, arena) for part in PARTS})


def problems(arena: Arena) -> dict[str, str]:
    """Each problem's page, by the path that it would have in the repository."""
    return {
        cells.path(record): problem_page.page(record, arena) for record in arena.records.values()
    }


def navigation(arena: Arena) -> list[Any]:
    """Those pages, in a section for each regime."""
    return [
        {regime: [{record.problem.title: links.site_path(cells.path(record))} for record in group]}
        for regime, group in arena.by_regime().items()
    ]


def card_links(card: str, arena: Arena) -> str:
    """Links to a card's results as a method and to the problems that feature it, or to all."""
    if not arena.records:
        return ""
    featured = [
        f"[{record.problem.title}](../../{cells.path(record)})"
        for record in arena.records.values()
        if card in (*record.problem.cards, model(record)["penalty"])
    ]
    if runs := arena.runs(card):
        featured.insert(
            0, f"[This method on {counted(len(runs), 'problem')}](../../{cells.METHODS}#{card})"
        )
    return " · ".join(featured) or f"[All problems](../../{FOLDER}/index.md)"
