"""The arena's pages. Figures are checked on results that the tests make up."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import glmref
from glmref.arena.agreement import SCALES, Agreement
from glmref.arena.comparison import Comparison
from glmref.arena.entry import Curve, Entry
from glmref.arena.problems import BY_ID, PROBLEMS
from glmref.arena.setting import Setting
from glmref.arena.stored import Record
from glmref.book import plot, website
from glmref.book.arena import curves, evidence, heat_maps, listings, pages, problem_page
from glmref.book.arena.results import Arena, records
from glmref.book.document import Document
from glmref.book.layout import Book
from glmref.book.listings import navigation
from glmref.book.page import render

REASON = "it read <b>x_1</b> * x_2 * [x](y) | $3 and $4"


def run(method, status, time, passes, gap, **more):
    curve = Curve(
        *np.array([[0, 1, 2], [0, 1, passes], [0, 1e-4, time], [1, 0.5, gap], [1, 1, gap]])
    )
    figures = {"objective": 1 + gap, "gap": gap, "optimality": gap, "iterations": 2, "support": 2}
    return Entry(method, status, time=time, passes=passes, curve=curve, **figures, **more)


@pytest.fixture
def record():
    """The cheapest runs are one that failed and one of another estimator."""
    entries = (
        run("newton", "converged", 0.010, 30, 0, rank=1),
        run("irls", "converged", 0.011, 20, 0, rank=2),
        run("default", "converged", 0.050, 25, 0, rank=3),
        run("ista", "failed", 0.001, 2, 0.25, reason=REASON),
        Entry("firth", "converged", same_objective=False, time=0.002, passes=3),
        Entry("lars", "refused", "lars is for least squares."),
    )
    estimates = np.array([0, 0, 0, 3, -4.0])
    pairs = Agreement(
        tuple(entry.method for entry in entries[:5]),
        np.abs(estimates[:, None] - estimates),
        np.full((5, 5), np.nan),
    )
    title = "binomial family, cloglog link, 8 rows, 2 coefficients"
    result = Comparison(title, ("a", "b"), entries, {}, (), dict.fromkeys(SCALES, pairs))
    return Record(BY_ID["beetles"], result, Setting("A chip", "Linux", {"numpy": "2"}, 1.5))


@pytest.fixture
def arena(record):
    return Arena({"beetles": record}, {})


@pytest.fixture(scope="module")
def real():
    return Arena(records(Book())[0], {})


def rows(markdown):
    """The cells of every table's rows, with links and tags reduced to their text."""
    text = re.sub(r"\[([^]]*)\]\([^)]*\)(\{[^}]*\})?", r"\1", markdown)
    text = re.sub("<[^>]*>", "", re.sub("<br>|&nbsp;", " ", text)).replace("&#62;", ">")
    text = text.replace("\N{MULTIPLICATION SIGN}", "x").replace("\N{EN DASH}", "-")
    return [line[2:-2].split(" | ") for line in text.splitlines() if re.match(r"\| (?!---)", line)]


def test_a_page_ranks_only_those_that_arrived(record, arena):
    _, *parts = re.split("\n## (.*)\n", problem_page.page(record, arena))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert [row[:4] for row in rows(sections["Reached the minimum"])] == [
        ["Rank", "Method", "ms", "Passes"],
        ["1", "newton", "10", "30"],
        ["2", "irls", "11", "20"],
        ["3", "default", "50", "25"],
    ]
    short = sections["Did not reach it"]
    assert rows(short)[1:] == [["ista", "failed", "2.5e-01", "2.5e-01", ">1", ">2", ">2", "2"]]
    assert "**refused**: is for least squares." in short
    assert rows(sections["Other estimators"])[1:] == [["firth", "converged", "4", "2", "3"]]


def test_a_reason_stays_text(record, arena, book):
    page = render(Document(problem_page.page(record, arena)), "docs/arena/beetles.md", [])
    html = website.converter(book).convert(page.markdown)
    reason = re.search("<strong>failed</strong>: (.*)\\.</li>", html)[1]
    assert re.sub(r"&#(\d+);", lambda code: chr(int(code[1])), reason) == REASON
    assert "<" not in reason


def test_a_cheap_failure_leads_nothing(record, arena):
    assert rows(evidence.leaders(arena, "beetles"))[1] == [
        *("beetles", "newton, irls 10 ms", "irls 20 passes", "50 ms 25 passes"),
        "failed: ista refused: lars",
    ]
    assert rows(evidence.losses(arena))[1] == ["beetles", "converged", "1.2x", "5x", "newton, irls"]
    summary = listings.methods(arena).split("## ista")[1].split("## ")[0]
    assert rows(summary) == [
        ["Problem", "Status", "Passes", "Iterations", "Gap"],
        ["beetles", "failed", ">2", ">2", "2.5e-01"],
    ]
    assert "quickest" not in summary


