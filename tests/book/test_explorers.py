"""The explorers' frames against derivations, and how a plot gets into a page."""

import json
import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import glmref
from glmref.book import examples, plot, plot_display, plot_markup
from glmref.book.document import Document
from glmref.book.explorers import curvature, diamond, solvers
from glmref.book.plot import Frame, Menu, Panel, Plot, Slider

SHOWN = """
from glmref.book import plot
from glmref.book.plot_display import show_plot
one = plot.Plot(lambda: plot.Frame([plot.Panel([plot.line([0, 1], [0, 1], plot.INK)])]))
show_plot(one)
"""
FIGURE = (
    '<figure markdown="1" aria-label="a">\n\n```python{}```\n\n'
    '<figcaption markdown="span">Of $x$.</figcaption>\n</figure>\n'
)


def value(reading):
    return float(reading.replace("\N{MINUS SIGN}", "-"))


def curves(panel, name, mode):
    """The points of each trace of this name and mode, as two rows."""
    found = [t for t in panel.traces if t.get("name") == name and t.get("mode") == mode]
    return [np.array([trace["x"], trace["y"]], float) for trace in found]


# With the log link and mu = 1, every family has U = y - 1 and W = 1.
MODELS = {
    "gaussian": (lambda y, b: -((y - np.exp(b)) ** 2) / 2, lambda y: y - 2),
    "poisson": (lambda y, b: y * b - np.exp(b), lambda y: -1 + 0 * y),
    "gamma": (lambda y, b: -y * np.exp(-b) - b, lambda y: -y),
}


@pytest.mark.parametrize("family", MODELS)
def test_the_parabolas_and_the_terms_of_H(family):
    loglik, hessian = MODELS[family]
    for y in curvature.RESPONSES:
        frame, U, H = curvature.frame(family, y), y - 1, hessian(y)
        left, right = frame.panels
        betas, gain = curves(left, None, "lines")[0]
        assert gain == pytest.approx(loglik(y, betas) - loglik(y, 0))
        for name, bend in [(curvature.NEWTON, H), (curvature.FISHER, -1)]:
            [(betas, heights)] = curves(left, name, "lines")
            assert heights == pytest.approx(U * betas + bend * betas**2 / 2)
            flat = [[-U / bend, -(U**2) / bend / 2]] if bend else []
            assert np.ravel(curves(left, name, "markers")) == pytest.approx(np.ravel(flat))
        for name, term in [
            (curvature.NEWTON, hessian),
            (curvature.FISHER, lambda y: -1 + 0 * y),
            (curvature.RESIDUAL, lambda y: hessian(y) + 1),
        ]:
            ys, heights = np.hstack(curves(right, name, "lines") + curves(right, name, "markers"))
            assert (heights, ys[-1]) == (pytest.approx(term(ys)), y)

        readings = dict(frame.readings)
        if H:
            assert value(readings.pop("Newton's step")) == pytest.approx(-U / H, abs=0.0051)
        else:
            assert readings.pop("Newton's step") == "none"
        assert [value(text) for text in readings.values()] == pytest.approx([H + 1, -1, H, U, U])


@pytest.mark.parametrize(
    ("family", "y", "words"),
    [
        ("gaussian", 0.5, "shorter"),
        ("gaussian", 1.0, "perfect"),
        ("gaussian", 1.9, "longer"),
        ("gaussian", 2.0, "straight line"),
        ("gaussian", 2.1, "downhill"),
        ("poisson", 3.0, "coincide"),
        ("gamma", 0.5, "longer"),
        ("gamma", 3.0, "shorter"),
    ],
)
def test_the_remark_names_the_case(family, y, words):
    assert words in curvature.frame(family, y).remark


