"""The names that every formula knows: formulaic's, and those that R adds."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from formulaic.transforms import TRANSFORMS, basis_spline, stateful_transform


@dataclass(frozen=True)
class Marked:
    """Values that are to be treated as a factor, with any contrasts and any order of levels."""

    values: Any
    contrasts: Any = None
    levels: Any = None


def mark(values: Any, contrasts: Any = None, *, levels: Any = None) -> Marked:
    return Marked(values, contrasts, levels)


def log(x: Any, base: float | None = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


def bs(x: Any, *args: Any, _state: Any, **options: Any) -> Any:
    """formulaic's B-splines, which by default extrapolate with a warning, as R's do."""
    basis = basis_spline(x, *args, _state=_state, **{"extrapolation": "extend", **options})
    low, high = _state["lower_bound"], _state["upper_bound"]
    if "extrapolation" not in options and (np.min(x) < low or np.max(x) > high):
        message = f"bs() extrapolates beyond its range, {low:g} to {high:g}, where it may be wild."
        warnings.warn(message, UserWarning, stacklevel=1)
    return basis


VOCABULARY: dict[str, Any] = {
    **TRANSFORMS,
    **{function.__name__: function for function in (abs, bool, float, int, range, round, str)},
    "bs": stateful_transform(bs),
    "C": mark,
    "factor": lambda values, levels=None: Marked(values, levels=levels),
    "c": lambda *values: list(values),
    "cbind": lambda *columns: np.column_stack(columns),
    "log": log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "pi": np.pi,
    "TRUE": True,
    "FALSE": False,
}

# What to write in place of R's functions.
INSTEAD = {
    "ns": 'For a natural spline, write cr(x, df=4, constraints="center"). Its default knots '
    "are quantiles of the distinct values.",
    "s": "For a spline, write bs(x, df=4).",
    "relevel": 'To choose the reference level, write C(g, Treatment("b")).',
    "ifelse": "Write np.where(test, yes, no).",
    "offset": "An offset must be a term of its own.",
}
