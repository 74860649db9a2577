"""Unpenalized fits and the observed Hessian, against statsmodels, glum, scikit-learn and R."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm

import glmref
from benchmarks.peers import SM_FAMILY, r_glm, solvers
from benchmarks.timing import HEADER, Timed, ms, race, row, table
from benchmarks.workloads import Workload, simulate

GAP = 1e-8


def tuned_solvers(
    work: Workload, peers: dict[str, Callable[[float], Any]]
) -> dict[str, Callable[[], object]]:
    """Each solver, ours as "matched" too, at the loosest tolerance that reaches the gap."""
    goal = work.loss(next(iter(peers.values()))(1e-12)) * (1 + GAP)
    if work.loss(work.fit().beta) > goal:
        raise AssertionError("glmref missed the optimum")

    def passes(found: Any) -> bool:
        return work.loss(found.value if isinstance(found, Timed) else found) <= goal

    tuned: dict[str, Callable[[], object]] = {}
    for name, solver in (peers | {"matched": lambda tol: work.fit(min(tol, 0.01)).beta}).items():
        tols = 10.0 ** -np.arange(-2 * (name == "statsmodels GLM"), 11, 0.5)
        loosest = next((tol for tol in tols if passes(solver(tol))), None)
        if loosest is not None:
            tuned[name] = partial(solver, loosest)
    return tuned


def rounds(work: Workload) -> int:
    """More turns for a smaller fit."""
    return int(np.clip(3e6 / work.X.size, 5, 300))


def fit_rows(label: str, work: Workload, target: float, with_se: bool = False) -> list[list[str]]:
    """The race on one workload. On small data the goal is about Python, so R is only listed."""
    with r_glm(work) as r:
        tuned = tuned_solvers(work, solvers(work) | ({"R glm.fit": r} if r else {}))
        times = race({"glmref": work.fit, "se": lambda: work.fit().se(), **tuned}, rounds(work))
    ours, se, matched = (times.pop(name) for name in ("glmref", "se", "matched"))
    aside = times.pop("R glm.fit", None) if len(work.y) < 1000 else None
    line = row(label, ours, times, target, matched)
    line[3] += f", R glm.fit {ms(aside)}" if aside else ""
    return [line, row("the same, with our standard errors", se, times, 2)] if with_se else [line]


def hessian_row(work: Workload) -> list[str]:
    """The observed Hessian at the optimum. The peers' models are built before the clock starts."""
    X, y, beta = work.X, work.y, work.fit().beta
    entries: dict[str, Callable[[], object]] = {
        "glmref": partial(glmref.observed_hessian, X, y, beta, "probit", family="binomial"),
        "statsmodels Probit": partial(sm.Probit(y, X).hessian, beta),
        "statsmodels GLM": partial(sm.GLM(y, X, SM_FAMILY["probit"]).hessian, beta, observed=True),
    }
    H, peer = (np.asarray(entries[name]()) for name in ("glmref", "statsmodels Probit"))
    np.testing.assert_allclose(H, peer, atol=1e-9 * np.abs(H).max())
    times = race(entries, 15)
    return row("observed Hessian, probit 200k x 50", times.pop("glmref"), times, 2)


def measure() -> str:
    """The table of races."""
    probit = simulate("probit", 200_000, 50)
    rows = [
        *fit_rows("logistic 200k x 50", simulate("logit", 200_000, 50), 3, with_se=True),
        *fit_rows("Gamma-log 200k x 50", simulate("log", 200_000, 50), 3),
        *fit_rows("probit 200k x 50", probit, 3),
        *fit_rows("logistic 100 x 5", simulate("logit", 100, 5), 2),
        hessian_row(probit),
    ]
    return table(HEADER, rows)
