import json
import re

import pytest
from playwright.sync_api import expect

from glmref.book.layout import Book
from glmref.book.links import site_path

pytestmark = pytest.mark.browser

BOOK = Book()
PAGES = [
    site_path(BOOK.name(path.with_suffix(".html"))) for path in (*BOOK.docs, *BOOK.cards.values())
]
FLAGSHIP = "cards/foundations/observed-hessian.html"


@pytest.mark.parametrize("address", PAGES)
def test_page_on_a_phone_and_on_paper(page, address, clipped_on_paper):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    page.evaluate("document.fonts.ready")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator(".md-content").evaluate("main => main.scrollWidth") <= 375
    expect(page.locator("h1")).to_have_count(1)

    ids = page.locator("[id]").evaluate_all("all => all.map(element => element.id)")
    assert len(ids) == len(set(ids))

    assert clipped_on_paper() == []
    page.emulate_media(media="screen")

    page.evaluate("document.querySelectorAll('pre, code').forEach(code => code.remove())")
    prose = page.locator("article").inner_text()
    assert re.findall(r"\\[A-Za-z]+|\$[^\d]|[\ue000\ue001]|```|\]\(|\*\*", prose) == []


def test_search_finds_the_observed_hessian(page):
    page.goto("index.html")
    page.get_by_role("textbox", name="Search").press_sequentially("observed Hessian", delay=30)
    expect(page.locator(".md-search-result__link").first).to_have_attribute(
        "href", re.compile(FLAGSHIP), timeout=20_000
    )


def test_figures_follow_the_light_and_the_dark_theme(page):
    def brightness(selector, style):
        colour = page.locator(selector).first.evaluate(f"part => getComputedStyle(part).{style}")
        return sum(map(float, re.findall(r"[\d.]+", colour)[:3])) / 3

    ink = ".drawing [id*=text_] use"
    page.goto(FLAGSHIP)
    assert brightness(ink, "fill") < 60 < 200 < brightness("body", "backgroundColor")
    page.get_by_title("Switch to the dark theme").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    assert brightness("body", "backgroundColor") < 60 < 200 < brightness(ink, "fill")


def test_formulas_use_the_shipped_font(page):
    page.goto(FLAGSHIP)
    page.wait_for_function(
        "[...document.fonts].some(font => /STIX/.test(font.family) && font.status == 'loaded')"
    )
    expect(page.locator("math .boxed").first).to_have_css("border-top-style", "solid")


def test_a_solution_stays_folded_until_asked_for(page):
    page.goto(FLAGSHIP)
    solution = page.locator("details", has=page.get_by_text("Solution", exact=True)).first
    expect(solution.locator("p").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("p").first).to_be_visible()


def test_the_notebook_downloads(page):
    page.goto(FLAGSHIP)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download observed-hessian.ipynb").click()
    assert json.loads(download.value.path().read_bytes())["nbformat"] == 4
