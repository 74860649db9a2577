"""The course: its weeks against the cards, its map, and its generated parts."""

import re
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from glmref.book import card, course_map, course_pages
from glmref.book.card import FrontMatterError
from glmref.book.course import Week, order_faults, weeks
from glmref.book.document import Document
from glmref.book.layout import Book
from glmref.book.listings import navigation

BOOK = Book()
WEEKS = weeks(BOOK)
CARDS = {name: card.load(path) for name, path in BOOK.cards.items()}
ORDER = [name for week in WEEKS for name in week.cards]
ROUTES = sorted(BOOK.root.glob("docs/course/route-*.md"))


def covering_pairs(cards):
    """The prerequisites to which the longest chain has one link, by a graph search."""
    names = list(cards)
    graph = np.array([[-1.0 * (a in cards[b].prerequisites) for b in names] for a in names])
    longest = -shortest_path(graph, method="BF")
    return {(names[a], names[b]) for a, b in np.argwhere(longest == 1)}


def drawn(html):
    """The map's lines as pairs of cards, read from where they begin and end."""
    svg = ElementTree.fromstring(html).find("svg")
    rows = {row.find("a/text").get("y"): row.find("a").get("href") for row in svg.iter("g")}
    dots = {
        (int(dot.get("cx")), int(dot.get("cy"))): Path(rows[dot.get("cy")]).stem
        for dot in svg.iter("circle")
    }
    assert len(dots) == len(rows)
    pairs = []
    for path in svg.iter("path"):
        x, top, corner, _, _, _, drop, end = map(int, re.findall(r"-?\d+", path.get("d")))
        pairs.append((dots[x, top], dots[end, corner + drop]))
        assert not any((x, y) in dots for y in range(top + 1, corner)), "a line runs through a dot"
    return sorted(pairs)


def overview():
    body = Document.read(BOOK.root / course_pages.INDEX).body
    return course_pages.complete(course_pages.INDEX, body, WEEKS, CARDS)


def test_twelve_weeks_teach_every_card_once():
    assert [week.number for week in WEEKS] == list(range(1, 13))
    assert sorted(ORDER) == sorted(CARDS)


def test_no_card_comes_before_its_prerequisites():
    assert [(a, b) for a, b in combinations(ORDER, 2) if b in CARDS[a].prerequisites] == []


def test_the_map_has_exactly_the_prerequisites_that_no_others_imply():
    html = re.search(r'<div class="course-map">.*?</div>', overview(), re.S)[0]
    assert drawn(html) == sorted(covering_pairs(CARDS))
    for target in re.findall(r'href="\.\./(.*?)\.html"', html):
        assert (BOOK.root / f"{target}.md").exists() or (BOOK.root / f"docs/{target}.md").exists()


def test_the_table_says_what_the_map_does():
    lines = overview().partition("The map as a table")[2].splitlines()
    rows = [names for line in lines if (names := re.findall(r"([\w-]+)\.md\)", line))]
    assert [row[0] for row in rows] == ORDER
    assert {(need, row[0]) for row in rows for need in row[1:]} == covering_pairs(CARDS)


@given(st.lists(st.sets(st.integers(0, 8)), min_size=1, max_size=10))
def test_any_prerequisites_are_drawn_truly(stated):
    cards = {
        f"c{i}": SimpleNamespace(
            id=f"c{i}",
            name=f"cards/part/c{i}.md",
            title="<A & B>",
            prerequisites=[f"c{j}" for j in earlier if j < i],
        )
        for i, earlier in enumerate(stated)
    }
    week = Week(1, "All", Path("week-01.md"), list(cards), [])
    html = course_map.drawing([week], cards, course_map.reduction(cards.values()))
    assert drawn(html) == sorted(covering_pairs(cards))


