"""Runs a submission in a process of its own, which can be stopped. It is no sandbox.

The process only calls the student's functions. Their answers are judged by the caller.
"""

import __future__

import ast
import multiprocessing
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from tempfile import TemporaryDirectory
from typing import Any

from glmref.assignments import student
from glmref.assignments.attempt import Attempt, attempts, summary
from glmref.assignments.catalogue import PARTS
from glmref.assignments.cells import statements
from glmref.assignments.part import Function

RUNS = 8  # after this many have hung or crashed, the notebook is left to the instructor
LAZY = __future__.annotations.compiler_flag  # in Jupyter, importing this affects every later cell


@dataclass
class Run:
    """What came of a notebook.

    Attributes:
        answers: The attempts of each function that ran to its end.
        stopped: Each function, or statement in a cell, that hung or crashed, and which it did.
        errors: Each statement that raised an error, with that error.
    """

    answers: dict[str, list[Attempt]] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)


def run(cells: Sequence[str], names: Sequence[str], seed: int, limit: float) -> Run:
    """Run the cells, then try the named functions, with `limit` seconds for each step.

    If a step hangs or ends the process, a new process starts over without it.
    """
    result = Run()
    for _ in range(RUNS):
        if left := [name for name in names if name not in {*result.answers, *result.stopped}]:
            _supervise(result, cells, left, seed, limit)
    return result


def _supervise(
    result: Run, cells: Sequence[str], names: list[str], seed: int, limit: float
) -> None:
    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, reader:
        job = writer, scratch, cells, names, seed, set(result.stopped)
        process, step = context.Process(target=_work, args=job), None
        with writer:
            process.start()
        try:
            while reader.poll(limit if step else None):  # Python's own start is not timed
                match reader.recv():
                    case "begin", step:
                        pass
                    case "error", error:
                        result.errors[str(step)] = error
                    case "answers", made:
                        result.answers[str(step)] = made
                        if step == names[-1]:
                            return
            result.stopped[str(step)] = f"ran past the time limit of {limit:g} s."
        except EOFError:
            if step is None:
                raise OSError("A process for the submissions could not be started.") from None
            result.stopped[step] = "ended the Python process."
        finally:
            process.kill()
            process.join()


def _work(
    pipe: Connection, scratch: str, cells: list[str], names: list[str], seed: int, skip: set[str]
) -> None:
    """The process: announce each step, take it, and report."""
    _isolate(scratch)
    namespace: dict[str, Any] = {"__name__": "__main__", "display": _nothing}
    functions: dict[str, Function] = {}
    for step, statement in _steps(cells):
        if step not in skip:
            pipe.send(("begin", step))
            try:
                if isinstance(statement, Exception):
                    raise statement
                exec(compile(ast.Module([statement], []), step, "exec", LAZY), namespace)
            except BaseException as error:
                pipe.send(("error", summary(error)))
            # A later `score = score(...)` does not cost the student the function.
            functions |= {name: namespace[name] for name in names if callable(namespace.get(name))}
    namespace |= functions
    for name in names:
        pipe.send(("begin", name))
        missing = [Attempt(fault="is not defined.")]
        made = attempts(PARTS[name], functions[name], seed) if name in functions else missing
        pipe.send(("answers", made))


def _steps(cells: Sequence[str]) -> Iterator[tuple[str, ast.stmt | Exception]]:
    """Each statement with its place, or the reason why a cell has none."""
    for number, cell in enumerate(cells, 1):
        try:
            for statement in statements(cell):
                column = f", column {statement.col_offset + 1}" if statement.col_offset else ""
                yield f"Code cell {number}, line {statement.lineno}{column}", statement
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            yield f"Code cell {number}", error


def _isolate(scratch: str) -> None:
    """Keep the notebook's files, output and windows out of the way, and skip its own checks."""
    os.chdir(scratch)
    os.environ.update(MPLBACKEND="agg", PYTHONBREAKPOINT="0")
    void = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(void, stream)
    vars(student).update(check=_nothing, example=_nothing)


def _nothing(*arguments: object, **options: object) -> None:
    """Stands in for a function that only shows something."""
