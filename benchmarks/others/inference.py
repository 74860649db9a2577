"""What is asked of a fit once it is made."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

import glmref
from benchmarks.others.case import Case, Peer
from benchmarks.others.r_peers import R
from benchmarks.peers import SM_FAMILY
from benchmarks.timing import Timed, timed
from benchmarks.workloads import Workload, simulate
from glmref.numerics.arrays import Vector


def after(fit: Callable[..., Any], call: Callable[[Any], Any]) -> Callable[..., Timed[Any]]:
    """Time only the call, on a new fit so that nothing is cached."""

    def run(*tol: float) -> Timed[Any]:
        fitted = fit(*tol)
        return timed(lambda: call(fitted))

    return run


def cases(n: int, p: int, r: R) -> Iterator[Case]:
    """Each race on n rows and p columns."""
    yield from standard_errors(simulate("probit", n, p), r)
    work = simulate("logit", n, p)
    X, y = work.X, work.y

    def ours(call: Callable[[glmref.Fit], Any]) -> Callable[[], Timed[Any]]:
        return after(work.fit, call)

    def logit(tol: float) -> Any:
        return sm.Logit(y, X, check_rank=False).fit(disp=0, tol=tol)

    def glm(tol: float) -> Any:
        return sm.GLM(y, X, SM_FAMILY["logit"]).fit(tol=tol)

    def printed(fit: Any) -> Vector:
        str(fit.summary())
        return np.asarray(fit.se() if isinstance(fit, glmref.Fit) else fit.bse)

    peers: dict[str, Peer] = {"statsmodels Logit": lambda tol: printed(logit(tol))}
    yield Case("fit and `summary`", lambda: printed(work.fit()), peers | r.peer("summary", X, y))

    profile = ours(lambda fit: fit.conf_int(method="profile"))
    yield Case("profile intervals", profile, r.peer("confint", X, y), within=1e-3)

    reduced = glmref.fit(X[:, :3], y, "logit")
    test = ours(lambda fit: fit.anova(reduced, "score").statistic)
    yield Case("`anova`, score test", test, r.peer("anova", X, y))

    def influence(fit: Any) -> Vector:
        found = fit.get_influence()
        return np.asarray((found.d_params, found.resid_studentized, found.cooks_distance[0])[-1])

    peers = {"statsmodels GLM": after(glm, influence)} | r.peer("influence", X, y)
    yield Case("`influence`", ours(lambda fit: fit.influence().cooks_distance), peers)

    peers = {"statsmodels Logit": after(logit, lambda fit: fit.resid_dev)}
    yield Case("`residuals`", ours(lambda fit: fit.residuals()), peers | r.peer("residuals", X, y))

    def sklearn(tol: float) -> Any:
        options = {"solver": "newton-cholesky", "tol": tol, "fit_intercept": False}
        return LogisticRegression(C=np.inf, **options).fit(X, y)

    peers = {
        "statsmodels Logit": after(logit, lambda fit: fit.predict(X)),
        "scikit-learn": after(sklearn, lambda fit: fit.predict_proba(X)[:, 1]),
    }
    yield Case("`predict`", ours(lambda fit: fit.predict(X)), peers | r.peer("predict", X, y))


def standard_errors(work: Workload, r: R) -> Iterator[Case]:
    """The fit is timed too, since the peers do most of this work inside theirs."""
    X, y = work.X, work.y
    peers: dict[str, Peer] = {
        "statsmodels GLM": lambda tol: sm.GLM(y, X, SM_FAMILY["probit"]).fit(tol=tol * len(y)).bse
    }
    yield Case("probit fit and `se()`", lambda: work.fit().se(), peers | r.peer("vcov", X, y))
    peers = {
        "statsmodels Probit": lambda tol: sm.Probit(y, X, check_rank=False).fit(disp=0, tol=tol).bse
    }
    yield Case('the same, `"observed"`', lambda: work.fit().se("observed"), peers)
    yield Case(
        'the same, `"sandwich"`', lambda: work.fit().se("sandwich"), r.peer("sandwich", X, y)
    )
