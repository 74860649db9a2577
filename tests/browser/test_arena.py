import pytest
from playwright.sync_api import expect

from glmref.arena import stored
from glmref.arena.problems import BY_ID
from glmref.book.layout import Book

pytestmark = pytest.mark.browser

RESULT = stored.read(BY_ID["vasoconstriction"], Book().root / "docs/arena/results").comparison


def traces(figure):
    expect(figure.locator(".main-svg").first).to_be_visible()
    return figure.locator(".plot-panel").evaluate("panel => panel.data")


def ends(figure):
    """The cost at which each drawn curve ends, by method."""
    return {t["name"].split()[0]: t["x"][0] for t in traces(figure) if t["mode"] == "markers"}


def test_the_curves_follow_their_menus_and_their_legend(page):
    page.goto("arena/vasoconstriction.html")
    figure = page.locator("figure").first
    for label, cost in [
        ("passes over the data", "passes"),
        ("iterations",) * 2,
        ("seconds", "time"),
    ]:
        figure.get_by_role("combobox", name="Cost").select_option(label)
        expected = {entry.method: getattr(entry, cost) for entry in RESULT if entry.curve}
        assert ends(figure) == pytest.approx(expected, rel=1e-3)
    figure.get_by_role("combobox", name="Methods").select_option("classical")
    expect(figure.get_by_role("checkbox", name="fista")).to_be_hidden()
    figure.get_by_role("checkbox", name="irls").uncheck()
    assert set(ends(figure)) == {"default", "barrier", "newton", "quasi-newton"}
    expect(figure.locator(".js-line").first).to_be_attached()


def test_the_heat_map_follows_its_menus_and_names_a_cell(page):
    page.goto("arena/vasoconstriction.html")
    figure = page.locator("figure").last
    figure.get_by_role("combobox", name="Measure").select_option("correlation")
    figure.get_by_role("combobox", name="Of").select_option("coefficients")
    (cells,) = traces(figure)
    assert [float(text) for text in cells["text"][0]] == pytest.approx(
        RESULT.agreement("coefficients").correlation[0], abs=1e-7
    )
    figure.locator(".nsewdrag").hover(force=True)
    expect(figure.locator(".hovertext")).to_contain_text("correlation")


def test_a_newcomer_sees_every_section_and_a_card_leads_to_its_results(page):
    page.goto("index.html")
    menu = page.get_by_role("navigation", name="Navigation")
    for section in ("Guides", "Course", "Arena", "Reference"):
        expect(menu.locator("label.md-nav__link", has_text=section)).to_be_in_viewport()
    menu.locator("label.md-nav__link", has_text="Arena").press("Enter")
    expect(menu.get_by_role("link", name="Which method should I use?")).to_be_visible()

    page.goto("cards/penalized/fista.html")
    page.locator(".glance").get_by_role("link", name="This method on").click()
    expect(page.locator("h2#fista")).to_be_in_viewport()
    page.locator("h2#fista ~ div").first.get_by_role("link", name="nile").click()
    expect(page.locator("h1")).to_contain_text(BY_ID["nile"].title)


@pytest.mark.parametrize("problem", ["doctor-visits", "relative-risk", "separated"])
def test_a_problem_fits_a_phone_and_paper(page, problem, clipped_on_paper):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"arena/{problem}.html")
    expect(page.locator(".plot:not(.drawn)")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert clipped_on_paper() == []
