"""One epoch of SGD against scikit-learn, what a stream costs, and the debiased lasso."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import SGDClassifier

import glmref
from benchmarks.growth import peak
from benchmarks.timing import ms, race, table, timed
from benchmarks.workloads import simulate
from glmref.interface import catalogue
from glmref.numerics.arrays import Matrix, Vector


def epochs() -> str:
    """The race, with the rows in order and shuffled."""
    work = simulate("logit", 200_000, 50)
    X, y, least = work.X, work.y, work.fit().objective
    problem = glmref.problem(X, y, "logit")

    def gap(task: Callable[[], Vector]) -> float:
        return problem.loss(task()) / least - 1

    def peer(shuffle: bool, rate: float) -> Vector:
        once = {"max_iter": 1, "tol": None, "shuffle": shuffle, "random_state": 0}
        steps = {"learning_rate": "invscaling", "eta0": rate, "average": True}
        model = SGDClassifier("log_loss", penalty=None, fit_intercept=False, **once, **steps)
        return model.fit(X, y).coef_[0]

    def ours(shuffle: bool) -> Vector:
        if shuffle:
            return glmref.fit(X, y, "logit", method="sgd", epochs=1).beta
        return glmref.fit_stream([(X, y)], "logit", method="sgd").beta

    rows = []
    for label, shuffle in (("`fit_stream`", False), ("`fit`", True)):
        best = min((partial(peer, shuffle, rate) for rate in (0.03, 0.1, 0.3, 1, 3)), key=gap)
        entries: dict[str, Callable[[], Vector]] = {"ours": partial(ours, shuffle), "peer": best}
        t = race(dict(entries))
        cells = [cell for name in entries for cell in (ms(t[name]), f"{gap(entries[name]):.1e}")]
        rows.append([label, *cells, f"{t['peer'] / t['ours']:.1f}", "2"])
    return table(["One epoch", "glmref", "Gap", "scikit-learn", "Gap", "Speed-up", "Goal"], rows)


def methods() -> str:
    """One pass of each method that reads a stream, in batches of 10,000 rows."""
    streams = {}
    for n, p in ((1000, 10), (50_000, 50), (200_000, 50), (50_000, 200)):
        work = simulate("logit", n, p)
        runs = (slice(first, first + 10_000) for first in range(0, n, 10_000))
        streams[f"{n:,} x {p}"] = [(work.X[rows], work.y[rows]) for rows in runs]
    lines = []
    for card in (card for card, method in catalogue.methods().items() if method.learner):
        read = partial(glmref.fit_stream, link="logit", method=card)
        t = race({shape: partial(read, stream) for shape, stream in streams.items()}, rounds=2)
        lines.append([f"`{card}`", *map(ms, t.values())])
    return table(["`fit_stream`", *streams], lines)


def batches(rows: int) -> Iterator[tuple[Matrix, Vector]]:
    """Logistic data that never exist all at once."""
    rng = np.random.default_rng(0)
    for _ in range(rows // 10_000):
        X = rng.normal(size=(10_000, 20))
        yield X, 1.0 * (rng.logistic(size=10_000) < X[:, 0] - X[:, 1])


def memory() -> str:
    """The peak for a stream and for one ten times as long."""

    def read(method: str, rows: int) -> object:
        return glmref.fit_stream(batches(rows), "logit", method=method, intercept=True)

    lines = []
    for method in ("sgd", "renewable"):
        read(method, 10_000)  # loads the modules
        peaks = [peak(partial(read, method, rows)) for rows in (10**6, 10**7)]
        lines.append([f"`{method}`", *(f"{size / 1e6:.1f}" for size in peaks)])
    return table(["`fit_stream`", "MB for 1M rows", "MB for 10M rows"], lines)


def debiasing() -> str:
    """The time for every coefficient of a 200 x 500 design."""

    def infer(method: str, link: str) -> object:
        rng = np.random.default_rng(0)
        X = rng.normal(size=(200, 500))
        for j in range(1, 500):
            X[:, j] = 0.6 * X[:, j - 1] + 0.8 * X[:, j]
        eta = X[:, 0] - X[:, 100] + X[:, 200]
        y = eta + rng.normal(size=200) if link == "identity" else rng.logistic(size=200) < eta
        return glmref.fit(X, y, link, intercept=True, method=method).se()

    lines = [
        [f"`{method}`"]
        + [f"{timed(partial(infer, method, link)).seconds:.1f}" for link in ("identity", "logit")]
        for method in ("debiased-lasso", "decorrelated-score")
    ]
    return table(["200 x 500", "Gaussian, seconds", "Logistic, seconds"], lines)


def measure() -> str:
    """The four tables."""
    return "\n\n".join([epochs(), methods(), memory(), debiasing()])