@pytest.mark.parametrize("names", diamond.PAIRS)
def test_the_contour_touches_the_diamond_at_the_closed_form(names):
    data, pair = glmref.datasets.diabetes(), diamond.Pair.solve(names)
    correlations = np.corrcoef([*(data.columns[name] for name in names), data.y])
    G, c = correlations[:2, :2], correlations[2, :2]
    signs = np.sign(np.linalg.solve(G, c))

    def loss(points):
        return np.einsum("ik,ij,jk->k", points, G, points) / 2 - c @ points

    for index, lam in enumerate(diamond.LAMS):
        beta, contact = np.linalg.solve(G, c - lam * signs), "edge" if lam else "least squares"
        if np.sign(beta[1]) != signs[1]:
            beta, contact = np.array([max(c[0] - lam, 0), 0]), "corner" if lam < c[0] else "empty"
        frame = diamond.frame(pair, index)
        plane, path = frame.panels
        [solution] = curves(plane, "lasso", "markers")
        [ellipse] = curves(plane, "equal loss", "lines")
        [corners] = curves(plane, "equal penalty", "lines")
        radius = np.abs(beta).sum()
        assert solution[:, 0] == pytest.approx(beta, abs=1e-8)
        assert loss(ellipse) == pytest.approx(loss(beta[:, None]).item(), abs=1e-8)
        assert np.abs(corners).sum(axis=0) == pytest.approx(radius, abs=1e-8)
        assert np.abs(ellipse).sum(axis=0).min() == pytest.approx(radius, abs=1e-8)
        marked = np.hstack(curves(path, None, "markers"))
        assert marked == pytest.approx(np.array([[lam, lam], beta]), abs=1e-8)
        shown = [value(text) for text in frame.readings.values()]
        assert shown == pytest.approx([*beta, radius, *(c - G @ beta)], abs=5.1e-4)
        assert contact in frame.remark


@pytest.fixture(scope="module")
def races():
    return {centred: solvers.Race.run(centred) for centred in (False, True)}


@pytest.mark.parametrize("centred", [False, True])
def test_the_solvers_cross_the_true_deviance(races, centred):
    data, race = glmref.datasets.vasoconstriction(), races[centred]
    x, y = data.X[:, 1] + data.X[:, 2], data.y
    X = np.column_stack([np.ones(39), (x - centred * x.mean()) / x.std()])

    def deviance(beta):
        rate = np.exp(X @ beta)
        return -2 * (y @ np.log(-np.expm1(-rate)) - (1 - y) @ rate)

    least = minimize(deviance, [0, 1], method="Nelder-Mead", options={"xatol": 1e-9}).fun
    last = solvers.frame(race, solvers.STEPS)
    contours = last.panels[0].traces[0]
    corner = deviance([contours["x"][3], contours["y"][30]]) - least
    assert contours["z"][30, 3] == pytest.approx(np.log2(corner), abs=0.005)
    for name in solvers.METHODS:
        [path] = curves(last.panels[0], name, "lines")
        excess = np.maximum([deviance(beta) - least for beta in path.T], 1e-10)
        assert curves(last.panels[1], name, "lines")[1][1] == pytest.approx(excess, abs=1e-11)
        assert value(solvers.frame(race, 3).readings[name]) == pytest.approx(excess[3], rel=5e-3)

    # The first step of each goes the way that its definition says.
    first = solvers.frame(race, 1).panels[0]
    moves = {name: np.diff(curves(first, name, "lines")[0])[:, 0] for name in solvers.METHODS}
    rate = np.exp(X @ curves(first, "Newton", "lines")[0][:, 0])
    A = rate / np.expm1(rate)
    U = X.T @ (y * A - (1 - y) * rate)
    minus_H = X.T * ((1 - y) * rate - y * A * (1 - rate - A)) @ X
    ways = {
        "Newton": np.linalg.solve(minus_H, U),
        "BFGS": np.linalg.solve(minus_H, U),
        "IRLS": np.linalg.solve(X.T * (A * rate) @ X, U),
        "gradient descent": U,
    }
    for name, way in ways.items():
        assert moves[name] / np.hypot(*moves[name]) == pytest.approx(way / np.hypot(*way))


