"""Checks `fit`'s settings, and prepares the options that it hands to a method."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glmref.errors import InputError
from glmref.interface import arrays, frames
from glmref.interface.data import Data
from glmref.numerics.counting import whole
from glmref.numerics.declaration import Method
from glmref.numerics.labels import is_missing


def require_settings(tol: object, max_iter: object) -> None:
    if tol is not None and not (isinstance(tol, Real) and 0 <= float(tol) < 1):
        raise InputError(f"tol is {tol!r}, but must be a number from 0 up to, not including, 1.")
    if max_iter is not None and not (isinstance(max_iter, Integral) and int(max_iter) >= 0):
        raise InputError(f"max_iter is {max_iter!r}, but must be a whole number, 0 or more.")


def require_switches(**switches: object) -> None:
    for name, flag in switches.items():
        if flag is not None and not isinstance(flag, bool | np.bool_):
            raise InputError(f"{name} is {flag!r}, but must be True or False.")


def require_own_switches(defaults: dict[str, Any], given: dict[str, Any]) -> None:
    """Check those of a method's options whose defaults are True or False."""
    require_switches(**{k: v for k, v in given.items() if isinstance(defaults[k], bool)})


def for_method(
    method: Method, given: dict[str, Any], data: Data, X: object, seed: int, has_start: bool
) -> dict[str, Any]:
    """The method's options, with its per-row ones cut down to the rows that count."""
    options = {**method.with_start, **given} if has_start else dict(given)
    if "seed" in method.options:
        options["seed"] = whole("seed", seed, least=0)
    for name in set(method.row_options) & set(given):
        options[name] = data.keep(row_entries(name, given[name], data, X))
    return options


def row_entries(name: str, given: Any, data: Data, X: object) -> NDArray[Any]:
    """An entry of any kind for each row, which is missing in none that counts."""
    columns, n = frames.column_labels(given, name), len(data.y)
    if frames.is_series(given) or (frames.is_frame(given) and given.shape[1] == 1):
        values = frames.entries(next(frames.columns(given)))
    else:  # left to itself, numpy would turn a NaN in a list of strings into the string "nan"
        values = np.asanyarray(given, None if hasattr(given, "__array__") else object)
    if values.shape not in ((n,), (n, 1)):
        raise InputError(f"{name} has shape {values.shape}, but X has {n} rows.")
    index = arrays.require_same_index(X=X, **{"the other arguments": data, name: given})
    masked, values = np.ravel(np.ma.getmask(values)), np.asarray(values).ravel()
    blank = list(map(is_missing, values)) if values.dtype.kind in "OUT" else values != values
    missing = (masked | blank) & (data.w > 0)
    if missing.any():
        place = frames.place(name, [int(missing.argmax())], columns, index)
        raise InputError(f"{place} is missing. Fill it in, or give the row weight zero.")
    return values
