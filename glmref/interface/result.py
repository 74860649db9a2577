"""`Fit`: an estimate, and everything that can be asked of it."""

from functools import cached_property
from math import inf, isnan, nan
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from glmref.errors import GLMError, InputError
from glmref.inference import standard_errors
from glmref.interface import choices, prediction, verdict
from glmref.interface.design import Design
from glmref.interface.null_model import null_deviance
from glmref.interface.request import Request
from glmref.interface.requirements import PENALIZED, UNSETTLED
from glmref.numerics.arrays import Matrix, Vector

if TYPE_CHECKING:  # each method loads these when it is called, which keeps `import glmref` quick
    from matplotlib.figure import Figure

    from glmref.inference.diagnostics import Influence
    from glmref.interface.anova import Anova
    from glmref.interface.summary import Summary


class Fit:
    """A fitted model, as `fit` returns it. `np.asarray(fit)` gives `beta`.

    Attributes:
        beta: The coefficients, in the units of X; 0 for an aliased column.
        names: A name for each coefficient.
        aliased: The names of the columns left out as combinations of earlier ones.
        family: The family.
        link: The link.
        penalty: The penalty, or `None`.
        lam: Its strength; 0 if there is none.
        objective: What was minimized: the loss, plus any penalty on the scale where it acts.
        deviance: The residual deviance.
        nobs: The number of rows of positive weight.
        method: The algorithm that took the last step.
        recipe: Every algorithm that took a step, in order.
        status: `"converged"`, `"boundary"`, `"stopped"` or `"completed"`.
        optimality: The scale-free optimality residual at `beta`.
        iterations: The number of steps.
        trace: The start and every iterate, with the loss and the residual at each.
        extra: What else the method estimated. Each entry is also an attribute.
    """

    _encoder: prediction.Encoder | None = None

    def __init__(self, request: Request, outcome: verdict.Outcome) -> None:
        layout, problem, run, self.status, deviance, self._starts = outcome
        name, method = request.name, request.method
        self._layout, self._problem, self._declared = layout, problem, method
        self._working, self._concave = run.beta, problem.family.concave(problem.link)
        self._data = request.data.remainder()
        self.trace = verdict.trace(run, layout)
        self.beta: Vector = layout.to_user(run.beta)
        self.names, self.aliased = layout.names, layout.aliased
        self.family, self.link = problem.family, problem.link
        self.penalty = request.penalty and request.penalty.given
        self.lam, self.objective = problem.penalty.lam, run.losses[-1]
        self.deviance, self.nobs = max(deviance, 0.0), len(problem.y)
        self.optimality = run.residuals[-1]
        self.iterations = len(run.losses) - 1
        self._state = run.iterates[-1].extra if method else {}
        self.extra = {key: value for key, value in self._state.items() if not key.startswith("_")}
        stages = [name] if method else [step.extra["method"] for step in run.iterates[1:]]
        self.method: str = stages[-1] if stages else "starting-values"
        self.recipe = tuple(dict.fromkeys(stages or [self.method]))
        self._covariances: dict[str, Matrix] = {}

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Vector:
        return np.array(self.beta, dtype=dtype)

    def __getattr__(self, name: str) -> Any:
        extra = self.__dict__.get("extra", {})
        return extra[name] if name in extra else object.__getattribute__(self, name)

    def __repr__(self) -> str:
        return f"<Fit: {self.family.name}, {self.link.name} link, {self.method}, {self.status}>"

    @property
    def _design(self) -> Design:
        """The coordinates of an unpenalized fit, which all inference needs."""
        if not isinstance(self._layout, Design):
            raise GLMError(f"Wald inference is not valid here: {PENALIZED}.")
        return self._layout

    @cached_property
    def df(self) -> float:
        """The degrees of freedom that the fit spent: the number of coefficients estimated."""
        return len(self._working)

    @property
    def df_residual(self) -> float:
        """`nobs` less `df`."""
        return self.nobs - self.df

    @cached_property
    def mu(self) -> Vector:
        """The fitted means, for every row. A row of weight zero with no valid mean has NaN."""
        return self.predict()

    @cached_property
    @np.errstate(all="ignore")
    def null_deviance(self) -> float:
        """The deviance of the intercept with the offset; of the offset alone if no intercept."""
        return null_deviance(self._problem, self._layout.intercept is not None)

    @cached_property
    @np.errstate(all="ignore")
    def dispersion(self) -> float:
        """phi: 1 if the family fixes it, and otherwise Pearson's statistic over `df_residual`.

        A method may estimate it in its own way, as GEE does. It is always the factor in the
        `"expected"` covariance.
        """
        if "dispersion" in self.extra:
            return float(self.extra["dispersion"])
        return standard_errors.dispersion(self._problem, self._working, self.df)

    @cached_property
    @np.errstate(all="ignore")
    def loglik(self) -> float:
        """The log-likelihood, with R's conventions; NaN if the model has no likelihood."""
        if self._declared and self._declared.covariances:
            return nan
        y, w = self._problem.y, self._problem.w
        if self.deviance == 0 and self.family.dispersion is None:
            return nan if isnan(self.family.loglik(y, w, 1.0)) else inf
        return self.family.loglik(y, w, self.deviance)

    @property
    def aic(self) -> float:
        """-2 `loglik` + 2 x the number of parameters, an estimated phi or theta among them."""
        others = (self.family.dispersion is None) + ("family" in self.extra)
        return 2 * (self.df + others - self.loglik)

    @np.errstate(all="ignore")
    def cov(self, kind: str | None = None) -> Matrix:
        """The covariance of `beta`, with NaN for aliased columns.

        Args:
            kind: `"expected"` (the default, as in R), `"observed"` or `"sandwich"` (HC0).
                GEE's default is the sandwich, by cluster.
        """
        units, unitless = self._factored_cov(kind)
        return np.outer(units, units) * (unitless + unitless.T) / 2

    @np.errstate(all="ignore")
    def se(self, kind: str | None = None) -> Vector:
        """The standard errors of `beta`. `kind` is as for `cov`."""
        units, unitless = self._factored_cov(kind)
        return units * np.sqrt(np.maximum(np.diag(unitless), 0.0), dtype=np.float64)

    @np.errstate(all="ignore")
    def p_values(self, kind: str | None = None) -> Vector:
        """Two-sided Wald p-values: from t if phi is estimated, and otherwise from the normal."""
        statistic, df = -np.abs(self.beta / self.se(kind)), self._reference_df(kind)
        return 2 * (ndtr(statistic) if df is None else stdtr(df, statistic))

    @np.errstate(all="ignore")
    def conf_int(
        self, level: float = 0.95, kind: str | None = None, *, method: str = "wald"
    ) -> Matrix:
        """Confidence intervals, as a row (lower, upper) per coefficient; NaN if it is aliased.

        Args:
            level: The confidence level.
            kind: The covariance of a Wald interval, as for `cov`.
            method: `"wald"` agrees with `p_values`. `"profile"` inverts the likelihood-ratio test
                as R's `confint` does: with the dispersion held at its estimate, and a normal
                quantile. An end may be infinite, or the last value that gives valid means.
        """
        if not (isinstance(level, float | np.floating) and 0 < level < 1):
            raise InputError(f"level is {level!r}, but must lie between 0 and 1, such as 0.95.")
        if isinstance(kind, str) and kind.lower() in ("wald", "profile"):
            raise InputError(f"kind is {kind!r}, which names no covariance. Pass method={kind!r}.")
        if choices.choose("method", method, ("wald", "profile")) == "profile":
            if kind is not None:
                raise InputError(f"kind is {kind!r}, but a profile interval uses no covariance.")
            from glmref.interface import profiles

            return profiles.intervals(self, float(level))
        df, upper = self._reference_df(kind), (1 + level) / 2
        half = self.se(kind) * (ndtri(upper) if df is None else stdtrit(df, upper))
        return np.column_stack([self.beta - half, self.beta + half])

    @np.errstate(all="ignore")
    def predict(
        self, X: ArrayLike | None = None, *, offset: ArrayLike | None = None, scale: str = "mean"
    ) -> Vector:
        """Predictions for new rows, or for the fitted ones.

        Args:
            X: New rows with the columns that `fit` was given. A data frame's go by name. After
                `fit_formula`, new data with the variables of the formula's right side.
            offset: Their offset, which is required if the fit was given one as an array.
            scale: `"mean"` for mu, or `"link"` for eta.
        """
        scale = choices.choose("scale", scale, ("mean", "link"))
        if X is not None:
            if self._encoder:
                X, offset = self._encoder.encode(X, offset)
            eta = prediction.new_etas(X, offset, self.beta, self._data, self._layout)
        elif offset is None:
            fitted = self._problem.eta(self._working)
            eta = prediction.fitted_etas(fitted, self.beta, self._data, self._layout)
        else:
            raise InputError("offset goes with new rows: pass X as well.")
        return eta if scale == "link" else prediction.means(eta, self._problem, X is not None)

    @np.errstate(all="ignore")
    def anova(self, other: "Fit", test: str = "lr") -> "Anova":
        """Test the smaller of two nested models against the larger, whichever this one is.

        Args:
            other: A fit of the same data, family and link. One model's columns, and any
                difference between the offsets, must be combinations of the other's columns.
            test: `"lr"` (likelihood ratio), `"score"` or `"wald"`. The statistic is chi-squared,
                or F if the dispersion is estimated.
        """
        from glmref.interface.anova import anova

        return anova(self, other, test)

    @np.errstate(all="ignore")
    def residuals(self, kind: str = "deviance", *, seed: int = 0) -> Vector:
        """A residual for every row.

        Args:
            kind: `"deviance"`, `"pearson"`, `"response"`, `"working"` or `"quantile"`. A row of
                weight zero has 0 for the first two, and NaN for the last.
            seed: Seeds the randomization of the quantile residuals of counts.
        """
        from glmref.interface import rows

        return rows.residuals(self, kind, seed)

    @np.errstate(all="ignore")
    def influence(self) -> "Influence":
        """Leverage, standardized residuals, Cook's distance and dfbeta; 0 in rows of weight 0."""
        from glmref.interface import rows

        return rows.influence(self)

    @np.errstate(all="ignore")
    def plot(self) -> "Figure":
        """A matplotlib figure of residuals, normal quantiles, spread and influence."""
        from glmref.interface import plots

        return plots.plot(self)

    def summary(self, kind: str | None = None) -> "Summary":
        """A table of the fit, which prints as text and shows as HTML. `kind` is as for `cov`."""
        from glmref.interface.summary import summarize

        return summarize(self, self._kind(kind))

    def _factored_cov(self, kind: str | None) -> tuple[Vector, Matrix]:
        """The covariance, with each coefficient's units held apart so that no square overflows."""
        units = np.abs(self._design.coordinates.T).max(axis=1)
        T = self._design.coordinates.T / units[:, None]  # NaN for an aliased column
        return units, T @ self._working_cov(kind) @ T.T

    def _working_cov(self, kind: str | None) -> Matrix:
        """The covariance in the fit's own coordinates."""
        kind = self._kind(kind)
        if obstacle := self._obstacle():
            raise GLMError(f"Wald inference is not valid here: {obstacle}.")
        if kind not in self._covariances:
            if self._declared and self._declared.covariances:
                own = self._declared.covariances[kind]
                working = own(self._problem, self._working, self._state)
            else:
                working = standard_errors.COVARIANCES[kind](self._problem, self._working)
            self._covariances[kind] = working
        return self._covariances[kind]

    def _obstacle(self) -> str | None:
        """Why there is no Wald inference, if there is none."""
        if self.lam:
            return PENALIZED
        one_pass = self.status == "completed" and self._declared and self._declared.covariances
        return None if self.status == "converged" or one_pass else UNSETTLED[self.status]

    def _kind(self, kind: str | None) -> str:
        known = (self._declared and self._declared.covariances) or standard_errors.COVARIANCES
        if kind in list(standard_errors.COVARIANCES) and kind not in known:
            raise InputError(f"kind is {kind!r}, but {self.method} has only: {', '.join(known)}.")
        return next(iter(known)) if kind is None else choices.choose("kind", kind, known)

    def _reference_df(self, kind: str | None) -> int | None:
        """The degrees of freedom of t, for a covariance that rests on an estimate of phi."""
        own = self._declared and self._declared.covariances and not self._declared.learner
        normal = self.family.dispersion is not None or own or self._kind(kind) == "sandwich"
        return None if normal else int(self.df_residual)

    def _facts(self) -> list[tuple[str, str]]:
        """The lines that a kind of fit puts first in its summary."""
        return []

    def _notes(self) -> list[str]:
        """What a reader of the summary must know."""
        notes = [*self._encoder.notes] if self._encoder else []
        if self._layout.intercept is None:
            notes.append("The model has no intercept.")
        if self.aliased:
            notes.append(f"Left out as combinations of earlier columns: {', '.join(self.aliased)}.")
        if obstacle := self._obstacle():
            notes.append(f"There are no standard errors: {obstacle}.")
        elif not self.df_residual and self.family.dispersion is None:
            notes.append("No degrees of freedom are left to estimate the dispersion.")
        if "note" in self.extra:
            notes.append(str(self.extra["note"]))
        own = self._declared and self._declared.residual
        if not (self._concave or own) and self.status in ("converged", "boundary"):
            best = f", the best from {self._starts} starts" if self._starts > 1 else ""
            notes.append(
                f"The likelihood is not known to be concave. This is a local optimum{best}; "
                "it is not proved global."
            )
        return notes
