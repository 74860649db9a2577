"""Adds the generated parts to the course's pages. The result has repository links."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from glmref.book import course_map
from glmref.book.card import Card
from glmref.book.compose import filled, linked, table
from glmref.book.course import Week

INDEX = "docs/course/index.md"


def complete(name: str, body: str, course: Sequence[Week], cards: Mapping[str, Card]) -> str:
    """The page at `name`, with each `<!-- generated: part -->` replaced if it is the course's."""
    parts = _overview(course, cards) if name == INDEX else {}
    for week in course:
        if week.name == name:
            body, parts = f"# {week.heading}\n\n{body}", {"cards": _reading(week, cards)}
    return filled(body, {part: partial(str, text) for part, text in parts.items()})


def _reading(week: Week, cards: Mapping[str, Card]) -> str:
    return table(
        ["Card", "Reading", "About"],
        [
            (linked([card.id], cards), "skim" if card.id in week.skim else "core", _summary(card))
            for card in _taught([week], cards)
        ],
    )


def _summary(card: Card) -> str:
    return " ".join(card.summary.split()).replace("|", r"\|")


def _overview(course: Sequence[Week], cards: Mapping[str, Card]) -> dict[str, str]:
    schedule = [
        (
            str(week.number),
            f"[{week.title}]({week.path.name})",
            linked((name for name in week.cards if name not in week.skim), cards, " · "),
            linked(week.skim, cards, " · "),
        )
        for week in course
    ]
    needs = course_map.reduction(_taught(course, cards))
    in_words = [
        (str(week.number), linked([card.id], cards), linked(needs[card.id], cards, " · ") or "none")
        for week in course
        for card in _taught([week], cards)
    ]
    return {
        "schedule": table(["Week", "Topic", "Core cards", "To skim"], schedule),
        "map": course_map.drawing(course, cards, needs),
        "map as a table": table(["Week", "Card", "Builds directly on"], in_words),
    }


def _taught(course: Iterable[Week], cards: Mapping[str, Card]) -> list[Card]:
    """The weeks' cards in order, less any that could not be read, which is a fault of its own."""
    return [cards[name] for week in course for name in week.cards if name in cards]
