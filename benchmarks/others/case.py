"""One call on one data set: who computes it, and how their answers are held to ours."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmarks.timing import Timed, race, timed
from glmref.numerics.arrays import Vector

Peer = Callable[[float], Any]  # takes a tolerance, and returns an array or a `Timed` array

TOLS = 10.0 ** -np.arange(1, 14)
SPEND = 0.6  # seconds that a race should take, unless three rounds take longer


@dataclass(frozen=True)
class Case:
    """A peer agrees if no entry of its answer is off by `within` times our largest entry."""

    label: str
    ours: Callable[[], Any]
    peers: dict[str, Peer]
    within: float = 1e-4

    def race(self) -> dict[str, float]:
        """Seconds for glmref, and for each peer at the loosest tolerance at which it agrees."""
        entries, expected = {"glmref": self.ours}, answer(self.ours)
        for name, peer in self.peers.items():
            for entry in (partial(peer, tol) for tol in TOLS):
                if np.abs(answer(entry) - expected).max() <= self.within * np.abs(expected).max():
                    entries[name] = entry
                    break
        if self.peers and len(entries) == 1:
            raise AssertionError(f"{self.label}: no peer gives glmref's answer")
        first = timed(partial(race, entries, 1))
        rest = race(entries, int(np.clip(SPEND / first.seconds, 2, 50)))
        return {name: min(first.value[name], rest[name]) for name in entries}


def answer(task: Callable[[], Any]) -> Vector:
    """What the task computes, whether or not it keeps its own clock."""
    value = task()
    return np.ravel(value.value if isinstance(value, Timed) else value)
