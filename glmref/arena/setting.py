"""The hardware and the versions behind a measurement."""

import platform
import re
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Setting:
    """Where results were measured, on one thread.

    Attributes:
        processor: The processor's model.
        system: The operating system.
        versions: Of Python, the packages and the BLAS, by name.
        time_limit: The seconds that each method was allowed.
    """

    processor: str
    system: str
    versions: dict[str, str]
    time_limit: float

    def __str__(self) -> str:
        versions = ", ".join(f"{name} {number}" for name, number in self.versions.items())
        return f"{self.processor}, {self.system}, one thread; {versions}"


def processor() -> str:
    """The model of this machine's processor."""
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


def current(time_limit: float) -> Setting:
    """The setting of this process."""
    blas = np.show_config("dicts")["Build Dependencies"]["blas"]
    packages = [name for name in ("glmref", "numpy", "scipy", "numba") if find_spec(name)]
    versions = {"Python": platform.python_version()} | {name: version(name) for name in packages}
    versions[blas["name"]] = blas["version"]
    return Setting(processor(), platform.system(), versions, time_limit)
