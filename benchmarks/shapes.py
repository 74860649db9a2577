"""Logistic fits of other shapes and in other settings, against the peers that are ever fastest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.fits import rounds, tuned_solvers
from benchmarks.fresh import two_calls
from benchmarks.peers import solvers
from benchmarks.timing import HEADER, ms, race, row, table
from benchmarks.workloads import Workload, simulate

QUICK = ("scikit-learn newton-cholesky", "glum irls-ls", "statsmodels Logit")
FIT = """
from benchmarks.workloads import simulate

task = simulate("logit", 200_000, 50).fit
"""


def workloads() -> Iterator[tuple[str, Workload]]:
    """Each is made when it is wanted, since the largest takes 0.3 GB."""
    for n, p in ((1000, 10), (10_000, 20), (5000, 300), (50_000, 200), (2_000_000, 20)):
        yield f"{n:,} x {p}", simulate("logit", n, p, 1)
    for kind in ("five latent factors", "dummies", "rare dummies", "lognormal"):
        yield f"150,000 x 60, {kind}", simulate("logit", 150_000, 60, 2, kind)
    work = simulate("logit", 150_000, 60, 3)
    weights = np.random.default_rng(0).lognormal(size=len(work.y))
    yield "150,000 x 60, lognormal weights", replace(work, w=weights)
    yield "150,000 x 60, column-major", replace(work, X=np.asfortranarray(work.X))


def line(label: str, work: Workload) -> list[str]:
    """One race."""
    every = solvers(work)
    peers = {name: every[name] for name in QUICK if name in every}
    if work.X.shape[1] >= 200:
        peers["scikit-learn lbfgs"] = every["scikit-learn lbfgs"]
    times = race({"glmref": work.fit, **tuned_solvers(work, peers)}, rounds(work))
    ours, matched = times.pop("glmref"), times.pop("matched")
    return row(label, ours, times, 2, matched)


def fresh() -> str:
    """What a new interpreter's first fit costs, the best of three."""
    first, second = np.min([two_calls(FIT) for _ in range(3)], axis=0)
    return (
        f"In a fresh process, the first 200k x 50 fit takes {ms(first)} ms and the second "
        f"{ms(second)} ms. No default method uses numba."
    )


def measure() -> str:
    """The table."""
    rows = [line(label, work) for label, work in workloads()]
    with threadpool_limits(2):
        rows.append(line("150,000 x 60, two threads", simulate("logit", 150_000, 60, 3)))
    return f"{table(HEADER, rows)}\n\n{fresh()}"
