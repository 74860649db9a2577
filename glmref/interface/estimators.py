"""`GLMRegressor` and `GLMClassifier`: `fit` as scikit-learn estimators."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf, nan
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from glmref.errors import InputError
from glmref.interface import arrays, choices, frames, options
from glmref.interface.choices import FamilyChoice, LinkChoice, MethodChoice, PenaltyChoice
from glmref.interface.data import Data
from glmref.interface.design import lay_out
from glmref.interface.fitting import fit
from glmref.interface.result import Fit
from glmref.numerics.arrays import Matrix, Vector

LAM = 1e-3


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """What the regressor and the classifier share: everything but the meaning of y."""

    def __init__(
        self,
        *,
        family: FamilyChoice = None,
        link: LinkChoice | None = None,
        penalty: PenaltyChoice = "ridge",
        lam: float | None = None,
        penalty_factor: ArrayLike | None = None,
        fit_intercept: bool = True,
        standardize: bool | None = None,
        method: MethodChoice | None = None,
        method_options: dict[str, Any] | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        seed: int = 0,
    ) -> None:
        self.family, self.link = family, link
        self.penalty, self.lam, self.penalty_factor = penalty, lam, penalty_factor
        self.fit_intercept, self.standardize = fit_intercept, standardize
        self.method, self.method_options = method, method_options
        self.tol, self.max_iter, self.seed = tol, max_iter, seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fit_")

    def _target(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> NDArray[Any]:
        """Begin a fit: forget the last one, so that a failure leaves no mixture of the two."""
        self.__dict__.pop("fit_", None)
        arrays.require_same_index(X=X, y=y, sample_weight=sample_weight)
        if frames.is_series(y) or frames.is_frame(y):
            _require_present(y)
        return np.asarray(validate_data(self, y=y))

    def _rows(self, X: Any, reset: bool) -> Any:
        """X as a frame or an array. `fit` checks its values as it copies them."""
        checks = {"accept_sparse": True, "ensure_all_finite": False}
        X = validate_data(self, X, reset=reset, skip_check_array=frames.is_frame(X), **checks)
        return X if frames.is_frame(X) else arrays.matrix("X", X)

    def _fit(self, X: Any, y: ArrayLike, weights: ArrayLike | None, family: FamilyChoice) -> Self:
        options.require_switches(fit_intercept=self.fit_intercept)
        names, rows = frames.column_labels(X), self._rows(X, reset=True)
        w = None if weights is None else arrays.vector("sample_weight", weights, len(rows))
        # `fit` would take a constant column for the intercept, unless another comes before it.
        ones = bool(self.fit_intercept) and _has_constant_column(rows, w)
        named = names or [f"x{j + 1}" for j in range(rows.shape[1])]
        with _naming_nan(rows):
            result = fit(
                np.column_stack([np.ones(len(rows)), arrays.matrix("X", rows)]) if ones else rows,
                y,
                self._link(family) if self.link is None else self.link,
                method=self.method,
                family=family,
                weights=w,
                intercept=self.fit_intercept,
                penalty=self.penalty,
                lam=LAM if self.lam is None and self.penalty is not None else self.lam,
                penalty_factor=self.penalty_factor,
                standardize=self.standardize,
                tol=self.tol,
                max_iter=self.max_iter,
                seed=self.seed,
                names=["intercept", *named] if ones else names,
                **(self.method_options or {}),
            )
        if ones:  # so that it predicts from the caller's own columns
            for part in {result, getattr(result, "lasso", result)}:
                part._layout = replace(part._layout, prepended=True)
                part._data = replace(part._data, X=part._data.X[:, 1:], labels=names)
        if result.status == "stopped":
            message = f"Stopped at max_iter={self.max_iter}, short of the optimum."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.fit_: Fit = result
        self.n_iter_ = result.iterations
        self._publish(result.beta.copy() if self.fit_intercept else np.append(0.0, result.beta))
        return self

    def _publish(self, beta: Vector) -> None:
        self.intercept_: Any = float(beta[0])
        self.coef_ = beta[1:]

    def _link(self, family: FamilyChoice) -> str:
        """The link that gives a valid mean for every row, whatever it holds."""
        if family is None and self.method is not None:
            family = choices.method(self.method)[1].family
        low, high = choices.model("identity", family, [])[1].means
        return "identity" if low == -inf else "log" if high == inf else "logit"

    def _predict(self, X: Any, scale: str) -> Vector:
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        with _naming_nan(rows):
            return self.fit_.predict(rows, scale=scale)


class _Scored:
    """Goes before scikit-learn's mixins, whose `score` pairs rows by position."""

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R squared for the regressor, and accuracy for the classifier."""
        arrays.require_same_index(X=X, y=y, sample_weight=sample_weight)
        return float(super().score(X, y, sample_weight))  # type: ignore[misc]


class GLMRegressor(_Scored, RegressorMixin, _Estimator):  # type: ignore[misc]
    """A generalized linear model as a scikit-learn regressor. It needs the `sklearn` extra.

    Args:
        family: A family or its name. By default the usual one for the link, or else Gaussian.
        link: By default the identity for a Gaussian family, the logit for a binomial one, and the
            log for all others.
        penalty: As for `fit`, but ridge by default. `None` gives maximum likelihood.
        lam: The penalty's strength, 0.001 by default.
        penalty_factor: What multiplies `lam` for each column of X.
        fit_intercept: Whether to add an intercept, which is never penalized.
        standardize: As for `fit`: by default the penalty acts on columns of unit variance.
        method: As for `fit`.
        method_options: The method's own options, such as `{"epochs": 20}`.
        tol: As for `fit`.
        max_iter: As for `fit`. Stopping there gives a `ConvergenceWarning`.
        seed: As for `fit`.

    Attributes:
        coef_ (Vector): A coefficient for each column of X, in its units.
        intercept_ (float): The intercept; 0 without `fit_intercept`.
        fit_ (Fit): The underlying fit, for summaries and inference.
        n_iter_ (int): The number of steps.
        feature_names_in_ (NDArray): The names of the columns, if X was a data frame.
    """

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. `sample_weight` holds prior weights."""
        return self._fit(X, self._target(X, y, sample_weight), sample_weight, self.family)

    def predict(self, X: Any) -> Vector:
        """The means."""
        return self._predict(X, "mean")


