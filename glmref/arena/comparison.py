"""`Comparison`: what `compare` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from glmref.arena import table
from glmref.arena.agreement import Agreement
from glmref.arena.entry import Entry
from glmref.errors import unknown
from glmref.interface.choices import choose
from glmref.interface.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = (
    *("method", "status", "converged", "same_objective", "rank", "objective", "gap"),
    *("optimality", "iterations", "passes", "time", "support", "reason"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several methods on the same data. It prints as a table, and shows as one in a notebook.

    `result["newton"]` is one method's entry. Each of the `columns` is also an attribute, such as
    `result.gap`, with the methods in the table's order.

    Attributes:
        title: The model and the size of the data.
        names: A name for each coefficient.
        entries: First those that reached the shared minimum, quickest first; then those that did
            not, nearest first; then other estimators; and last those with no estimate.
        ineligible: The cards that `"all"` passed over, and what each would need.
        notes: What a reader of the table must know about the problem.
    """

    title: str
    names: tuple[str, ...]
    entries: tuple[Entry, ...]
    ineligible: Mapping[str, str]
    notes: tuple[str, ...]
    _agreements: Mapping[str, Agreement]

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __contains__(self, method: object) -> bool:
        return any(entry.method == method for entry in self)

    def __getitem__(self, method: str) -> Entry:
        by_name = {entry.method: entry for entry in self}
        if method not in by_name:
            raise unknown("method", method, by_name)
        return by_name[method]

    def __getattr__(self, name: str) -> Any:
        return self.columns[name] if name in COLUMNS else object.__getattribute__(self, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *COLUMNS]

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """The table as arrays by name, from which a data frame can be made."""
        return {name: np.array([getattr(entry, name) for entry in self]) for name in COLUMNS}

    def summary(self) -> Summary:
        """The table, with the reasons and the notes beneath it."""
        return table.summarize(self)

    def agreement(self, scale: str = "standardized") -> Agreement:
        """The pairwise distance and correlation of the estimates.

        Args:
            scale: `"standardized"` compares the coefficients of standardized columns, so that
                units do not matter, and `"coefficients"` those of X as it is. Their distance is
                Euclidean, and their correlation leaves out the intercept. `"predictor"` compares
                X beta, by its weighted root mean square and correlation over the rows.
        """
        return self._agreements[choose("scale", scale, self._agreements)]

    @np.errstate(all="ignore")
    def plot(self, by: str | None = None, *, measure: str | None = None) -> "Figure":
        """A matplotlib figure of each method's progress on the shared objective.

        Args:
            by: `"iterations"`, `"passes"` or `"time"`. By default, a panel for each.
            measure: `"gap"` or `"optimality"`. By default the gap, if there is a minimum.
        """
        from glmref.arena import plots

        return plots.convergence(self, by, measure)

    @np.errstate(all="ignore")
    def plot_agreement(self, measure: str = "distance", scale: str = "standardized") -> "Figure":
        """A matplotlib heat map of the `"distance"` or the `"correlation"` of the estimates."""
        from glmref.arena import plots

        return plots.heat_map(self, measure, scale)
