"""The lasso on two columns: a contour of the loss meets the diamond of the penalty."""

from dataclasses import dataclass

import numpy as np

import glmref
from glmref.book import plot
from glmref.book.plot import BLUE, DASHED, DOTTED, INK, ORANGE, Frame, Panel, Spec, number
from glmref.foundations.likelihood import Problem
from glmref.numerics.arrays import Matrix, Vector

PAIRS = (("bmi", "map"), ("ltg", "tc"))
LAMS = np.arange(65) / 100
ANGLES = np.linspace(0, 2 * np.pi, 49)
DIAMOND = np.array([[1, 0, -1, 0, 1], [0, 1, 0, -1, 0]])
SOLUTION = "lasso"


@dataclass(frozen=True)
class Pair:
    """Two standardized columns of the diabetes data, with the solution at each of `LAMS`."""

    names: tuple[str, str]
    problem: Problem
    betas: Matrix

    @classmethod
    def solve(cls, names: tuple[str, str]) -> "Pair":
        """Standardize the response too, so that the pulls at zero are correlations."""
        data = glmref.datasets.diabetes()
        table = np.column_stack([*(data.columns[name] for name in names), data.y])
        table = (table - table.mean(axis=0)) / table.std(axis=0)
        X, y = table[:, :2], table[:, 2]
        fits = [glmref.fit(X, y, "identity", penalty="lasso", lam=lam, tol=1e-10) for lam in LAMS]
        return cls(names, glmref.problem(X, y, "identity"), np.array([fit.beta for fit in fits]))

    def contour(self, through: Vector) -> Matrix:
        """The two coordinates of the ellipse on which the loss is what it is at this point."""
        centre = self.betas[0]
        R = np.linalg.cholesky(self.problem.information(centre)).T
        first, second = R @ (through - centre)
        angles = ANGLES + np.arctan2(second, first)
        circle = np.hypot(first, second) * np.array([np.cos(angles), np.sin(angles)])
        ellipse: Matrix = centre[:, None] + np.linalg.solve(R, circle)
        return ellipse


def explorer() -> plot.Plot:
    """A menu of pairs of columns, and a slider for lambda."""
    pairs = {" and ".join(names): Pair.solve(names) for names in PAIRS}
    lams = {number(lam): index for index, lam in enumerate(LAMS)}
    return plot.Plot(frame, [plot.Menu("Columns", pairs), plot.Slider("λ", lams, start="0.20")])


def frame(pair: Pair, index: int) -> Frame:
    """The plane of the coefficients on the left, and each against lambda on the right."""
    beta = pair.betas[index]
    pulls = -pair.problem.gradient(beta)
    readings = {name: number(b, 3) for name, b in zip(pair.names, beta, strict=True)}
    readings["sum of sizes"] = number(np.abs(beta).sum(), 3)
    for name, pull in zip(pair.names, pulls, strict=True):
        readings[f"pull on {name}"] = number(pull, 3)
    return Frame([_plane(pair, beta), _path(pair, index)], readings, _remark(pair, index))


def _plane(pair: Pair, beta: Vector) -> Panel:
    best, corners = pair.betas[0], np.abs(beta).sum() * DIAMOND
    fixed = [pair.contour(best * share) for share in np.arange(-3, 4) / 4]
    touching = pair.contour(beta)
    filled: Spec = {"fill": "toself", "fillcolor": plot.shade(BLUE, 0.22)}
    traces = [
        *(plot.line(x, y, plot.shade(INK, 0.16), width=1) for x, y in fixed),
        plot.line(corners[0], corners[1], BLUE, name="equal penalty", **filled),
        plot.line(touching[0], touching[1], ORANGE, name="equal loss"),
        plot.line(pair.betas[:, 0], pair.betas[:, 1], INK, DOTTED, name=SOLUTION),
        plot.points(best[:1], best[1:], ORANGE, "star", 12, name="least squares"),
        plot.points(beta[:1], beta[1:], INK, name=SOLUTION),
    ]
    square = {"constrain": "domain", "dtick": 0.5}
    layout = {
        "xaxis": plot.axis(f"coefficient of {pair.names[0]}", (-0.55, 1.15), **square),
        "yaxis": plot.axis(
            f"coefficient of {pair.names[1]}", (-0.78, 0.78), scaleanchor="x", **square
        ),
        "hovermode": False,
    }
    return Panel(traces, layout)


def _path(pair: Pair, index: int) -> Panel:
    lam, limits = LAMS[index], (-0.16, 0.7)
    traces, labels = [plot.line([lam, lam], limits, INK, width=0.7)], []
    styles = [(plot.GREEN, plot.SOLID), (plot.PINK, DASHED)]
    for name, betas, (colour, dash) in zip(pair.names, pair.betas.T, styles, strict=True):
        traces += [plot.line(LAMS, betas, colour, dash), plot.points([lam], [betas[index]], colour)]
        place = {
            "x": LAMS[2],
            "y": betas[2],
            "xanchor": "left",
            "xshift": 8,
            "yshift": 6 * np.sign(betas[2]),
        }
        labels.append({"text": name, "showarrow": False, **place})
    layout = {
        "xaxis": plot.axis("<i>λ</i>", (-0.02, 0.66), zeroline=False),
        "yaxis": plot.axis("coefficient", limits),
        "annotations": labels,
        "hovermode": False,
    }
    return Panel(traces, layout)


def _remark(pair: Pair, index: int) -> str:
    zeros = [name for name, b in zip(pair.names, pair.betas[index], strict=True) if b == 0]
    if LAMS[index] == 0:
        return "With no penalty the lasso is least squares, and nothing pulls on it."
    if not zeros:
        return "The contour touches an edge. Both columns are in, and both pulls have the size λ."
    if len(zeros) == 1:
        return (
            f"The contour touches a corner. The pull on {zeros[0]} is smaller than λ, so its"
            " coefficient is exactly zero."
        )
    return "Neither pull reaches λ. The diamond has shrunk to a point, and the model is empty."
