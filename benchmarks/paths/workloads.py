"""Simulated sparse models, and an objective that scores every library's path alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.special import expit, log_expit

import glmref
from benchmarks.timing import Timed, timed
from benchmarks.workloads import columns
from glmref.numerics.arrays import Matrix, Vector

SIGNALS = 20
GAMMA = 3.0


@dataclass(frozen=True)
class Spec:
    """A row of the table. `goal` is the speed-up aimed for, and `group` the columns in a group."""

    label: str
    n: int
    p: int
    goal: float = 2
    link: Literal["identity", "logit"] = "identity"
    kind: Literal["lasso", "lars", "group", "mcp"] = "lasso"
    columns: str = ""
    group: int = 1

    def __str__(self) -> str:
        return f"{self.label} {self.n} x {self.p}" + f", {self.columns}" * bool(self.columns)


SPECS = {
    "lasso": Spec("lasso", 500, 5000),
    "lasso-equi": Spec("lasso", 500, 5000, columns="equicorrelated"),
    "lasso-tall": Spec("lasso", 20_000, 200, goal=1.5),
    "logistic": Spec("logistic lasso", 1000, 2000, link="logit"),
    "logistic-equi": Spec("logistic lasso", 1000, 2000, link="logit", columns="equicorrelated"),
    "lars": Spec("LARS", 500, 200, kind="lars"),
    "group": Spec("group lasso", 500, 2000, kind="group", group=5),
    "mcp": Spec("MCP", 500, 2000, goal=3, kind="mcp"),
    "lasso-factors": Spec("lasso", 800, 3000, columns="five latent factors"),
    "lasso-dummies": Spec("lasso", 2000, 600, columns="dummies"),
    "lasso-small": Spec("lasso", 100, 30),
    "logistic-tall": Spec("logistic lasso", 50_000, 60, link="logit"),
    "logistic-factors": Spec(
        "logistic lasso", 600, 1500, 2, "logit", columns="five latent factors"
    ),
}


@dataclass(frozen=True)
class Solver:
    """A way to compute the path, and the loosest tolerance to try; 0 if it is exact."""

    name: str
    solve: Callable[[float], Timed[Matrix]]
    loosest: float


class Workload:
    """Data and 100 lambdas. A path has a row for each lambda: the intercept, then beta for Z."""

    def __init__(self, spec: Spec, seed: int = 0) -> None:
        rng, n, p = np.random.default_rng(seed), spec.n, spec.p
        X = columns(spec.columns, n, p, rng)
        beta = np.zeros((p // spec.group, spec.group))
        chosen = rng.choice(len(beta), SIGNALS // spec.group, replace=False)
        beta[chosen] = rng.standard_normal((len(chosen), spec.group))
        eta = X @ beta.ravel()
        eta *= 2 / eta.std()
        noise = rng.logistic(size=n) if spec.link == "logit" else rng.standard_normal(n)

        self.spec = spec
        self.y: Vector = np.asarray(eta > noise if spec.link == "logit" else eta + noise, float)
        self.X: Matrix = X * rng.uniform(0.5, 2, p) + rng.uniform(-1, 1, p)
        self.means, self.scales = self.X.mean(axis=0), self.X.std(axis=0)
        slopes = (self.y - self.y.mean()) @ self.X / (n * self.scales)
        lam_max = self.norms(slopes[None]).max() / np.sqrt(spec.group)
        self.lams: Vector = lam_max * np.geomspace(1, 0.01 if p > n else 1e-4, 100)

    @cached_property
    def Z(self) -> Matrix:
        """The standardized columns, each contiguous in memory."""
        return np.asfortranarray((self.X - self.means) / self.scales)

    def call(self, tol: float | None = None) -> "glmref.Path":
        """glmref on the raw columns, by default with its default settings."""
        spec = self.spec
        options: dict[str, Any] = {"penalty": "lasso", "lams": self.lams}
        if spec.kind == "lars":
            options |= {"method": "lars", "lams": None}
        elif spec.kind == "group":
            options["penalty"] = glmref.GroupLasso(np.arange(spec.p) // spec.group)
        elif spec.kind == "mcp":
            options["penalty"] = glmref.MCP(gamma=GAMMA)
        return glmref.path(self.X, self.y, spec.link, intercept=True, tol=tol, **options)

    def solve(self, tol: float | None = None) -> Timed[Matrix]:
        """glmref's path, in the form that is scored."""
        run = timed(lambda: self.call(tol))
        betas = run.value.betas
        if self.spec.kind == "lars":
            betas = self.between(run.value.lams, betas)
        path = np.column_stack(
            [betas[:, 0] + betas[:, 1:] @ self.means, betas[:, 1:] * self.scales]
        )
        return Timed(path, run.seconds)

    def between(self, knots: Vector, betas: Matrix) -> Matrix:
        """The rows at our lambdas of a path that is linear between these falling knots."""
        return np.column_stack([np.interp(-self.lams, -knots, column) for column in betas.T])

    def norms(self, rows: Matrix) -> Matrix:
        """The length of each group in each row."""
        return np.asarray(np.linalg.norm(rows.reshape(len(rows), -1, self.spec.group), axis=2))

    def eta(self, path: Matrix) -> Matrix:
        """The linear predictor at each lambda."""
        used = np.flatnonzero(path[:, 1:].any(axis=0))
        return path[:, :1] + path[:, 1 + used] @ self.Z[:, used].T

    def objective(self, path: Matrix) -> Vector:
        """Half the mean deviance plus the penalty, at each lambda, computed without glmref."""
        eta, size, lam = self.eta(path), self.norms(path[:, 1:]), self.lams[:, None]
        logistic = self.spec.link == "logit"
        loss = -log_expit((2 * self.y - 1) * eta) if logistic else (self.y - eta) ** 2 / 2
        if self.spec.kind == "mcp":
            size = np.minimum(size, GAMMA * lam)
            penalty = lam * size - size**2 / (2 * GAMMA)
        else:
            penalty = lam * np.sqrt(self.spec.group) * size
        return np.asarray(loss.mean(axis=1) + penalty.sum(axis=1))

    def violation(self, path: Matrix) -> float:
        """The worst distance from zero to a group's subdifferential, as a fraction of lambda."""
        eta, lam = self.eta(path), self.lams[:, None]
        beta = path[:, 1:] * (abs(path[:, 1:]) > 1e-14)  # LARS can leave rounding error at a drop
        r = self.y - (expit(eta) if self.spec.link == "logit" else eta)
        score, size = r @ self.Z / self.spec.n, self.norms(beta)
        if self.spec.kind == "mcp":
            slope = np.maximum(lam - size / GAMMA, 0)
        else:
            slope = lam * np.sqrt(self.spec.group)
        pull = beta * np.repeat(slope / np.where(size > 0, size, 1), self.spec.group, axis=1)
        distance = self.norms(score - pull) - slope * (size == 0)
        return float(np.max(np.maximum(distance.max(axis=1), abs(r.mean(axis=1))) / self.lams))
