"""`python -m glmref.arena`: measures the arena's problems, and stores the results."""

import os
from argparse import ArgumentParser
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from glmref.arena import setting, stored
from glmref.arena.comparing import compare
from glmref.arena.problems import BY_ID
from glmref.errors import unknown

TIME_LIMIT = 1.5
LIBRARIES = ("OMP", "OPENBLAS", "MKL", "NUMBA")
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in LIBRARIES} | {"VECLIB_MAXIMUM_THREADS": "1"}


def measure(name: str, folder: Path) -> str:
    """Store one problem's results, and return their table."""
    result = compare(**BY_ID[name].arguments(), time_limit=TIME_LIMIT)
    stored.write(stored.Record(BY_ID[name], result, setting.current(TIME_LIMIT)), folder)
    return f"{name}: {result}\n"


def main(arguments: Sequence[str] | None = None) -> None:
    """Measure the problems that are named, or all of them."""
    parser = ArgumentParser("python -m glmref.arena", description="Regenerate the arena's results.")
    parser.add_argument("problems", nargs="*", metavar="PROBLEM", help=", ".join(BY_ID))
    parser.add_argument("--to", type=Path, metavar="DIR", help="by default, docs/arena/results")
    asked = parser.parse_args(arguments)
    for name in asked.problems:
        if name not in BY_ID:
            parser.error(str(unknown("problem", name, BY_ID)))
    if asked.to is None and not Path("docs/arena").is_dir():
        parser.error(
            "There is no docs/arena here. Run this in the repository's root, or pass --to."
        )
    # A BLAS fixes its threads when it is loaded, so the work needs a new process.
    os.environ.update(ONE_THREAD)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for name in asked.problems or BY_ID:
            table = pool.submit(measure, name, asked.to or Path("docs/arena/results")).result()
            print(table, flush=True)
