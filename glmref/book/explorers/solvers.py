"""Five solvers step across the same contours, from the same start."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import glmref
from glmref.book import plot
from glmref.book.plot import INK, Frame, Panel, Spec
from glmref.numerics.arrays import Matrix, Vector

METHODS = {
    "IRLS": "irls",
    "Newton": "newton",
    "BFGS": "quasi-newton",
    "coordinate descent": "coordinate-descent",
    "gradient descent": "ista",  # with no penalty
}
STEPS = 25
START = (1.2, 2.5)  # eta at the mean of x, and its slope
ARRIVED = 1e-10  # an excess deviance below this is not told from zero
GRID = 41


@dataclass(frozen=True)
class Race:
    """The deviance over a grid, and each solver's iterates and their excess deviances."""

    best: Vector
    intercepts: Vector
    slopes: Vector
    surface: Matrix
    paths: dict[str, Matrix]
    excesses: dict[str, Vector]

    @classmethod
    def run(cls, centred: bool) -> "Race":
        """Fit the reflex to the log of volume times rate, in standard deviations."""
        data = glmref.datasets.vasoconstriction()
        x = np.log(data.columns["volume"] * data.columns["rate"])
        x = (x - centred * x.mean()) / x.std()
        X = np.column_stack([np.ones_like(x), x])
        model: dict[str, Any] = {"X": X, "y": data.y, "link": "cloglog"}
        problem, best = glmref.problem(**model), glmref.fit(**model, tol=1e-12)

        def excess(betas: Matrix) -> Vector:
            return np.array([problem.deviance(beta) - best.deviance for beta in betas])

        model |= {"start": [START[0] - START[1] * x.mean(), START[1]], "standardize": False}
        paths = {
            name: glmref.fit(**model, method=method, max_iter=STEPS, tol=1e-10).trace.beta
            for name, method in METHODS.items()
        }
        visited = np.vstack(list(paths.values()))
        intercepts, slopes = np.linspace(visited.min(0) - 0.4, visited.max(0) + 0.7, GRID).T
        surface = np.array([excess(np.column_stack([intercepts, [s] * GRID])) for s in slopes])
        excesses = {name: np.maximum(excess(path), ARRIVED) for name, path in paths.items()}
        return cls(best.beta, intercepts, slopes, surface, paths, excesses)


def explorer() -> plot.Plot:
    """A menu of two origins for the covariate, and a slider for the iteration."""
    races = {"not centred": Race.run(centred=False), "centred": Race.run(centred=True)}
    steps = {str(t): t for t in range(STEPS + 1)}
    controls = [plot.Menu("Covariate", races), plot.Slider("Iteration", steps, start="4")]
    return plot.Plot(frame, controls)


def frame(race: Race, t: int) -> Frame:
    """The paths so far on the left, and how far each has still to descend on the right."""
    routes: list[Spec] = []
    descents = [plot.line([t, t], [1e-11, 1e4], INK, width=0.7)]
    readings, arrivals = {}, []
    for name, colour, symbol in zip(METHODS, plot.COLOURS, plot.SYMBOLS, strict=False):
        (intercepts, slopes), excess = race.paths[name][: t + 1].T, race.excesses[name]
        now = len(slopes) - 1
        routes += [
            plot.line(intercepts, slopes, colour, width=1.6, name=name),
            plot.points(intercepts, slopes, colour, symbol, 5.5, name=name),
            plot.points(intercepts[now:], slopes[now:], colour, symbol, 11, name=name),
        ]
        descents += [
            plot.line(range(len(excess)), excess, plot.shade(colour, 0.35), width=1.6, name=name),
            plot.line(range(now + 1), excess[: now + 1], colour, name=name),
            plot.points([t], excess[now : now + 1], colour, symbol, name=name),
        ]
        readings[name] = f"{excess[now]:.3g}"
        if excess[now] == ARRIVED:
            readings[name] = "arrived"
            arrivals.append(f"{name} at iteration {np.argmax(excess == ARRIVED)}")
    layout = {
        "xaxis": plot.axis("iteration <i>t</i>", (-0.8, STEPS + 0.8), zeroline=False),
        "yaxis": plot.axis("excess deviance", (-10.6, 2.4), type="log", dtick=2),
        "hovermode": False,
    }
    remark = (
        "Each number is a solver's deviance above the minimum."
        f" Within {ARRIVED:g} of it so far: {', '.join(arrivals) or 'none'}."
    )
    return Frame([_plane(race, routes), Panel(descents, layout)], readings, remark)


def _plane(race: Race, routes: list[Spec]) -> Panel:
    """From one contour to the next, the excess deviance doubles."""
    contours = {
        "type": "contour",
        "x": race.intercepts,
        "y": race.slopes,
        "z": np.log2(np.maximum(race.surface, 1e-3)).round(2),
        "contours": {"start": -3, "end": 12, "size": 1, "coloring": "none"},
        "line": {"color": plot.shade(INK, 0.22), "width": 1},
    }
    best = plot.points(race.best[:1], race.best[1:], INK, size=6)
    layout = {
        "xaxis": plot.axis("intercept", race.intercepts[[0, -1]].tolist(), zeroline=False),
        "yaxis": plot.axis("slope", race.slopes[[0, -1]].tolist(), zeroline=False),
        "hovermode": False,
    }
    return Panel([contours, *routes, best], layout)
