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


def measure() -> str:
    """The table."""
    work = simulate("logit", 200_000, 50)
    columns = {f"x{j}": column.copy() for j, column in enumerate(work.X.T[1:])}
    columns |= {"x0": columns["x0"] > 0, "x1": (3 * columns["x1"]).astype(int)}
    X, frame = np.column_stack([*columns.values()]), pd.DataFrame(columns)
    data, formula = frame.assign(y=work.y), "y ~ " + " + ".join(columns)
    fit = partial(glmref.fit, y=work.y, link="logit", intercept=True)
    times = race(
        {
            "array": partial(fit, X),
            "formulaic": partial(formulaic.model_matrix, formula, data, output="numpy"),
            "pandas, all floats": partial(fit, pd.DataFrame(X)),
            "pandas, mixed": partial(fit, frame),
            "pandas, nullable": partial(fit, frame.convert_dtypes()),
            "polars, mixed": partial(fit, pl.DataFrame(columns)),
            "CSR, with every entry stored": partial(fit, sparse.csr_array(X)),
            "`fit_formula`": partial(glmref.fit_formula, formula, data, "logit"),
            "`GLMClassifier`": partial(glmref.GLMClassifier(penalty=None).fit, X, work.y),
        },
        40,
    )
    array, own = times.pop("array"), times.pop("formulaic")
    bases = {name: array + own * (name == "`fit_formula`") for name in times}
    rows = ([k, ms(t), ms(bases[k]), f"{t / bases[k] - 1:+.0%}"] for k, t in times.items())
    return table(["Input", "Time", "Baseline", "Extra"], rows)
