import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

PAGES = [  # one of each kind
    "index.html",
    "notation.html",
    "catalogue.html",
    "api.html",
    "guides/failures.html",
    "cards/foundations/observed-hessian.html",
    "cards/streaming/fobos.html",
    "course/index.html",
    "course/week-02.html",
    "arena/choosing.html",
    "arena/relative-risk.html",
]
PHONE, DESK = {"width": 375, "height": 700}, {"width": 1280, "height": 800}
SETTLED = """async () => {
    document.querySelectorAll("details").forEach(part => part.open = true);
    await document.fonts.ready;
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
}"""


def violations(page):
    """What axe-core finds with all of its default rules."""
    page.evaluate(SETTLED)
    return [
        f"{rule['id']}: {node['html'][:150]}\n{node['failureSummary']}"
        for rule in Axe().run(page).response["violations"]
        for node in rule["nodes"][:3]
    ]


@pytest.mark.parametrize(("theme", "window"), [("light", DESK), ("dark", PHONE)])
@pytest.mark.parametrize("address", PAGES)
def test_axe_finds_nothing(page, address, theme, window):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size(window)
    page.goto(address)
    scheme = {"light": "default", "dark": "slate"}[theme]
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", scheme)
    assert violations(page) == []


def test_a_formula_is_a_tab_stop_only_while_it_scrolls(page):
    page.set_viewport_size(PHONE)
    page.goto("notation.html")
    formula = page.locator(".math-display[tabindex]").first.element_handle()
    formula.press("ArrowRight")
    page.wait_for_function("formula => formula.scrollLeft > 0", arg=formula)
    assert formula.evaluate("formula => getComputedStyle(formula).outlineStyle") == "solid"
    page.set_viewport_size(DESK)
    expect(page.locator(".math-display[tabindex]")).to_have_count(0)


def test_the_menu_of_a_narrow_window_works_by_keyboard(page):
    page.set_viewport_size(PHONE)
    page.goto("index.html")
    menu = page.get_by_role("button", name="Menu")
    link = page.get_by_role("navigation", name="Navigation").get_by_role("link", name="Notation")
    expect(link).to_be_hidden()
    menu.press("Enter")
    expect(menu).to_have_attribute("aria-expanded", "true")
    link.focus()
    expect(link).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(link).to_be_hidden()
    expect(menu).to_be_focused()


def test_the_keyboard_skips_to_the_content_and_switches_the_theme(page):
    page.goto("notation.html")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
