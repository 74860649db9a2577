"""Everything that a stream has taught so far, from which it can go on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from glmref.classical.starting_values import feasible_start, plain_start
from glmref.errors import InputError
from glmref.foundations.families import Family
from glmref.foundations.likelihood import Problem
from glmref.foundations.links import BaseLink
from glmref.interface import arrays, choices
from glmref.interface.data import Data
from glmref.interface.derivatives import pose
from glmref.interface.design import Layout, name_coefficients
from glmref.interface.streams.batches import read_batch
from glmref.numerics.arrays import Vector
from glmref.numerics.declaration import Method
from glmref.numerics.rescaling import Rescaled
from glmref.numerics.stream import Learner, screens

MARKS = 100  # estimates that the trace keeps, at most


@dataclass(frozen=True)
class Model:
    """What the first batch settles. `form` is that batch without its rows."""

    link: BaseLink
    family: Family
    layout: Layout
    form: Data
    penalty: Any
    lam: float


@dataclass(frozen=True)
class State:
    """A stream's progress. Reading a batch makes a new state, so a bad one spoils nothing.

    Attributes:
        settings: The caller's arguments, less those that were not given.
        columns: The columns of a data frame that hold y, the weights and the offset.
        marks: The estimates after evenly spaced batches, by the number of the batch.
    """

    name: str
    method: Method
    settings: Mapping[str, Any]
    options: Mapping[str, Any]
    columns: Mapping[str, Any] = field(default_factory=dict)
    model: Model | None = None
    learner: Learner | None = None
    batches: int = 0
    nobs: int = 0
    marks: tuple[tuple[int, Vector], ...] = ()

    def skipping(self) -> "State":
        """The state after a batch that has no rows."""
        return replace(self, batches=self.batches + 1)

    def reading(self, parts: Mapping[str, Any]) -> "State":
        """The state after one more batch."""
        if self.model is None:
            state, data = self._opened(parts)
            return state._absorbing(data)
        model, named = self.model, self.settings.get("family") is not None
        return self._absorbing(read_batch(parts, model.link, model.family, named, model.form))

    def _absorbing(self, data: Data) -> "State":
        model = self.model
        assert model is not None
        assert self.learner is not None
        if not screens(self.learner):
            data.require_finite_design()
        X = model.layout.complete(data.keep(data.X))
        try:
            learner = self.learner.absorbed(pose(data, X, model.family, model.link))
        except Exception:
            data.require_finite_design()  # names the entry, if that is the cause
            raise
        marks, number = self.marks, self.batches + 1
        if len(marks) < 2 or number >= 2 * marks[-1][0] - marks[-2][0]:
            marks = (
                *(marks[1::2] if len(marks) >= MARKS else marks),
                (number, learner.glance()),
            )
        return replace(self, learner=learner, batches=number, nobs=self.nobs + len(X), marks=marks)

    def _opened(self, parts: Mapping[str, Any]) -> tuple["State", Data]:
        from glmref.interface.penalized import penalty_choice

        given = self.settings
        link, family = choices.model(given["link"], given.get("family"), parts["y"])
        data = read_batch(parts, link, family, True, None)
        added, p = bool(given.get("intercept")), data.X.shape[1]
        labels = _labels(given.get("names"), p) or data.labels
        layout = name_coefficients(labels, p, 0 if added else None, added)
        if not layout.names:
            raise InputError("X has no columns. To fit a mean alone, pass intercept=True.")
        form = replace(
            data,
            X=np.zeros((0, p)),
            y=np.zeros(0),
            w=np.zeros(0),
            offset=None if data.offset is None else np.zeros(0),
            counted=None,
            padded=None,
            index=None,
        )
        term = Problem(np.zeros((0, p + added)), form.y, family, link, form.w).penalty
        penalty, kind = given.get("penalty", self.method.penalty), None
        if penalty is not None or {"lam", "penalty_factor"} & set(given):
            chosen = penalty_choice.choose(penalty, given.get("penalty_factor"), layout)
            term = chosen.term(penalty_choice.strength(given.get("lam")))
            penalty, kind = chosen.given, chosen.kind.name
        choices.require_accepted(self.name, self.method, family, link, kind, streams=True)
        start = given.get("start")
        if start is not None:
            start = arrays.vector("start", start, p + added, "columns, with any intercept")
            arrays.require_finite("start", start)
            arrays.require_same_names("start", given["start"], layout.names)
        assert self.method.learner is not None
        options = {**({} if start is None else self.method.with_start), **self.options}
        learner = self.method.learner(partial(_begin, start, added), term, **options)
        left_to_us = start is None and self.options.get("step") is None
        if self.method.noisy and left_to_us and not term.lam and "standardize" not in given:
            learner = Rescaled(learner, added)
        model = Model(link, family, layout, form, penalty, term.lam)
        return replace(self, options=options, model=model, learner=learner), data


def _begin(start: Vector | None, intercept: bool, rows: Problem) -> Vector:
    """The caller's start, or one that gives the stream's first rows valid means."""
    if start is None:
        start = plain_start(rows, 0 if intercept else None)
        return start if rows.loss(start) < np.inf else feasible_start(rows)
    return start


def _labels(names: Sequence[str] | None, p: int) -> tuple[str, ...] | None:
    return None if names is None else arrays.given_names(names, p)