class GLMClassifier(_Scored, ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A binomial model of two classes as a scikit-learn classifier. It needs the `sklearn` extra.

    It has the parameters and attributes of `GLMRegressor`, with the binomial family and the logit
    link by default. For more classes, wrap it in `sklearn.multiclass.OneVsRestClassifier`.

    Attributes:
        classes_ (NDArray): The two labels, sorted. The model is for the probability of the second.
        coef_ (Matrix): One row, with a coefficient for each column of X.
        intercept_ (Vector): One entry.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model to labels of any kind. `sample_weight` holds prior weights."""
        labels = self._target(X, y, sample_weight)
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(classes)} classes: wrap the "
                "classifier in sklearn.multiclass.OneVsRestClassifier."
            )
        success = np.searchsorted(classes, labels) == 1
        counted = success
        if sample_weight is not None:
            counted = success[arrays.vector("sample_weight", sample_weight, len(labels)) != 0]
        if len(counted) and counted.all() == counted.any():
            raise InputError("y has only one class in the rows that count, but needs two.")
        family = "binomial" if self.family is None else self.family
        if self._link(family) != "logit":
            raise InputError(f"family is {family!r}, but a classifier's means are probabilities.")
        self.classes_ = classes
        return self._fit(X, success, sample_weight, family)

    def decision_function(self, X: Any) -> Vector:
        """How far eta is beyond the value that gives even odds: for the logit, eta itself."""
        eta = self._predict(X, "link")
        even, likely = self.fit_.link.g(np.array([0.5, 0.75]))
        return np.asarray(eta - even if likely > even else even - eta)

    def predict(self, X: Any) -> NDArray[Any]:
        """The more probable label."""
        second = self.decision_function(X) > 0
        return np.take(self.classes_, second.astype(int))

    def predict_proba(self, X: Any) -> Matrix:
        """A column of probabilities for each of `classes_`."""
        mu = self._predict(X, "mean")
        return np.column_stack([1 - mu, mu])

    def _publish(self, beta: Vector) -> None:
        self.intercept_, self.coef_ = beta[:1], beta[None, 1:]


def _require_present(y: Any) -> None:
    """Name a missing response or label, of which scikit-learn says only that there is a NaN."""
    for column in frames.columns(y):
        values = frames.numeric(column)
        if values is None:
            values = np.where(frames.missing(column), nan, 0.0)
        arrays.require_finite("y", values, None, *arrays.labels_of(column))


def _has_constant_column(X: Any, w: Vector | None) -> bool:
    """Whether `fit` would find an intercept in X. Unusable weights are left for it to refuse."""
    unused = np.empty(0)
    for rows in (slice(100), slice(None)):  # the first rows mostly settle it, and spare a copy
        part = arrays.matrix("X", X[rows])
        counted = np.ones(len(part), dtype=bool) if w is None else w[rows] > 0
        data = Data(part, unused, unused, None, None, counted)
        if counted.any() and lay_out(data, intercept=False).intercept is None:
            return False
    return bool(counted.any())


@contextmanager
def _naming_nan(X: Any) -> Iterator[None]:
    """Say "NaN or inf", as scikit-learn requires, at no cost to a fit that succeeds."""
    try:
        yield
    except InputError as error:
        if np.isfinite(arrays.matrix("X", X)).all():
            raise
        raise InputError(f"X contains NaN or inf. {error}") from None
