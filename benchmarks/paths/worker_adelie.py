"""Times adelie on request, in its own environment. peers.py describes the exchange."""

import sys
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import adelie
import numpy as np


@lru_cache(maxsize=1)
def load(folder: Path) -> tuple[Any, Any, Any]:
    """The columns, the response and the lambdas."""
    Z, y, lams = (np.fromfile(folder / name) for name in ("Z", "y", "lams"))
    return Z.reshape(-1, len(y)).T, y, lams


def fit_path(Z: Any, y: Any, lams: Any, link: str, group: int, variant: str, tol: float) -> Any:
    """adelie's final state."""
    n, p = Z.shape
    options = {"groups": np.arange(0, p, group), "lmda_path": lams, "tol": tol}
    options |= {"max_iters": 10**8, "early_exit": False, "progress_bar": False}
    options["screen_rule"] = "strong"  # level with its default on these workloads, or quicker
    if variant == "covariance":
        return adelie.gaussian_cov((Z.T @ Z / n).T, y @ Z / n, **options)
    if link == "logit":
        return adelie.grpnet(Z, adelie.glm.binomial(y), irls_tol=tol, **options)
    return adelie.grpnet(Z, adelie.glm.gaussian(y), intercept=False, **options)


if __name__ == "__main__":
    print(adelie.__version__, flush=True)
    for line in sys.stdin:
        folder, link, group, variant, tol = line.split("\t")
        data = load(Path(folder))
        began = time.perf_counter()
        state = fit_path(*data, link, int(group), variant, float(tol))
        seconds = time.perf_counter() - began
        np.column_stack([state.intercepts, state.betas.toarray()]).tofile(Path(folder) / "path")
        print(seconds, flush=True)
