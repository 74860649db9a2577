import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import glmref
from glmref.book import plot, plot_display

pytestmark = pytest.mark.browser

HESSIAN = "cards/foundations/observed-hessian.html"
LASSO = "cards/penalized/lasso.html"
NEWTON = "cards/classical/newton.html"


def readings(page):
    names, texts = (page.locator(f".plot-readout {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return {n: t.replace("\N{MINUS SIGN}", "-") for n, t in zip(names, texts, strict=True)}


def drawn(page, name, mode):
    """The points of each trace of this name and mode that the first panel has drawn."""
    traces = page.locator(".plot-panel").first.evaluate("panel => panel.data")
    found = [t for t in traces if t.get("name") == name and t.get("mode") == mode]
    return [np.array([trace["x"], trace["y"]]) for trace in found]


def test_the_keyboard_takes_the_curvature_through_zero(page):
    page.goto(HESSIAN)
    slider = page.get_by_role("slider", name="Response y")
    shapes = set()
    for y, presses, words in [(1.5, 0, "longer"), (2, 5, "straight line"), (3, 10, "downhill")]:
        for _ in range(presses):
            slider.press("ArrowRight")
        expect(slider).to_have_attribute("aria-valuetext", f"{y:.1f}")
        expect(page.locator(".plot").get_by_role("status")).to_contain_text(words)
        shown = readings(page)
        terms = [float(shown[name]) for name in ("residual term", "fitted term", "their sum, H")]
        assert terms == [y - 1, -1, y - 2]
        [(betas, heights)] = drawn(page, "Newton: both terms", "lines")
        assert heights == pytest.approx((y - 1) * betas + (y - 2) * betas**2 / 2, abs=1e-3)
        shapes.add(page.locator(".plot .js-line").nth(2).get_attribute("d"))
    assert (len(shapes), shown["Newton's step"]) == (3, "-2.00")
    page.get_by_role("combobox", name="Family").select_option("Gamma")
    assert readings(page)["their sum, H"] == "-3.00"


def test_dragging_lambda_takes_the_lasso_to_a_corner_and_to_zero(page):
    data = glmref.datasets.diabetes()
    correlations = np.corrcoef([data.columns["bmi"], data.columns["map"], data.y])
    G, c = correlations[:2, :2], correlations[2, :2]
    page.goto(LASSO)
    slider = page.get_by_role("slider", name="λ")
    for position, beta in [(10, np.linalg.solve(G, c - 0.1)), (35, [c[0] - 0.35, 0])]:
        slider.fill(str(position))
        shown = readings(page)
        assert [float(shown["bmi"]), float(shown["map"])] == pytest.approx(beta, abs=5.1e-4)
        assert float(shown["pull on bmi"]) == position / 100
        assert drawn(page, "lasso", "markers")[0][:, 0] == pytest.approx(beta, abs=1e-5)
    expect(page.locator(".plot-readout")).to_contain_text("corner")
    slider.hover()
    page.mouse.down()
    page.mouse.move(page.viewport_size["width"] - 1, slider.bounding_box()["y"], steps=3)
    assert readings(page)["sum of sizes"] == "0.000"


def test_the_buttons_step_the_solvers(page):
    page.goto(NEWTON)
    page.get_by_role("slider", name="Iteration").press("Home")
    page.get_by_role("button", name="Iteration: previous").click()
    assert len(set(readings(page).values())) == 1
    excesses = [float(readings(page)["Newton"])]
    for t in range(1, 5):
        page.get_by_role("button", name="Iteration: next").click()
        excesses.append(float(readings(page)["Newton"]))
        assert drawn(page, "IRLS", "lines")[0].shape == (2, t + 1)

    data = glmref.datasets.vasoconstriction()
    x = data.X[:, 1] + data.X[:, 2]
    intercepts, slopes = drawn(page, "Newton", "lines")[0]
    rates = np.exp(intercepts[:, None] + slopes[:, None] * x / x.std())
    deviances = -2 * (np.log(-np.expm1(-rates)) @ data.y - rates @ (1 - data.y))
    assert np.diff(excesses) == pytest.approx(np.diff(deviances), rel=0.01)

    before = readings(page)
    page.get_by_role("combobox", name="Covariate").select_option("centred")
    moved = [name for name, text in readings(page).items() if text != before[name]]
    assert moved == ["coordinate descent", "gradient descent"]
    page.get_by_role("checkbox", name="IRLS").press("Space")
    assert drawn(page, "IRLS", "lines") == []


def test_ink_follows_the_theme_and_is_dark_on_paper(page):
    def brightness():
        styles = "e => [e.querySelector('.js-line'), e.querySelector('.xtick text')]"
        colours = page.locator(".plot").evaluate(
            f"e => ({styles})(e).map((part, i) => getComputedStyle(part)[i ? 'fill' : 'stroke'])"
        )
        return np.array([re.findall(r"[\d.]+", colour)[:3] for colour in colours], float)

    page.goto(HESSIAN)
    assert brightness().max() < 60
    page.get_by_title("Switch to the dark theme").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    assert brightness().min() > 200
    page.emulate_media(media="print")
    assert brightness().max() < 60
    expect(page.locator(".plot input[type=range]")).to_be_hidden()
    expect(page.locator(".plot-slider b")).to_be_visible()


@pytest.mark.parametrize("address", [HESSIAN, LASSO, NEWTON])
def test_panels_are_drawn_again_for_a_phone_and_axe_finds_nothing(page, address):
    page.goto(address)
    first, second = (panel.bounding_box() for panel in page.locator(".plot-panel").all())
    assert first["y"] == second["y"]
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function(
        "[...document.querySelectorAll('.plot-panel')]"
        ".every(panel => panel.layout.width == panel.clientWidth && panel.clientWidth < 375)"
    )
    first, second = (panel.bounding_box() for panel in page.locator(".plot-panel").all())
    assert first["x"] == second["x"]
    results = Axe().run(page, context="figure:has(.plot)")
    assert results.violations_count == 0, results.generate_report()


def test_a_page_without_plots_does_not_load_plotly(page):
    page.goto("notation.html")
    assert page.evaluate("typeof Plotly") == "undefined"


def test_a_notebook_shows_a_heat_map_and_a_legend_that_follows_the_frame(page, monkeypatch):
    name, outputs = "<img src=x> & co", []
    panels = {
        "curves": plot.Panel([plot.line([1, 2], [3, 4], plot.BLUE, name=name)]),
        "map": plot.Panel([{"type": "heatmap", "z": np.eye(2), "texttemplate": "%{z}"}]),
    }
    monkeypatch.setattr("IPython.display.display", lambda data, raw: outputs.append(data))
    plot_display.show_plot(plot.Plot(lambda p: plot.Frame([p]), [plot.Menu("View", panels)], 2))
    page.set_content(outputs[0]["text/html"])
    frame = page.frame_locator("iframe")
    expect(frame.get_by_role("checkbox", name=name)).to_be_visible()
    frame.get_by_role("combobox", name="View").select_option("map")
    expect(frame.locator(".heatmap-label")).to_have_text(["1", "0", "0", "1"])
    expect(frame.locator(".plot-legend label")).to_be_hidden()
    page.wait_for_function("document.querySelector('iframe').height < 640")
