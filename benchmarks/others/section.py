"""The tables, with a row for each call on small and on large data."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryDirectory

from benchmarks.others import classical, inference, penalized
from benchmarks.others.case import Case
from benchmarks.others.r_peers import R
from benchmarks.timing import ms, race, table
from glmref.numerics.watching import COMPILING

Shapes = tuple[tuple[int, int], ...]

TALL, WIDE = ((100, 5), (20_000, 20)), ((100, 20), (1000, 500))
CARD = "observed-hessian"


def cells(case: Case) -> list[str]:
    """Our time, the fastest peer's, and the speed-up."""
    times = case.race()
    ours = times.pop("glmref")
    if not times:
        return [ms(ours), "", ""]
    name = min(times, key=times.__getitem__)
    ratio = times[name] / ours
    return [ms(ours), f"{name} {ms(times[name])}", f"{ratio:.{1 if ratio >= 1 else 2}f}"]


def races(title: str, cases: Callable[[int, int, R], Iterator[Case]], shapes: Shapes, r: R) -> str:
    """One table."""
    header, rows = [title], dict[str, list[str]]()
    for n, p in shapes:
        header += [f"{n:,} x {p}", "Fastest peer", "Speed-up"]
        for case in cases(n, p, r):
            rows.setdefault(case.label, [case.label]).extend(cells(case))
    return table(header, rows.values())


def check() -> float:
    """Seconds for `glmref check` on one card, in a fresh interpreter."""
    command = [sys.executable, "-m", "glmref", "check", CARD]
    return race({"check": lambda: subprocess.check_output(command)}, 3)["check"]


def measure() -> str:
    """The three tables, the time of a check, and R's versions."""
    with TemporaryDirectory() as folder, ExitStack() as after:
        r = R(folder)
        after.callback(r.stop)
        after.callback(COMPILING.reset, COMPILING.set(True))
        tables = [
            races("Fit", classical.cases, TALL, r),
            races("Inference", inference.cases, TALL, r),
            races("Penalized", penalized.cases, WIDE, r),
        ]
    checks = f"`glmref check {CARD}` takes {check():.1f} s."
    peers = f"{r.version}." if r.version else "Missing: R, or one of its packages."
    return "\n\n".join([*tables, checks, peers])
