"""The named penalized methods at one lambda, and cross-validation."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import skglm
from glum import GeneralizedLinearRegressor
from skglm import datafits, penalties, solvers
from sklearn.linear_model import Lasso, Ridge

import glmref
from benchmarks.others.case import Case, Peer
from benchmarks.others.r_peers import R
from benchmarks.paths.workloads import Spec, Workload
from glmref.numerics.arrays import Vector

LASSO = ("coordinate-descent", "ista", "fista", "admm")


def coefficients(model: Any, work: Workload) -> Vector:
    """The intercept and the slopes of a scikit-learn estimator, on standardized columns."""
    model.fit(work.Z, work.y)
    return np.append(model.intercept_, model.coef_)


def ours(work: Workload, method: str, penalty: str, lam: float) -> Callable[[], Vector]:
    """glmref on the same columns, though it standardizes them again."""
    config: dict[str, Any] = {"method": method, "penalty": penalty, "lam": lam, "intercept": True}
    return lambda: glmref.fit(work.Z, work.y, work.spec.link, **config).beta


def cases(n: int, p: int, r: R) -> Iterator[Case]:
    """Each race on n rows and p columns, at a tenth of lambda_max."""
    work, binary = Workload(Spec("", n, p)), Workload(Spec("", n, p, link="logit"))
    lam, binary_lam = work.lams[0] / 10, binary.lams[0] / 10

    peers: dict[str, Peer] = {"scikit-learn": lambda _: coefficients(Ridge(n * lam), work)}
    yield Case("`ridge`", ours(work, "ridge", "ridge", lam), peers)

    peers = {
        "scikit-learn": lambda tol: coefficients(Lasso(lam, tol=tol), work),
        "skglm": lambda tol: coefficients(skglm.Lasso(lam, tol=tol), work),
    } | r.peer("glmnet gaussian", work.Z, work.y, lam)
    for method in LASSO:
        yield Case(f"`{method}`, lasso", ours(work, method, "lasso", lam), peers)

    def glum(tol: float) -> Vector:
        options = {"alpha": binary_lam, "l1_ratio": 1, "gradient_tol": tol}
        return coefficients(GeneralizedLinearRegressor(family="binomial", **options), binary)

    peers = {
        "glum": glum,
        "skglm": lambda tol: coefficients(
            skglm.SparseLogisticRegression(binary_lam, tol=tol), binary
        ),
    } | r.peer("glmnet binomial", binary.Z, binary.y, binary_lam)
    for method in ("coordinate-descent", "proximal-newton"):
        yield Case(f"`{method}`, logistic lasso", ours(binary, method, "lasso", binary_lam), peers)

    def scad(tol: float) -> Vector:
        parts = datafits.Quadratic(), penalties.SCAD(lam, 3.7), solvers.AndersonCD(tol=tol)
        return coefficients(skglm.GeneralizedLinearEstimator(*parts), work)

    yield Case("`scad`", ours(work, "scad", "scad", lam), {"skglm": scad})

    for label, family, data in (("", "gaussian", work), ("logistic ", "binomial", binary)):
        folds, lams = np.arange(n) % 10 + 1, data.lams[0] * np.geomspace(1, 0.05, 100)
        peers = r.peer(f"cv.glmnet {family}", data.X, data.y, np.append(folds, lams))
        yield Case(f"`cross_validate`, {label}lasso", partial(validate, data, folds, lams), peers)


def validate(work: Workload, folds: Any, lams: Vector) -> Vector:
    """The held-out deviance at each lambda."""
    config: dict[str, Any] = {"folds": folds, "lams": lams, "intercept": True}
    return glmref.cross_validate(work.X, work.y, work.spec.link, **config).mean_deviance
