"""What data frames, sparse input, formulas and the estimators add to a large fit."""

from functools import partial

import formulaic
import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

import glmref
from benchmarks.timing import ms, race, table
from benchmarks.workloads import simulate

TENTH = "CSR, a tenth nonzero"


def measure() -> str:
    """The table."""
    work = simulate("logit", 200_000, 50)
    columns = {f"x{j}": column.copy() for j, column in enumerate(work.X.T[1:])}
    columns |= {"x0": columns["x0"] > 0, "x1": (3 * columns["x1"]).astype(int)}
    X, frame = np.column_stack([*columns.values()]), pd.DataFrame(columns)
    data, formula = frame.assign(y=work.y), "y ~ " + " + ".join(columns)
    fit = partial(glmref.fit, y=work.y, link="logit", intercept=True)
    thin = X * (np.random.default_rng(0).random(X.shape) < 0.1)
    times = race(
        {
            "array": partial(fit, X),
            "formulaic": partial(formulaic.model_matrix, formula, data, output="numpy"),
            "pandas, all floats": partial(fit, pd.DataFrame(X, columns=[*columns])),
            "pandas, mixed": partial(fit, frame),
            "pandas, nullable": partial(fit, frame.convert_dtypes()),
            "polars, mixed": partial(fit, pl.DataFrame(columns)),
            "CSR, with every entry stored": partial(fit, sparse.csr_array(X)),
            "thin": partial(fit, thin),
            TENTH: partial(fit, sparse.csr_array(thin)),
            "`fit_formula`": partial(glmref.fit_formula, formula, data, "logit"),
            "`GLMClassifier`": partial(glmref.GLMClassifier(penalty=None).fit, X, work.y),
        },
        40,
    )
    array, own, dense = (times.pop(name) for name in ("array", "formulaic", "thin"))
    bases = dict.fromkeys(times, array) | {"`fit_formula`": array + own, TENTH: dense}
    rows = ([k, ms(t), ms(bases[k]), f"{t / bases[k] - 1:+.0%}"] for k, t in times.items())
    return table(["Input", "Time", "Baseline", "Extra"], rows)
