"""One observation under the log link: how y bends the log-likelihood at beta = 0."""

from typing import NamedTuple

import numpy as np

import glmref
from glmref.book import plot
from glmref.book.plot import BLUE, DASH_DOTTED, DASHED, INK, ORANGE, Frame, Panel, Spec, number

FAMILIES = {"Gaussian": "gaussian", "Poisson (canonical)": "poisson", "Gamma": "gamma"}
RESPONSES = np.arange(2, 36) / 10
BETAS = np.arange(-30, 31) / 10
BETA = "<i>β</i>"
FISHER, NEWTON, RESIDUAL = "Fisher: fitted term", "Newton: both terms", "residual term"


class Local(NamedTuple):
    """The derivatives at beta = 0, and the residual term of H."""

    U: float
    H: float
    I: float
    residual_term: float


def explorer() -> plot.Plot:
    """A menu of families, and a slider for y."""
    responses = {number(y, 1): float(y) for y in RESPONSES}
    controls = [plot.Menu("Family", FAMILIES), plot.Slider("Response y", responses, start="1.5")]
    return plot.Plot(frame, controls)


def frame(family: str, y: float) -> Frame:
    """The two parabolas on the left, and the two terms of H on the right."""
    problem, zero = glmref.problem([[1]], [y], "log", family=family), np.zeros(1)
    terms = problem.terms(zero)
    here = Local(
        U=problem.score(zero).item(),
        H=glmref.observed_hessian([[1]], [y], zero, "log", family=family).item(),
        I=problem.information(zero).item(),
        residual_term=(terms.r * terms.q_dot).item(),
    )
    readings = {
        "residual term": number(here.residual_term),
        "fitted term": number(-here.I),
        "their sum, H": number(here.H),
        "score U": number(here.U),
        "Newton's step": number(-here.U / here.H) if here.H else "none",
        "Fisher's step": number(here.U / here.I),
    }
    return Frame([_parabolas(family, y, here), _terms(family, y, here)], readings, _remark(here))


def _parabolas(family: str, y: float, here: Local) -> Panel:
    d = glmref.hessian_terms(BETAS, np.full_like(BETAS, y), [1], "log", family=family).d
    gain = (d[BETAS == 0] - d) / 2

    def parabola(name: str, curvature: float, colour: str, dash: str, symbol: str) -> list[Spec]:
        betas = BETAS[::2]
        heights = here.U * betas + curvature * betas**2 / 2
        traces = [plot.line(betas, heights, colour, dash, name=name)]
        if curvature:
            step = -here.U / curvature
            traces.append(plot.points([step], [here.U * step / 2], colour, symbol, name=name))
        return traces

    traces = [
        plot.line(BETAS, gain, INK, width=2.5),
        *parabola(FISHER, -here.I, BLUE, DASH_DOTTED, "square"),
        *parabola(NEWTON, here.H, ORANGE, DASHED, "diamond"),
        plot.points([0], [0], INK, size=8),
    ]
    ell = "\N{SCRIPT SMALL L}"
    layout = {
        "xaxis": plot.axis(BETA, (-3, 3)),
        "yaxis": plot.axis(f"log-likelihood {ell}({BETA}) \N{MINUS SIGN} {ell}(0)", (-2.6, 3.4)),
        "hovermode": False,
    }
    return Panel(traces, layout)


def _terms(family: str, y: float, here: Local) -> Panel:
    rows = glmref.hessian_terms(np.ones_like(RESPONSES), RESPONSES, [0], "log", family=family)
    residual_terms = rows.r * rows.q_dot
    traces = [
        plot.line([y, y], [-4, 3], INK, width=0.7),
        plot.line(RESPONSES, residual_terms, plot.GREEN, name=RESIDUAL),
        plot.line(RESPONSES, -rows.W, BLUE, DASH_DOTTED, name=FISHER),
        plot.line(RESPONSES, residual_terms - rows.W, ORANGE, DASHED, name=NEWTON),
        plot.points([y], [here.residual_term], plot.GREEN, name=RESIDUAL),
        plot.points([y], [-here.I], BLUE, "square", name=FISHER),
        plot.points([y], [here.H], ORANGE, "diamond", name=NEWTON),
    ]
    upwards = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 3}
    upwards |= {"fillcolor": plot.shade(ORANGE, 0.09), "line": {"width": 0}, "layer": "below"}
    label = {"x": 0.1, "y": 2.6, "xanchor": "left", "showarrow": False}
    layout = {
        "xaxis": plot.axis("response <i>y</i>", (0, 3.7)),
        "yaxis": plot.axis(f"curvature at {BETA} = 0", (-4, 3)),
        "shapes": [upwards],
        "annotations": [{**label, "text": "bends upwards"}],
        "hovermode": False,
    }
    return Panel(traces, layout)


def _remark(here: Local) -> str:
    if here.H > 0:
        return (
            "The residual term outweighs the fitted term. Newton's parabola has a bottom instead"
            " of a top, and its step goes downhill. Fisher's still points uphill."
        )
    if here.H == 0:
        return "The two terms cancel. Newton's parabola is a straight line, and gives no step."
    if here.U == 0:
        return "The fit is perfect, so there is no residual term and no step to take."
    if here.residual_term == 0:
        return "The link is canonical, so the residual term is zero and the parabolas coincide."
    if here.residual_term > 0:
        return "The residual term flattens the curve, so Newton's step is longer than Fisher's."
    return "The residual term sharpens the curve, so Newton's step is shorter than Fisher's."