def test_what_the_card_says_of_the_solvers(races):
    raw, centred = races[False].excesses, races[True].excesses
    for name in ("Newton", "IRLS", "BFGS"):
        assert raw[name][:12] == pytest.approx(centred[name][:12], rel=1e-6, abs=1e-11)
    for name in ("coordinate descent", "gradient descent"):
        assert centred[name][20] < raw[name][20] / 10
    assert raw["IRLS"][10] / raw["IRLS"][9] == pytest.approx(raw["IRLS"][9] / raw["IRLS"][8], 0.05)
    readings = solvers.frame(races[False], 7).readings
    assert [name for name, text in readings.items() if text == "arrived"] == ["Newton"]


def stored(html):
    """The frames as the page's script reads them."""
    data = json.loads(re.search(r'<script type="application/json">(.*?)</script>', html)[1])

    def unpack(part):
        if isinstance(part, dict):
            if "@" in part:
                return unpack(data["parts"][part["@"]])
            return {key: unpack(inner) for key, inner in part.items()}
        return [unpack(inner) for inner in part] if isinstance(part, list) else part

    return unpack(data["frames"])


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e300, 1e300, allow_subnormal=False), max_size=9), st.text())
def test_numbers_keep_five_digits_and_text_stays_text(numbers, text):
    text += "</script><b>"
    trace = plot.line(np.array(numbers), [np.nan, np.inf], plot.BLUE, name=text)
    frame = Frame([Panel([trace])], {text: text}, text)
    html = plot_markup.html(
        Plot(lambda *_: frame, [Menu(text, {text: 0}), Slider(text, {text: 0})])
    )
    [([([trace], _)], readings, remark)] = stored(html)
    assert trace["x"] == pytest.approx(numbers, rel=5.1e-5, abs=0)
    assert (trace["y"], trace["name"], readings, remark) == ([None] * 2, text, [[text] * 2], text)
    assert (html.count("</script>"), html.count("<b>")) == (1, 1)


def test_frames_are_in_order_and_what_they_share_is_stored_once():
    def frame(letter, digit):
        return Frame([Panel([plot.line([1.2345] * 9, [digit], plot.INK)])], remark=letter * digit)

    controls = [Menu("m", {"A": "a", "B": "b"}), Slider("s", {"1": 1, "2": 2, "3": 3})]
    html = plot_markup.html(Plot(frame, controls))
    assert [remark for *_, remark in stored(html)] == ["a", "aa", "aaa", "b", "bb", "bbb"]
    assert html.count("1.2345") == 9


def test_a_malformed_plot_is_refused():
    with pytest.raises(ValueError, match="'s' has no option '2'"):
        Slider("s", {"1": 1}, start="2")
    with pytest.raises(ValueError, match="'m' has no options"):
        Menu("m", {})
    with pytest.raises(ValueError, match="as many panels"):
        plot_markup.html(Plot(lambda n: Frame([Panel([])] * n), [Menu("m", {"1": 1, "2": 2})]))
    [fault] = examples.run(Document(FIGURE.format(SHOWN + "show_plot(one)\n"))).faults
    assert "a figure to itself" in fault.message


def test_only_pages_with_plots_load_plotly(book, command, tmp_path):
    alt = 'Costs in "$" and $, [a](b.md) <b>'
    ready = Plot(lambda: Frame([Panel([])], remark="from $1 to 2$ in *stored* results"))
    generated = plot_markup.markdown(ready, alt=alt, caption="Of $y$.")
    with (book.root / "docs/guides/steps.md").open("a", encoding="utf-8") as file:
        file.write(f"\n{generated}\n{FIGURE.format(SHOWN)}")
    site = tmp_path / "site"
    assert command("build", site)[0] == 0
    page = (site / "guides/steps.html").read_text(encoding="utf-8")
    assert (page.count('<div class="plot"'), page.count("<math")) == (2, 2)
    assert unescape(re.search(r'<figure aria-label="([^"]*)"', page)[1]) == alt
    assert stored(page)[0][2] == "from $1 to 2$ in *stored* results"
    assert page.count('src="../assets/plotly.min.js"') == 1
    assert (site / "assets/plotly.min.js").read_bytes() == plot_display.bundle().read_bytes()
    assert "plotly" not in (site / "cards/classical/newton.html").read_text(encoding="utf-8")
    assert "stored" not in (site / "search/search_index.json").read_text(encoding="utf-8")
