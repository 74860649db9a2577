import re

import pytest

from glmref.book import excerpt, handout
from glmref.book.layout import Book

WEEK = """\
---
title: "Week 3: Climbing"
cards: [newton]
---

<!-- generated: cards -->

## Summary

Read [the derivation](../../cards/classical/newton.md#derivation), [this](#summary),
[the guide](../guides/steps.md) and [a paper](https://doi.org/10.1/x).
"""


@pytest.fixture
def week(book):
    path = book.root / "docs/course/week-03.md"
    path.parent.mkdir()
    path.write_text(WEEK)
    return path


def test_the_whole_book_has_every_card_once_and_in_reading_order():
    book = Book()
    paths = [path for part in excerpt.select(book, "book").parts.values() for path in part]
    assert len(paths) == len(set(paths))
    assert set(paths) > set(book.cards.values())
    order = ["notation", "families", "links", "irls", "lasso", "sgd", "fitting", "week-12"]
    assert [path.stem for path in paths if path.stem in order] == order


def test_a_week_is_one_document_whose_links_stay_inside_it(book, week):
    selection = excerpt.select(book, "week-03")
    chapters, _ = excerpt.chapters(book, selection)
    assert [chapter.title for chapter in chapters] == ["Week 3: Climbing", "Newton's method"]

    html = handout.html(book, "<i>A</i> title", chapters, solutions=False, paper="a4")
    assert "<i>A</i>" not in html
    assert "<td>Climb the log-likelihood" in html
    ids = re.findall(r' id="([^"]*)"', html)
    assert len(ids) == len(set(ids))
    targets = set(re.findall(r'<(?:a|use) [^>]*href="([^"]*)"', html))
    assert targets - {f"#{name}" for name in ids} == {"https://doi.org/10.1/x"}
    assert re.search(r'href="#[\w-]*newton--derivation">the derivation', html)
    assert re.search(r'href="#[\w-]*week-03--summary">this', html)
    assert re.search(r"<a *>the guide", html)


def test_only_the_chosen_pages_run_and_their_faults_are_reported(book, edit, tmp_path):
    trace = tmp_path / "ran"
    session = f"# Steps\n\n```pycon\n>>> open({str(trace)!r}, 'w').close()\n```\n"
    (book.root / "docs/guides/steps.md").write_text(session)
    edit("    42", "    41")
    chapters, (fault,) = excerpt.chapters(book, excerpt.select(book, "newton"))
    assert chapters == []
    assert re.match(r"cards/classical/newton.md:\d+: the output differs", fault)
    assert not trace.exists()


@pytest.mark.parametrize(
    ("typed", "meant"), [("Newtn", "newton"), ("week3", "week-03"), ("boko", "book")]
)
def test_a_misspelt_target_gets_the_nearest_name(command, week, typed, meant):
    status, said = command("pdf", typed)
    assert status == 2
    assert f"Did you mean {meant!r}?" in said


def test_a_week_that_names_no_card_is_refused(command, week):
    week.write_text(WEEK.replace("[newton]", "[newtn]"))
    status, said = command("pdf", "week-03")
    assert status == 2
    assert "week-03.md" in said
    assert "'newtn'" in said


def test_a_missing_chromium_is_reported_before_anything_runs(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, said = command("pdf", "newton", "-o", tmp_path / "out")
    assert status == 2
    assert "needs Chromium" in said
    assert "google-chrome" in said
    assert not (tmp_path / "cache").exists()
    assert not (tmp_path / "out").exists()


def test_the_output_must_be_a_pdf_or_a_folder(command, book):
    status, said = command("pdf", "newton", "-o", book.cards["newton"])
    assert status == 2
    assert "ends in .pdf" in said
