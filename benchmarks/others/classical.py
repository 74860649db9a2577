"""The named methods that have no penalty, and the families and links that cost more to fit."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor, TweedieDistribution
from sklearn.linear_model import LinearRegression, TweedieRegressor

import glmref
from benchmarks.others.case import Case, Peer
from benchmarks.others.r_peers import R
from benchmarks.peers import solvers
from benchmarks.workloads import simulate
from glmref.numerics.arrays import Matrix, Vector


def ours(X: Matrix, y: Vector, link: str, **config: Any) -> Callable[[], Vector]:
    """glmref's coefficients."""
    return lambda: glmref.fit(X, y, link, **config).beta


def statsmodels(X: Matrix, y: Vector, family: Any) -> dict[str, Peer]:
    """statsmodels' GLM. Its tolerance is for the whole deviance, and so is scaled by n."""
    return {"statsmodels GLM": lambda tol: sm.GLM(y, X, family).fit(tol=tol * len(y)).params}


def cases(n: int, p: int, r: R) -> Iterator[Case]:
    """Each race on n rows and p columns."""
    rng, work = np.random.default_rng(1), simulate("logit", n, p)
    X, y = work.X, work.y
    eta = X @ rng.standard_normal(p) / np.sqrt(p)

    z = eta + rng.standard_normal(n)
    peers: dict[str, Peer] = {
        "statsmodels OLS": lambda _: sm.OLS(z, X).fit(method="qr").params,
        "scikit-learn": lambda _: LinearRegression(fit_intercept=False).fit(X, z).coef_,
    }
    yield Case("`ols`", ours(X, z, "identity", method="ols"), peers | r.peer("lm.fit", X, z))

    peers = {**solvers(work), **r.peer("glm.fit logit", X, y)}
    for method in ("irls", "newton", "quasi-newton"):
        yield Case(f"`{method}`, logistic", ours(X, y, "logit", method=method), peers)
    yield Case("`firth`", ours(X, y, "logit", method="firth"), r.peer("brglmFit", X, y))
    split = 1.0 * (eta > 0)
    yield Case("`firth`, separated", ours(X, split, "logit", method="firth"), {})

    peers = statsmodels(X, y, sm.families.Binomial(sm.families.links.Cauchy()))
    peers |= r.peer("glm.fit cauchit", X, y)
    yield Case("cauchit, with restarts", ours(X, y, "cauchit"), peers)

    clusters = np.arange(n) // 5
    linked = 1.0 * (eta > rng.logistic(size=n) + rng.normal(size=n)[clusters])
    gee = ours(X, linked, "logit", method="gee", clusters=clusters, correlation="exchangeable")
    yield Case("`gee`, exchangeable", gee, r.peer("geeglm", X, linked, clusters))

    yield from counts(X, eta, r)


def counts(X: Matrix, eta: Vector, r: R) -> Iterator[Case]:
    """The races whose responses are counts or amounts."""
    rng, families = np.random.default_rng(2), sm.families
    z = 1.0 * rng.poisson(10 + eta)
    peers = statsmodels(X, z, families.Poisson(families.links.Identity()))
    barrier = ours(X, z, "identity", family="poisson", method="barrier")
    yield Case("`barrier`, Poisson-identity", barrier, peers | r.peer("glm.fit identity", X, z))

    y = 1.0 * rng.poisson(rng.gamma(2, np.exp(1 + eta / 2) / 2))

    def with_theta() -> Vector:
        fit = glmref.fit(X, y, "log", method="negative-binomial")
        return np.append(fit.beta, fit.theta)

    def discrete(method: str, tol: float) -> Vector:
        model = sm.NegativeBinomial(y, X, check_rank=False)
        *beta, alpha = model.fit(method=method, disp=0, maxiter=200, tol=tol, gtol=tol).params
        return np.append(beta, 1 / alpha)

    peers = {f"statsmodels {method}": partial(discrete, method) for method in ("bfgs", "newton")}
    yield Case("`negative-binomial`", with_theta, peers | r.peer("glm.nb", X, y))

    def tweedie(model: Callable[..., Any], **options: Any) -> Vector:
        return np.asarray(
            model(alpha=0, link="log", fit_intercept=False, **options).fit(X, y).coef_
        )

    peers = statsmodels(X, y, families.Tweedie(var_power=1.5)) | {
        "scikit-learn": lambda tol: tweedie(
            TweedieRegressor, power=1.5, solver="newton-cholesky", tol=tol
        ),
        "glum": lambda tol: tweedie(
            GeneralizedLinearRegressor, family=TweedieDistribution(1.5), gradient_tol=tol
        ),
    }
    yield Case("`Tweedie(1.5)`", ours(X, y, "log", family=glmref.Tweedie(1.5)), peers)

    own = ours(X, y, "log", family=glmref.Quasi(lambda mu: mu + mu**2, lambda mu: 1 + 2 * mu))
    peers = statsmodels(X, y, families.NegativeBinomial(alpha=1))
    yield Case("`Quasi`, against a closed form", own, peers | r.peer("glm.fit geometric", X, y))
