"""Renewable estimation (Luo and Song, 2020): a quadratic stands for the rows that have gone."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from math import inf, nan, sqrt
from typing import Any, Self

import numpy as np

from glmref.classical.separation import escape_signs, separating_direction
from glmref.classical.starting_values import feasible_start, first_etas
from glmref.errors import NotConverged
from glmref.foundations.likelihood import Problem
from glmref.numerics import holding
from glmref.numerics.arrays import Mask, Matrix, Rows, Vector
from glmref.numerics.audit import Audit, drift
from glmref.numerics.counting import whole
from glmref.numerics.declaration import Method
from glmref.numerics.driver import Iterate
from glmref.numerics.line_search import Stalled
from glmref.numerics.penalty_term import Term
from glmref.numerics.residual import backward_error
from glmref.numerics.running_design import RunningDesign, appended
from glmref.numerics.surrogate import Surrogate

GATHER = 250  # rows that are worth a renewal
FEW = 50  # degrees of freedom below which no standard error is trusted
STEADY = 0.03  # the relative change in a row's weights at which a quadratic may stand for it
NOTICED, REFUSED = 0.5, 1.5  # the drifts, in standard errors, that bring a note and an error
DRIFTED = (
    "The estimate may be about {:.1f} standard errors from the full fit, since it moved after rows "
    "were summarized. Shuffle the rows if they are sorted or changing, estimate the dispersion "
    "if they are overdispersed, or keep more of them with a larger hold=."
)
THINNED = (
    "More rows came before an estimate existed than could be held, so a weighted sample stands "
    "for them. Shuffle the rows, or pass a larger hold=."
)
UNSETTLED = (
    "The renewable equation has no root that could be found. The optimum may be on the edge of "
    "the mean's range: try a link that keeps every mean in range, or glmref.fit."
)


class Renewable:
    """The estimate, the summary of the rows that have gone, and the rows that are still held.

    `past` is the triangular factor of the columns (X, z) with the Fisher weights, each row
    being taken at the estimate of the time when it went.
    """

    design: RunningDesign

    def __init__(
        self,
        begin: Callable[[Problem], Vector] | None,
        penalty: Term,
        *,
        hold: int | None = None,
        batch_size: int | None = None,
    ) -> None:
        p = len(penalty.lams)
        self.room, self.steady = holding.default_room(p), STEADY
        if hold is not None:
            self.room, self.steady = whole("hold", hold, least=0), 0.0
        self.size = None if batch_size is None else whole("batch_size", batch_size)
        self.beta, self.past = np.zeros(p), np.zeros((p + 1, p + 1))
        self.held: Problem | None = None
        self.waiting: Problem | None = None
        self.seen, self.settled = 0, False
        self.unrest = 0.0  # n times the factor on phi that the most surprising move calls for
        self.frozen, self.merged = Audit(), Audit()  # samples of the rows that have gone

    def absorbed(self, batch: Problem) -> Self:
        new = copy(self)
        if not self.seen:
            new.design = RunningDesign.around(batch.X)
        own = batch.rows(np.arange(len(batch.y)))
        own.X = new.design.shifted(own.X)
        new.waiting = own if self.waiting is None else self.waiting.then(own)  # step 1
        new.seen += len(own.y)
        held = 0 if self.held is None else len(self.held.y)
        enough = min(self.seen // 2, max(GATHER, held // 4), self.room)
        return new.renewed() if len(new.waiting.y) >= (self.size or enough) else new

    def glance(self) -> Vector:
        return self.design.to_user(self.beta)

    def renewed(self) -> Self:
        """The state with no rows left waiting."""
        new = copy(self)
        if self.waiting is not None:
            new._renew()
        return new

    def finish(self) -> Iterate:
        last = self.renewed()
        extra, off = dict(last.report), last._drift()
        extra["drift"], thinned = off, last.merged.rows is not None
        if notes := [THINNED] * thinned + [DRIFTED.format(off)] * (off > NOTICED):
            extra["note"] = " ".join(notes)
        if not last.settled or off > REFUSED:
            extra["_failure"] = NotConverged(extra["note"] if last.settled else UNSETTLED)
        return Iterate(last.glance(), extra)

    @np.errstate(all="ignore")
    def _drift(self) -> float:
        """The longest move, in standard errors, of a Newton step towards the full fit."""
        root, phi = self.report["_root"], self.report["_phi"]
        root = root[root.any(axis=1)]
        if not phi > 0:  # there are no standard errors to measure by
            return 0.0
        root = root / np.abs(root).max(axis=1, initial=0)[:, None]
        influence = self.root @ root.T / (np.linalg.norm(root, axis=1) * sqrt(phi))
        return drift(self.frozen, self.merged, self.beta, influence)

    @np.errstate(all="ignore")
    def _renew(self) -> None:
        assert self.waiting is not None
        rows = self.waiting if self.held is None else self.held.then(self.waiting)
        kept, T, back = self.design.including(rows.X, rows.w).basis()  # step 2
        R, z = self.past[:, :-1] @ T, self.past[:, -1]
        goal = Surrogate(R, z, replace(rows, X=rows.X @ T), self.seen)
        previous = back @ self.beta
        b, solved = goal.minimum(self._start(goal, previous))  # step 3
        self.beta, eta = T @ b, goal.rows.terms(b).eta
        unit = self._infer(goal, b, T, kept)  # step 4
        spread = unit * self._noise(goal, b, previous)
        loose = np.full(len(eta), not solved)
        if not solved or (spread * np.abs(escape_signs(rows)) > 10).any():  # step 5
            loose = self._separated(rows, kept, loose)
        change, stake = holding.bending(rows, eta, spread)  # step 6
        room = max(self.room - int(loose.sum()), 0)
        gone = ~(loose | holding.to_hold((change > self.steady) & ~loose, stake, room))
        self._summarize(rows.rows(gone.nonzero()[0]), unit[gone])  # step 7
        self._hold(rows.rows((~gone).nonzero()[0]), eta[~gone])
        self.waiting, self.settled = None, not loose.any()

    def _infer(self, goal: Surrogate, b: Vector, T: Matrix, kept: Rows) -> Vector:
        """Report the dispersion and the covariance. Return etas' errors for phi = 1."""
        rows, free = goal.rows, self.seen - len(kept)
        W, u = rows.w * rows.terms(b).W, rows.row_scores(b)
        pearson = np.sum((goal.z - goal.R @ b) ** 2) + np.nansum(u / W * u)
        phi = rows.family.dispersion or (float(pearson) / free if free else nan)
        root = goal.inverse_root(W)
        self.root = T @ root
        self.report: dict[str, Any] = {
            "_phi": phi,
            "_aliased": np.delete(np.arange(len(T)), kept).tolist(),
            "_root": self.design.to_user(self.root),
        }
        if rows.family.dispersion is None:
            self.report["dispersion"] = phi
        spread: Vector = np.linalg.norm(rows.X @ root, axis=1)
        return spread

    def _noise(self, goal: Surrogate, b: Vector, previous: Vector) -> float:
        """A cautious root of phi: larger if the rows are noisier, or moved beta beyond chance."""
        assert self.waiting is not None
        rows, before, delta = goal.rows, self.seen - len(self.waiting.y), b - previous
        if self.seen - len(b) < FEW:
            return inf
        phi = max(self.report["_phi"], 2 * goal.loss(b) / (self.seen - len(b)))
        if self.settled and before >= FEW and len(b) and phi:
            moved = np.sum((goal.R @ delta) ** 2) + rows.w * rows.terms(b).W @ (rows.X @ delta) ** 2
            chance = 3 * phi * len(b) * max(self.seen / before - 1, 0.1)  # a generous bound
            self.unrest = max(self.unrest, float((moved / chance) ** 2 * self.seen))
        elif not self.past.any():  # there is no move to judge by yet
            return 10 * sqrt(phi)
        return sqrt(phi * max(self.unrest / self.seen, 1))

    def _start(self, goal: Surrogate, previous: Vector) -> Vector:
        """The better of the last estimate, if it was sound, and a regression on g(y)."""
        if not len(previous):  # every column has been zero so far
            return previous
        sound, rows = bool(self.settled and self.past.any()), goal.rows
        if sound and rows.deviance(previous) < rows.w @ rows.evaluate(first_etas(rows, 1)).d:
            return previous  # it fits these rows better than a constant mean, so look no further
        starts = [goal.nearest(first_etas(rows, shrink)) for shrink in (0.5, 1)]
        best = min(starts + [previous] * sound, key=goal.loss)
        return best if goal.loss(best) < inf else feasible_start(rows)

    def _separated(self, rows: Problem, kept: Rows, loose: Mask) -> Mask:
        """The rows that can run off while those that have gone stay put; `loose` if none can."""
        fixed = self.design.basis()[2]
        signs = np.append(np.zeros(len(fixed)), escape_signs(rows))
        found = separating_direction(np.vstack([fixed, rows.X])[:, kept], signs)
        if found is None:
            return loose
        direction = np.zeros(len(self.beta))
        direction[kept] = found
        escape = self.design.to_user(direction)
        escape[np.abs(escape) < 1e-9 * np.abs(direction - escape)] = 0
        self.report["_escape"] = escape / np.abs(escape).max()
        gains = np.abs(rows.X @ direction)
        moved: Mask = gains > 1e-10 * gains.max()
        return loose | moved

    def _summarize(self, rows: Problem, unit: Vector) -> None:
        """Add these rows to the factor, and let them go. `unit` is from `_infer`."""
        terms, u, eta = rows.terms(self.beta), rows.row_scores(self.beta), rows.X @ self.beta
        W = rows.w * terms.W
        if rows.family.dispersion:  # a wild row keeps its score though its weight has underflowed
            W = np.maximum(W, 1e-12 * u**2)
        z = eta + np.divide(u, W, out=np.zeros(len(W)), where=W > 0)
        self.past = appended(self.past, np.column_stack([rows.X, z]), W)
        self.design = self.design.including(rows.X, rows.w)
        leverage = (W + rows.w * np.abs(terms.r * terms.q_dot)) * unit**2
        size = np.fmin(leverage, 1) + len(self.beta) / self.seen
        self.frozen = self.frozen.noting(rows, self.beta, W, size, self.seen)

    def _hold(self, rows: Problem, eta: Vector) -> None:
        """Keep these rows, or a weighted sample if there are too many."""
        w = holding.thinned(rows, eta, max(self.room, holding.LEAST), self.seen)
        grown = (w > rows.w).nonzero()[0]
        # The squares of these rows' scores estimate the variance that thinning adds to the score.
        noise = replace(rows, w=np.sqrt(w * (w - rows.w))).rows(grown)
        self.merged = self.merged.offered(noise, noise.w**2, np.zeros((len(grown), 2)), self.seen)
        self.held = replace(rows, w=w).rows(w.nonzero()[0])


