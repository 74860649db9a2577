"""Hands a loop that is sequential by nature to numba, once it has enough to do to repay that."""

from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ParamSpec, TypeVar

from glmref.numerics.watching import COMPILING

REPAID = 200_000  # turns of a Python loop that take about as long as importing numba and compiling

P = ParamSpec("P")
T = TypeVar("T")

_unregistered: list[Callable[..., Any]] = []


def compilable(function: Callable[P, T]) -> Callable[P, T]:
    """Let sequential loops call this function, which is otherwise left as it is."""
    _unregistered.append(function)
    return function


def sequential(loop: Callable[P, T]) -> Callable[P, T]:
    """Run a loop over its first argument in Python, or compiled once it has made many turns.

    Its arguments may be numbers, arrays and plain functions. Without numba it stays in Python.
    """
    turns = 0

    @wraps(loop)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        nonlocal turns
        given: tuple[Any, ...] = args
        turns += len(given[0])
        forced = COMPILING.get()
        if not (turns >= REPAID if forced is None else forced) or not _has_numba():
            return loop(*args, **kwargs)
        result: T = _compiled(loop)(*(_compiled(a) if callable(a) else a for a in given), **kwargs)
        return result

    return run


@cache
def _has_numba() -> bool:
    return find_spec("numba") is not None


@cache
def _compiled(function: Callable[..., Any]) -> Any:
    while _unregistered:
        import_module("numba.extending").register_jitable(_unregistered.pop())
    return import_module("numba").njit(function, error_model="numpy")
