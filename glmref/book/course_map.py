"""Draws the prerequisite map: a row for each card, and a line down to each card that needs it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import count

from glmref.book.card import Card
from glmref.book.course import Week
from glmref.book.links import site_path

ROW, LANE, TURN = 25, 19, 9
WEEK_WIDTH, TITLE_WIDTH = 90, 262
INKS = ("--md-typeset-a-color", "--md-accent-fg-color", "--md-default-fg-color--light")
STYLE = """
.course-map svg { width: 100%; max-width: 30rem; font-size: 13.5px }
.course-map rect { fill: var(--tint) }
.course-map a { text-decoration: none !important }
.course-map line { stroke: var(--md-default-fg-color--lighter); stroke-dasharray: 1 4 }
.course-map text { fill: currentColor; dominant-baseline: central }
.course-map path { fill: none; stroke: currentColor; stroke-width: 1.5 }
.course-map circle { fill: currentColor; stroke: currentColor; stroke-width: 2 }
.course-map .skim { fill: var(--paper) }
.course-map .week { font-weight: 700 }
.course-map:has(g a:is(:hover, :focus)) g:not(:has(a:is(:hover, :focus))) path { opacity: 0.2 }
.course-map g:has(a:is(:hover, :focus)) path { stroke-width: 3.5 }
"""


def reduction(cards: Iterable[Card]) -> dict[str, list[str]]:
    """Each card's prerequisites among the earlier cards, less those that the others imply."""
    ancestors: dict[str, set[str]] = {}
    needs = {}
    for card in cards:
        stated = [name for name in ancestors if name in card.prerequisites]
        implied = {ancestor for name in stated for ancestor in ancestors[name]}
        needs[card.id] = [name for name in stated if name not in implied]
        ancestors[card.id] = implied.union(stated)
    return needs


def lanes(needs: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """A column for each card, which it keeps down to the last card that needs it."""
    last = {name: card for card, names in needs.items() for name in names}
    lane: dict[str, int] = {}
    held: set[int] = set()
    for card, names in needs.items():
        freed = {lane[name] for name in names if last[name] == card}
        held -= freed
        lane[card] = min(freed) if freed else next(i for i in count() if i not in held)
        if card in last:
            held.add(lane[card])
    return lane


def drawing(
    course: Sequence[Week], cards: Mapping[str, Card], needs: Mapping[str, Sequence[str]]
) -> str:
    """The map as HTML for a page of `docs/course/`, in the colours of the page's theme."""
    lane = lanes(needs)
    x = {name: WEEK_WIDTH + LANE * lane[name] for name in needs}
    y = {name: ROW * row + ROW // 2 for row, name in enumerate(needs)}
    margin = max(x.values(), default=WEEK_WIDTH) + LANE
    width = margin + TITLE_WIDTH

    def link(page: str, left: int, name: str, text: str, kind: str) -> str:
        target = escape(f"../{site_path(page).removesuffix('.md')}.html")
        label = f'<text x="{left}" y="{y[name]}">{escape(text)}</text>'
        return f'<a class="{kind}" href="{target}">{label}</a>'

    def ink(name: str) -> str:
        return f'style="color: var({INKS[lane[name] % len(INKS)]})"'

    def line(start: str, end: str) -> str:
        turn = max(-TURN, min(TURN, x[end] - x[start]))
        route = f"M{x[start]} {y[start]}V{y[end] - TURN}q0 {TURN} {turn} {TURN}H{x[end]}"
        return f'<path d="{route}" {ink(start)}/>'

    ground, rows, dots = [], [], []
    for week in course:
        names = [name for name in week.cards if name in needs]
        if not names:
            continue
        if week.number % 2:
            top, height = y[names[0]] - ROW // 2, ROW * len(names)
            ground.append(f'<rect y="{top}" width="{width}" height="{height}"/>')
        rows.append(link(week.name, 6, names[0], f"Week {week.number}", "week"))
        for name in names:
            title = link(cards[name].name, margin, name, cards[name].title, "title")
            rows.append(f"<g>{''.join(line(start, name) for start in needs[name])}{title}</g>")
            ground.append(f'<line x1="{x[name]}" x2="{margin - 4}" y1="{y[name]}" y2="{y[name]}"/>')
            kind = "skim" if name in week.skim else "core"
            dots.append(f'<circle class="{kind}" cx="{x[name]}" cy="{y[name]}" r="4" {ink(name)}/>')
    return (
        f'<div class="course-map"><style>{STYLE}</style>'
        f'<svg viewBox="0 0 {width} {ROW * len(needs)}" role="group" '
        'aria-label="The prerequisite map. The table after it says the same in words.">'
        f"{''.join(ground + rows + dots)}</svg></div>"
    )
