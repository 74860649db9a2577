"""What a path costs in memory, and in a process that has just started."""

import numpy as np

from benchmarks.fresh import two_calls
from benchmarks.growth import peak
from benchmarks.paths.workloads import SPECS, Spec, Workload
from benchmarks.timing import ms

PATH = """
from benchmarks.paths.workloads import SPECS, Workload

task = Workload(SPECS["lasso"]).call
"""
HIDE_NUMBA = "import sys; sys.modules['numba'] = None"


def memory() -> list[list[str]]:
    """The peak extra memory of a wide lasso path, as a multiple of the size of X."""
    work = Workload(Spec("lasso", 500, 50_000))
    work.call()  # so that imports and compilation do not count
    multiple = peak(work.call) / work.X.nbytes
    return [[f"{work.spec}: peak extra memory", f"{multiple:.2f} times X", "under 3"]]


def fresh() -> list[list[str]]:
    """The lasso path in fresh interpreters, the best of three for each."""
    runs = [[two_calls(PATH), two_calls(HIDE_NUMBA + PATH)] for _ in range(3)]
    labels = ("numba installed", "numba hidden")
    return [
        [f"{SPECS['lasso']}: first and second calls, {label}", f"{ms(first)}, {ms(second)}", ""]
        for label, (first, second) in zip(labels, np.min(runs, axis=0), strict=True)
    ]
