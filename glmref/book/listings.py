"""The generated lists: the catalogue, the API reference and the navigation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import glmref
from glmref.book.card import REGIMES, Card
from glmref.book.compose import table
from glmref.book.usage import Usage

Nav = list[Any]
MEMBERS_ONLY = """
    options:
      show_root_heading: false
      show_root_toc_entry: false
      show_root_members_full_path: true"""


def catalogue(cards: Mapping[str, Card], usages: Mapping[str, Usage]) -> str:
    """The cards by part and regime, and the algorithms by penalty and link."""
    from glmref.foundations.links import LINKS

    def link(card: Card) -> str:
        return f"[{card.title}](../{card.name})"

    def methods(accept: Callable[[Usage], bool]) -> list[Card]:
        return [cards[name] for name, use in usages.items() if use.is_method and accept(use)]

    def section(kind: str, noun: str, groups: Mapping[str, Iterable[Card]]) -> str:
        rows = [(name, " · ".join(map(link, group))) for name, group in groups.items()]
        return f"## By {kind}\n\n" + table([kind.capitalize(), noun], [r for r in rows if r[1]])

    def taking_penalty(name: str) -> list[Card]:
        return methods(lambda use: name in use.penalties)

    def taking_link(name: str) -> list[Card]:
        return methods(lambda use: use.links is None or name in use.links)

    parts = [
        f'### {part.capitalize()}\n\n<div class="grid cards" markdown="1">\n\n'
        + "\n".join(f"- **{link(card)}** {card.summary.strip()}" for card in group)
        + "\n\n</div>"
        for part, group in groupby(cards.values(), lambda card: card.part)
    ]
    regimes = {name: [card for card in cards.values() if name in card.regime] for name in REGIMES}
    penalties = {"none": methods(lambda use: not use.needs_penalty)} | {
        f"`{name}`": taking_penalty(name) for use in usages.values() for name in use.penalties
    }
    return "\n\n".join(
        [
            "## By part",
            *parts,
            section("regime", "Cards", regimes),
            section("penalty", "Algorithms", penalties),
            section("link", "Algorithms", {f"`{name}`": taking_link(name) for name in LINKS}),
        ]
    )


def api() -> str:
    """An mkdocstrings directive for every public name, grouped by kind."""
    groups: dict[str, list[str]] = {"Functions": [], "Classes": [], "Errors and warnings": []}
    for name in glmref.__all__:
        value = getattr(glmref, name)
        if isinstance(value, type):
            kind = "Errors and warnings" if issubclass(value, Exception) else "Classes"
            groups[kind].append(f"glmref.{name}")
        elif callable(value):
            groups["Functions"].append(f"glmref.{name}")
    groups["Data sets"] = [f"glmref.datasets{MEMBERS_ONLY}"]
    return "\n\n".join(
        f"## {title}\n\n" + "\n\n".join(f"::: {name}" for name in names)
        for title, names in groups.items()
        if names
    )


def navigation(
    nav: Nav, cards: Iterable[Card], docs: Iterable[str], problems: Sequence[Any] = ()
) -> Nav:
    """`nav` with the parts after the catalogue, and any page that it does not list.

    Unlisted pages in a folder of `docs/` join the section that is named after that folder, or
    form one: first its index, and in the course the weeks next. `problems` end the arena's.
    """
    parts = [
        {part.capitalize(): [{card.title: card.name} for card in group]}
        for part, group in groupby(cards, lambda card: card.part)
    ]
    listed = _pages(nav)
    loose: Nav = []
    folders: dict[str, Nav] = {}
    for page in sorted(docs, key=lambda page: ("/index." not in page, "/week-" not in page)):
        if page not in listed:
            folder, nested, _ = page.partition("/")
            (folders.setdefault(folder.capitalize(), []) if nested else loose).append(page)
    if problems:
        folders.setdefault("Arena", []).extend(problems)

    def extended(title: str, entries: Any) -> Any:
        return [*entries, *folders.pop(title, [])] if isinstance(entries, list) else entries

    nav = [
        {title: extended(title, entries) for title, entries in entry.items()}
        if isinstance(entry, dict)
        else entry
        for entry in nav
    ]
    after = next(i for i, entry in enumerate(nav) if "catalogue.md" in _pages(entry)) + 1
    sections = [{title: pages} for title, pages in folders.items()]
    return [*nav[:after], *parts, *sections, *nav[after:], *loose]


def _pages(entry: Any) -> list[str]:
    if isinstance(entry, str):
        return [entry]
    children = entry.values() if isinstance(entry, dict) else entry
    return [page for child in children for page in _pages(child)]
