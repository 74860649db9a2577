"""Counts the entries of X that a method reads, whoever wrote the method."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Tally = Callable[[int], None]  # is told how many entries have been read

# Functions that only rearrange entries, and those that look at none.
MOVING = {
    *(np.array_split, np.atleast_2d, np.block, np.broadcast_to, np.column_stack, np.compress),
    *(np.concatenate, np.copy, np.delete, np.hstack, np.insert, np.moveaxis, np.reshape, np.split),
    *(np.stack, np.swapaxes, np.take, np.transpose, np.vstack, np.where),
}
BLIND = {np.empty_like, np.full_like, np.ndim, np.ones_like, np.shape, np.size, np.zeros_like}


class Counted(np.ndarray[Any, Any]):
    """X, or a part or a rescaled copy of it, which reports what is read from it.

    An operation that yields another such copy is free. Any other, such as a product or a sum,
    reads its largest counted operand once. Its result is not counted, unless it is X T, the data
    in other coordinates.
    """

    tally: Tally | None = None
    __array_priority__ = 1.0  # makes `u.dot(X)`, which offers no other hook, finalize its result

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Counted) and source.tally:
            if self.flags.owndata and self.shape != source.shape:
                source.tally(source.size)
            else:
                self.tally = source.tally

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
        result = getattr(ufunc, method)(*_plain(args), **_plain(kwargs))
        entrywise = method == "__call__" and ufunc.signature is None
        return _report(ufunc, args, result, free=entrywise and np.ndim(result) >= 2)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = function(*_plain(args), **_plain(kwargs))
        return result if function in BLIND else _report(function, args, result, function in MOVING)

    def __getitem__(self, key: Any) -> Any:
        part = self.view(np.ndarray)[key]
        if self.tally and not isinstance(part, np.ndarray):
            self.tally(1)
        return counted(part, self.tally)

    def take(self, *args: Any, **kwargs: Any) -> Any:
        return np.take(self, *args, **kwargs)

    def dot(self, other: Any, out: Any = None) -> Any:
        return np.dot(self, other, out)


def counted(value: Any, tally: Tally | None) -> Any:
    """A counted view of an array, or of each array in a list."""
    if isinstance(value, list):
        return [counted(part, tally) for part in value]
    if tally is None or not isinstance(value, np.ndarray):
        return value
    view = value.view(Counted)
    view.tally = tally
    return view


def _report(operation: object, args: Any, result: Any, free: bool) -> Any:
    """The result of an operation, once what it read has been tallied."""
    largest = max(_operands(args), key=lambda operand: operand.size, default=None)
    if largest is None or largest.tally is None:
        return result
    if not free:
        largest.tally(largest.size)
        product = operation in (np.matmul, np.dot) and np.ndim(result) == 2
        if not product or any(True for _ in _operands(args[1:])):
            return result
    return counted(result, largest.tally)


def _plain(value: Any) -> Any:
    if isinstance(value, Counted):
        return value.view(np.ndarray)
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if type(value) is dict:
        return {key: _plain(entry) for key, entry in value.items()}
    return value


def _operands(values: Any) -> Iterator[Counted]:
    for value in values:
        if isinstance(value, Counted) and value.tally:
            yield value
        elif type(value) in (list, tuple):
            yield from _operands(value)
