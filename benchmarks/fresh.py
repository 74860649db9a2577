"""What a call costs in an interpreter that has just started."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.workers import ONE_THREAD

TIMING = "from benchmarks.timing import timed\nprint(timed(task).seconds, timed(task).seconds)"


def two_calls(setup: str) -> list[float]:
    """The seconds of the first and second calls of the `task` that this code defines."""
    command, root = [sys.executable, "-c", f"{setup}\n{TIMING}"], Path(__file__).parents[1]
    output = subprocess.check_output(command, env=os.environ | ONE_THREAD, cwd=root)
    return [float(seconds) for seconds in output.split()]