def test_the_curves_mark_who_arrived(record, arena):
    frame = curves.convergence(record.comparison, curves.styles(arena)).frame("passes", "gap", "")
    traces = {(t["name"], t["mode"]): t for t in frame.panels[0].traces}
    line = traces["ista (failed)", "lines"]
    assert (line["x"].tolist(), line["y"].tolist()) == ([1, 2], [0.5, 0.25])
    assert traces["ista (failed)", "markers"]["marker"]["symbol"] == "circle-open"
    assert traces["newton", "markers"]["marker"]["symbol"] == "circle"
    assert traces["newton", "lines"]["y"][-1] > 0  # a gap of zero is still on a log scale
    assert frame.remark.endswith("20, by irls.")


def test_the_heat_map_says_what_it_shows(record):
    frame = heat_maps.agreement(record.comparison).frame
    distances = frame("distance", "standardized")
    (cells,) = distances.panels[0].traces
    assert cells["y"] == ["newton", "irls", "default", "ista ○", "firth*"]
    assert cells["z"][3, 4] == pytest.approx(np.log10(7), abs=0.005)
    assert distances.remark == "The least alike are ista and firth: distance 7."
    assert "single slope" in frame("correlation", "standardized").remark


def test_no_two_methods_are_drawn_alike(real):
    styles = curves.styles(real)
    drawn = {e.method for record in real.records.values() for e in record.comparison if e.curve}
    assert len({styles[method] for method in drawn}) == len(drawn) > 2 * len(plot.COLOURS)


def test_results_from_two_machines_are_told_apart(record):
    other = replace(record, problem=BY_ID["ships"], setting=replace(record.setting, system="BSD"))
    _, first, second = rows(listings.settings(Arena({"beetles": record, "ships": other}, {})))
    assert (first[0], second[0]) == ("beetles", "ships")
    assert second[1] == "A chip, BSD, one thread; numpy 2; a limit of 1.5 seconds"


def test_every_card_leads_to_its_results(real):
    assert {card for problem in PROBLEMS for card in problem.cards} <= set(Book().cards)
    targets = {
        card: re.findall(r"docs/arena/([^)]*)\)", pages.card_links(card, real))
        for card in [*Book().cards, "unheard-of"]
    }
    assert targets["newton"] == ["methods.md#newton"]
    assert targets["scad"] == ["methods.md#scad", "wide-scad.md"]
    assert targets["lasso"] == ["diabetes-lasso.md", "wide-lasso.md", "tall-lasso.md"]
    assert "separated.md" in targets["separation"]
    assert targets["unheard-of"] == ["index.md"]


def test_a_snippet_makes_the_comparison_that_was_stored(real, monkeypatch, capsys):
    compare, record = glmref.compare, real.records["ships"]
    monkeypatch.setattr(glmref, "compare", lambda **given: compare(**given, methods="newton"))
    (code,) = (
        b.code for b in Document(problem_page.page(record, real)).blocks if b.language == "python"
    )
    exec(code, namespace := {})
    assert record.comparison.title in capsys.readouterr().out
    objective = record.comparison["newton"].objective
    assert namespace["result"]["newton"].objective == pytest.approx(objective, rel=1e-10)


def test_pages_join_the_section_that_is_named_after_their_folder():
    nav = [{"Arena": ["arena/index.md"]}, {"Course": ["course/index.md"]}, "catalogue.md"]
    docs = ["arena/index.md", "course/index.md", "course/route.md", "course/week-01.md"]
    problems = [{"Streaming": ["arena/tall.md"]}]
    assert navigation(nav, [], docs, problems) == [
        {"Arena": ["arena/index.md", *problems]},
        {"Course": ["course/index.md", "course/week-01.md", "course/route.md"]},
        "catalogue.md",
    ]


@pytest.fixture
def results(book):
    """The sample book with the real results, and the generated parts of the real pages."""
    folder = book.root / "docs/arena"
    shutil.copytree(Book().root / "docs/arena", folder)
    for path in folder.glob("*.md"):
        kept = re.findall("(?m)^(?:#+ |<!-- ).*", path.read_text(encoding="utf-8"))
        path.write_text("\n\n".join(kept), encoding="utf-8")
    return folder / "results"


def test_a_book_with_results_is_built_with_every_link_sound(results, command, tmp_path):
    site = tmp_path / "site"
    assert command("build", site)[0] == 0
    built = {path.stem: path.read_text(encoding="utf-8") for path in site.glob("arena/*.html")}
    assert set(built) == {"index", "choosing", "methods", *BY_ID}
    assert not any("generated:" in page for page in built.values())
    assert [name for name in BY_ID if built[name].count('class="plot"') != 2] == ["separated"]
    card = (site / "cards/classical/newton.html").read_text(encoding="utf-8")
    assert 'href="../../arena/methods.html#newton"' in card
    assert "Arena" not in (site / "cards/classical/newton.ipynb").read_text(encoding="utf-8")


def test_a_problem_that_was_never_measured_is_a_fault(results, book):
    (results / "ships.json").unlink()
    assert records(book)[1] == [
        "docs/arena/results has no ships.json: run python -m glmref.arena ships"
    ]


def test_a_book_without_results_has_no_arena(book):
    assert records(book) == ({}, [])
    assert pages.card_links("newton", Arena({}, {})) == ""