def renewable(
    problem: Problem,
    beta: Vector,
    *,
    batch_size: int | None = None,
    hold: int | None = None,
    shuffle: bool = True,
    seed: int = 0,
) -> Iterator[Iterate]:
    """One pass over rows that are in memory, as if they were a stream."""
    learner, n = Renewable(None, problem.penalty, hold=hold), len(problem.y)
    size = 1000 if batch_size is None else whole("batch_size", batch_size)
    order = np.random.default_rng(seed).permutation(n) if shuffle else np.arange(n)
    for first in range(0, n, size):
        learner = learner.absorbed(problem.rows(order[first : first + size]))
    learner = learner.renewed()
    last = learner.finish()
    if learner.settled and "_failure" in last.extra:
        raise last.extra["_failure"]
    yield last
    if not learner.settled:
        raise Stalled


def covariance(problem: Problem, beta: Vector, extra: dict[str, Any]) -> Matrix:
    """phi times the inverse of the accumulated information."""
    root = extra["_root"].copy()
    root[extra["_aliased"]] = nan
    scaled: Matrix = extra["_phi"] * (root @ root.T)
    return scaled


def residual(problem: Problem, beta: Vector, extra: dict[str, Any]) -> float:
    """That of the full likelihood. Declaring it ensures a pass, however good the start may be."""
    return backward_error(problem.X, problem.score(beta), problem.row_sizes(beta))


METHOD = Method(
    renewable,
    invariant=True,
    residual=residual,
    covariances={"expected": covariance},
    learner=Renewable,
)
