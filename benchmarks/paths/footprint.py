"""What a path costs in memory, and in a process that has just started."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.growth import peak
from benchmarks.paths.workloads import SPECS, Spec, Workload
from benchmarks.timing import ms
from benchmarks.workers import ONE_THREAD

TWO_CALLS = """
from benchmarks.paths.workloads import SPECS, Workload
from benchmarks.timing import timed

work = Workload(SPECS["lasso"])
print(timed(work.call).seconds, timed(work.call).seconds)
"""
HIDE_NUMBA = "import sys; sys.modules['numba'] = None"


def memory() -> list[list[str]]:
    """The peak extra memory of a wide lasso path, as a multiple of the size of X."""
    work = Workload(Spec("lasso", 500, 50_000))
    work.call()  # so that imports and compilation do not count
    multiple = peak(work.call) / work.X.nbytes
    return [[f"{work.spec}: peak extra memory", f"{multiple:.2f} times X", "under 3"]]


def two_calls(prelude: str = "") -> list[float]:
    """The seconds of a fresh interpreter's first and second paths."""
    env = os.environ | ONE_THREAD
    command = [sys.executable, "-c", prelude + TWO_CALLS]
    output = subprocess.check_output(command, env=env, cwd=Path(__file__).parents[2])
    return [float(seconds) for seconds in output.split()]


def fresh() -> list[list[str]]:
    """The lasso path in fresh interpreters, the best of three for each."""
    runs = [[two_calls(), two_calls(HIDE_NUMBA)] for _ in range(3)]
    labels = ("numba installed", "numba hidden")
    return [
        [f"{SPECS['lasso']}: first and second calls, {label}", f"{ms(first)}, {ms(second)}", ""]
        for label, (first, second) in zip(labels, np.min(runs, axis=0), strict=True)
    ]