@pytest.mark.parametrize("week", WEEKS, ids=lambda week: week.path.stem)
def test_a_week_teaches_its_cards_and_solves_its_problems(week):
    written = Document.read(week.path).body
    lectures, problems = written.partition("## Lectures")[2].split("## Problem set")
    assert [name for name in week.cards if f"/{name}.md#" not in lectures] == []
    statements = re.split(r"(?m)^### \d\. ", problems)[1:]
    assert len(statements) in (4, 5)
    for statement in statements:
        assert re.search(r"<summary>Solution</summary>.*```pycon.*</details>", statement, re.S)
    assert f"`{week.path.stem}.ipynb`" in problems

    whole = course_pages.complete(week.name, written, WEEKS, CARDS)
    assert re.findall(r"(?m)^\| .*/([\w-]+)\.md\) \| (core|skim) \|", whole) == [
        (name, "skim" if name in week.skim else "core") for name in week.cards
    ]


@pytest.mark.parametrize("path", [*BOOK.weeks, *ROUTES], ids=lambda path: path.stem)
def test_each_lecture_fills_its_time_and_has_its_answer(path):
    lectures = Document.read(path).body.split("### Lecture ")[1:]
    assert len(lectures) == (3 if path in ROUTES else 2)
    for lecture in lectures:
        starts, ends, modes = zip(
            *re.findall(r"(?m)^\| (\d+)\u2013(\d+) \| (\w+)", lecture), strict=True
        )
        assert (*starts, "75") == ("0", *ends)
        assert {"Board", "Demo", "Ask"} <= set(modes)
    answers = lectures[-1].partition("<summary>Answers")[2].partition("</details>")[0]
    assert answers.count("**Lecture ") == len(lectures)


def test_the_navigation_puts_the_weeks_after_the_overview():
    docs = [f"course/{name}.md" for name in ["assignments", "index", "week-01", "week-02"]]
    section = {"Course": [*docs[1:], docs[0]]}
    assert navigation(["catalogue.md"], [], docs) == ["catalogue.md", section]


def test_cards_out_of_place_are_named():
    week = Week(1, "All", Path("week-01.md"), ["links", "families", "links", "nothing"], [])
    assert [fault.partition(":1: ")[2] for fault in order_faults([week], CARDS, BOOK)] == [
        "'links' comes before its prerequisite 'families'",
        "'links' is taught twice",
        "no card has the id 'nothing'",
    ]


def write_week(book, front_matter):
    folder = book.root / "docs/course"
    folder.mkdir(exist_ok=True)
    (folder / "week-01.md").write_text(f"---\n{front_matter}\n---\n\n<!-- generated: cards -->\n")
    (folder / "index.md").write_text(
        "# Overview\n\n<!-- generated: schedule -->\n\n<!-- generated: map -->\n"
    )


@pytest.mark.parametrize(
    ("front_matter", "message"),
    [
        ("title: Week 1: Steps", "not YAML"),
        ('title: "Week 1: Steps"', "must have title and cards"),
        ('title: "Week 2: Steps"\ncards: [newton]', "must begin with 'Week 1: '"),
        ('title: "Week 1: Steps"\ncards: newton', "`cards` must be a list"),
        ('title: "Week 1: Steps"\ncards: [newton]\nskim: [irls]', "`skim` must be a list out of"),
    ],
)
def test_bad_front_matter_is_explained(book, front_matter, message):
    write_week(book, front_matter)
    with pytest.raises(FrontMatterError, match=rf"docs/course/week-01\.md:1: .*{message}"):
        weeks(book)


def test_the_site_links_a_card_and_its_week(book, command, tmp_path):
    write_week(book, 'title: "Week 1: Steps"\ncards: [newton]')
    assert command("build", tmp_path / "site")[0] == 0
    newton, week, index = (
        (tmp_path / f"site/{name}.html").read_text(encoding="utf-8")
        for name in ["cards/classical/newton", "course/week-01", "course/index"]
    )
    assert '<strong>Course</strong> <a href="../../course/week-01.html">Week 1: Steps</a>' in newton
    assert re.search(r"<h1[^>]*>Week 1: Steps", week)
    assert '<td><a href="../cards/classical/newton.html">' in week
    assert "cards: [newton]" not in week
    assert '<td><a href="week-01.html">Steps</a>' in index
    assert '<a class="title" href="../cards/classical/newton.html"><text' in index

    write_week(book, 'title: "Week 1: Steps"\ncards: [newtn]')
    status, said = command("build", tmp_path / "site")
    assert status == 1
    assert "docs/course/week-01.md:1: no card has the id 'newtn'" in said
