"""Pearson's dispersion, and a step of GEE with an exchangeable correlation."""

from types import SimpleNamespace as Case

import numpy as np

from glmref.assignments.draws import in_turn, regression
from glmref.assignments.model import Model
from glmref.assignments.part import Inputs, Part, Random, altered, instead, misread
from glmref.assignments.row_slips import WRONG_WAY, twisted
from glmref.classical.gee import Equations, Exchangeable
from glmref.inference.standard_errors import dispersion
from glmref.numerics.arrays import Matrix, Rows, Vector
from glmref.numerics.clusters import Clusters
from glmref.numerics.linear import solve


def pearson_dispersion(X: Matrix, y: Vector, w: Vector, beta: Vector, model: Model) -> float:
    return dispersion(model.problem(X[w > 0], y[w > 0], w[w > 0], phi=None), beta)


def exchangeable_correlation(e: Vector, clusters: Rows) -> float:
    C = Exchangeable(Clusters(clusters))
    return C.estimate(np.ones(len(e)), e[C.clusters.order] / np.sqrt(np.mean(e * e)))


def gee_step(
    X: Matrix, y: Vector, clusters: Rows, beta: Vector, rho: float, model: Model
) -> Vector:
    equations = Equations(model.problem(X, y), Exchangeable(Clusters(clusters)))
    root, e = equations.rows(beta)
    Psi = equations.Xt @ equations.row_scores(rho, root, e)
    return beta + solve(equations.information_factor(rho, root), Psi)


def draw_fit(random: Random, turn: int) -> Inputs:
    inputs = regression(random, in_turn(turn), "X y w beta model", n=15)
    inputs["w"][random.choice(15, 2, replace=False)] = 0
    return inputs


def draw_clusters(random: Random) -> Rows:
    """Labels for 24 rows, shuffled, in clusters of 1 to 6."""
    return random.permutation(np.repeat(np.arange(7), [3, 1, 6, 2, 4, 5, 3]))


def draw_residuals(random: Random, turn: int) -> Inputs:
    clusters = draw_clusters(random)
    return {"e": 2 * random.normal(size=7)[clusters] + random.normal(size=24), "clusters": clusters}


def draw_step(random: Random, turn: int) -> Inputs:
    X, y, beta, model = regression(random, in_turn(turn), "X y beta model", n=24).values()
    clusters, rho = draw_clusters(random), random.uniform(0.2, 0.7)
    return {"X": X, "y": y, "clusters": clusters, "beta": beta, "rho": rho, "model": model}


def _freedom(a: Case) -> int:
    return int(np.count_nonzero(a.w)) - len(a.beta)


def _with_squares(a: Case) -> float:
    same = a.clusters[:, None] == a.clusters
    return float(np.outer(a.e, a.e)[same].mean() / np.mean(a.e**2))


def _step_with(a: Case, wrong: str) -> Vector:
    """The step with one wrong ingredient."""
    mu = a.model.m(a.X @ a.beta)
    sd, slope = np.sqrt(a.model.V(mu)), 1 / a.model.dg(mu)
    Z = a.X * ((np.abs(slope) if wrong == "sign" else slope) / sd)[:, None]
    e = (a.y - mu) / (1 if wrong == "raw" else sd)
    C = a.rho * (a.clusters[:, None] == a.clusters) + (1 - a.rho) * np.eye(len(e))
    left = Z.T @ (C if wrong == "uninverted" else np.linalg.inv(C))
    return np.asarray(a.beta + np.linalg.solve(left @ Z, left @ e))


def _without_last_cluster(a: Case) -> Inputs:
    kept = a.clusters < a.clusters.max()
    return {"X": a.X[kept], "y": a.y[kept], "clusters": a.clusters[kept]}


ADJACENT = misread(
    "The rows of a cluster are taken to be adjacent, but they may be anywhere.",
    lambda a: {"clusters": np.sort(a.clusters)},
)
PARTS = (
    Part(
        pearson_dispersion,
        draw_fit,
        (
            altered(
                "The divisor does not allow for the p coefficients that were fitted.",
                lambda phi, a: phi * _freedom(a) / np.count_nonzero(a.w),
            ),
            altered(
                "Rows of weight zero are counted in the degrees of freedom.",
                lambda phi, a: phi * _freedom(a) / (len(a.y) - len(a.beta)),
            ),
            altered(
                "The degrees of freedom count rows, and do not add up their weights.",
                lambda phi, a: phi * _freedom(a) / (a.w.sum() - len(a.beta)),
            ),
            altered(
                "The divisor is one too small. X already has its column for the intercept.",
                lambda phi, a: phi * _freedom(a) / (_freedom(a) - 1),
            ),
            misread("The prior weights w are missing from the sum.", lambda a: {"w": np.sign(a.w)}),
            instead(
                "The sum ignores w altogether, so that even the rows of weight zero are in it.",
                lambda a: (
                    pearson_dispersion(a.X, a.y, np.ones(len(a.y)), a.beta, a.model)
                    * (len(a.y) - len(a.beta))
                    / _freedom(a)
                ),
            ),
            misread(
                "The prior weights are squared along with the residuals.", lambda a: {"w": a.w**2}
            ),
            twisted(
                "The squared residuals are not divided by V(mu).",
                lambda t, model: {"r": t.r * np.sqrt(model.V(t.mu))},
            ),
        ),
    ),
    Part(
        exchangeable_correlation,
        draw_residuals,
        (
            altered(
                "That is a covariance. Divide by the scale, which plays the part of phi.",
                lambda rho, a: rho * np.mean(a.e**2),
            ),
            altered("Each pair is added twice, but counted once.", lambda rho, _: 2 * rho),
            altered("Each pair is added once, but counted twice.", lambda rho, _: rho / 2),
            instead("Each row is also paired with itself.", _with_squares),
            altered(
                "The scale is the mean square of e, not its variance. Do not centre it.",
                lambda rho, a: rho * np.mean(a.e**2) / np.var(a.e),
            ),
            ADJACENT,
        ),
        # This estimate can pass 1, where a student might fairly clip it.
        suits=lambda a: -0.15 < exchangeable_correlation(a.e, a.clusters) < 0.95,
    ),
    Part(
        gee_step,
        draw_step,
        (
            WRONG_WAY,
            ADJACENT,
            misread("The correlation is ignored: this is a step of IRLS.", lambda _: {"rho": 0.0}),
            misread(
                "All the rows are correlated, as if there were one cluster.",
                lambda a: {"clusters": 0 * a.clusters},
            ),
            altered("That is the step delta. Add it to beta.", lambda new, a: new - a.beta),
            twisted(
                "Z has a wrong power of g': it needs m', which is the reciprocal of g'.",
                lambda t, model: {"W": t.W * model.dg(t.mu) ** 4, "q": t.q * model.dg(t.mu) ** 2},
            ),
            instead(
                "Z has lost the sign of m'. The square root of W serves only for a rising link.",
                _step_with,
                wrong="sign",
            ),
            instead(
                "Those are the raw residuals. Pearson's are divided by the square root of V(mu).",
                _step_with,
                wrong="raw",
            ),
            instead("The working correlation is not inverted.", _step_with, wrong="uninverted"),
            misread(
                "The working correlation has 1 + rho on its diagonal, where ones belong.",
                lambda a: {"rho": a.rho / (1 + a.rho)},
            ),
            misread("The cluster with the last label is left out.", _without_last_cluster),
        ),
    ),
)
