"""The problems on which the arena's stored results are measured."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from glmref import datasets
from glmref.arena.simulation import bernoulli, claims, counts, normal, simulate
from glmref.classical.quasi_likelihood import Tweedie
from glmref.penalized.elastic_net import ElasticNet
from glmref.penalized.fused_lasso import FusedLasso
from glmref.penalized.group_lasso import GroupLasso

Regime = Literal["low-dimensional", "high-dimensional", "streaming"]


@dataclass(frozen=True, eq=False)
class ArenaProblem:
    """Data and a model.

    Attributes:
        id: The name of its file of results.
        title: Its heading.
        description: What makes it interesting.
        regime: The regime that it stands for.
        real: Whether its data are real.
        data: Makes the arguments of `compare` that are arrays.
        settings: Its other arguments.
        stresses: What is hard about it, in a few words.
        cards: The cards whose ideas it shows, apart from its penalty and the methods.
    """

    id: str
    title: str
    description: str
    regime: Regime
    real: bool
    data: Callable[[], dict[str, Any]] = field(repr=False)
    settings: dict[str, Any]
    stresses: str
    cards: tuple[str, ...] = ()

    def arguments(self) -> dict[str, Any]:
        """Everything that `compare` needs."""
        return self.data() | self.settings


def _real(load: Callable[[], datasets.Dataset], **columns: str) -> dict[str, Any]:
    data = load()
    arguments = {name: getattr(data, name) for name in ("X", "y", "weights", "offset", "names")}
    return arguments | {option: data.columns[column] for option, column in columns.items()}


def _nile() -> dict[str, Any]:
    return {"X": np.eye(100), "y": datasets.nile().y}


def _uneven_units() -> dict[str, Any]:
    data = simulate(1, (500, 8), [0.5, 1, -1, 0.5, 0, 0, -0.5, 0.5], bernoulli, 0.7)
    return data | {"X": data["X"] * np.append(1, np.geomspace(0.03, 30, 7))}


def _capped_risk(rng: np.random.Generator, eta: Any) -> Any:
    return rng.random(len(eta)) < np.exp(eta)


def _mislabelled(rng: np.random.Generator, eta: Any) -> Any:
    return bernoulli(rng, eta) ^ (rng.random(len(eta)) < 0.08)


SPARSE = [0, 2, 0, 0, -1.5, 0, 0, 1, 0, 0, 0, 1.5, 0, 0, -1]
LOW: Regime = "low-dimensional"
HIGH: Regime = "high-dimensional"

PROBLEMS = (
    ArenaProblem(
        "beetles",
        "Beetle mortality, complementary log-log",
        "Eight weighted rows and two coefficients make this about the smallest real problem there "
        "is. The link is not canonical, so Fisher scoring and Newton's method take different "
        "steps.",
        LOW,
        True,
        partial(_real, datasets.beetles),
        {"link": "cloglog"},
        "a noncanonical link",
        ("links", "observed-hessian", "likelihood", "likelihood-tests"),
    ),
    ArenaProblem(
        "vasoconstriction",
        "Vasoconstriction, probit",
        "Two badly fitted rows out of 39 are nearly all that keeps these data from being "
        "separated. With so little information, Firth's estimate lies well away from the maximum "
        "likelihood.",
        LOW,
        True,
        partial(_real, datasets.vasoconstriction),
        {"link": "probit"},
        "near separation",
        ("observed-hessian", "separation", "diagnostics", "standard-errors"),
    ),
    ArenaProblem(
        "ships",
        "Ship damage, Poisson with an offset",
        "The design is all dummy columns, and the months at risk enter as an offset. They differ a "
        "thousandfold between rows, so a few rows carry most of the curvature.",
        LOW,
        True,
        partial(_real, datasets.ships),
        {"link": "log", "family": "poisson"},
        "dummies, uneven curvature",
        ("families", "likelihood", "diagnostics"),
    ),
    ArenaProblem(
        "clotting",
        "Clotting times, Gamma with the inverse link",
        "The linear predictor must stay positive, and its smallest fitted value is near zero. A "
        "step that is too long therefore has no likelihood at all.",
        LOW,
        True,
        partial(_real, datasets.clotting),
        {"link": "inverse"},
        "a bounded predictor",
        ("families", "links", "starting-values"),
    ),
    ArenaProblem(
        "longley",
        "Longley's employment data, least squares",
        "Six nearly collinear series make this the classic test of numerical accuracy. One direct "
        "solve settles it, while methods that follow gradients or coordinates can take thousands "
        "of steps.",
        LOW,
        True,
        partial(_real, datasets.longley),
        {"link": "identity"},
        "collinearity",
    ),
    ArenaProblem(
        "wheeze",
        "Wheezing children, logistic with clusters",
        "Each child gives four correlated rows. GEE with an exchangeable correlation solves other "
        "equations than the likelihood's, and so is compared as an estimator.",
        LOW,
        True,
        partial(_real, datasets.wheeze, clusters="child"),
        {"link": "logit", "correlation": "exchangeable"},
        "clustered rows",
        ("standard-errors",),
    ),
    ArenaProblem(
        "doctor-visits",
        "Doctor visits, overdispersed counts",
        "These 20,190 counts vary far more than the Poisson family allows. The negative binomial "
        "weights the rows differently, and so gives another estimate of the same coefficients.",
        LOW,
        True,
        partial(_real, datasets.randhie),
        {"link": "log"},
        "overdispersion",
        ("quasi-likelihood", "standard-errors"),
    ),
    ArenaProblem(
        "uneven-units",
        "Logistic regression in uneven units",
        "The columns are correlated, their scales differ a thousandfold, and `standardize=False` "
        "leaves them so. Methods that use curvature do not notice, while gradient steps crawl.",
        LOW,
        False,
        _uneven_units,
        {"link": "logit", "standardize": False},
        "bad scaling",
    ),
    ArenaProblem(
        "inverse-gaussian",
        "Inverse Gaussian with the log link",
        "The responses are strongly skewed, and the likelihood is not concave. The observed and "
        "the expected information differ widely away from the optimum.",
        LOW,
        False,
        partial(
            simulate, 2, (1000, 6), [0, 0.5, -0.4, 0.3], lambda r, eta: r.wald(np.exp(eta), 2), 0.5
        ),
        {"link": "log", "family": "inverse_gaussian"},
        "no concavity",
        ("families", "observed-hessian", "starting-values"),
    ),
    ArenaProblem(
        "claims",
        "Insurance claims, Tweedie",
        "Many responses are exactly zero, and the rest have a long tail. The columns are strongly "
        "correlated, and the log link is not canonical for this family.",
        LOW,
        False,
        partial(simulate, 3, (2000, 12), [-0.5, 0.6, 0, -0.4, 0, 0.3], claims, 0.9),
        {"link": "log", "family": Tweedie(1.5)},
        "correlated columns",
        ("quasi-likelihood", "observed-hessian"),
    ),
    ArenaProblem(
        "mislabelled",
        "Mislabelled classes, cauchit",
        "About one label in twelve is flipped, which the heavy tails of this link forgive. The "
        "price is a likelihood that is not concave, so the default recipe pays for several starts.",
        LOW,
        False,
        partial(simulate, 4, (300, 5), [0, 3, -2, 1], _mislabelled),
        {"link": "cauchit"},
        "no concavity",
        ("links", "starting-values"),
    ),
    ArenaProblem(
        "relative-risk",
        "Relative risks, with the optimum on the boundary",
        "The log link lets a probability reach 1, and at this optimum one does. The score is not "
        "zero there, so a method that knows nothing of the wall may jam against it.",
        LOW,
        False,
        partial(simulate, 5, (200, 4), [-0.7, 0.5, -0.3, 0.2], _capped_risk),
        {"link": "log", "family": "binomial"},
        "a boundary optimum",
        ("links", "starting-values"),
    ),
    ArenaProblem(
        "separated",
        "Separated classes",
        "A plane divides the two classes, so the likelihood has no maximum. Every method that "
        "seeks one must say so, and only Firth's estimate is finite.",
        LOW,
        False,
        partial(simulate, 6, (60, 4), [0.2, 1, -1, 0.5], lambda _, eta: eta > 0),
        {"link": "logit"},
        "no finite optimum",
        ("separation",),
    ),
    ArenaProblem(
        "diabetes-lasso",
        "Diabetes, lasso",
        "This is the data set on which LARS was introduced, with several strongly correlated serum "
        "measurements. The two corrections for inference undo the lasso's shrinkage.",
        LOW,
        True,
        partial(_real, datasets.diabetes),
        {"link": "identity", "penalty": "lasso", "lam": 1.0},
        "correlated columns",
        ("penalties", "regularization-path", "cross-validation"),
    ),
    ArenaProblem(
        "diabetes-adaptive-lasso",
        "Diabetes, adaptive lasso",
        "A first fit gives each coefficient a weight of its own, and every method then gets the "
        "same weights. They differ widely, so weak columns are held firmly at zero.",
        LOW,
        True,
        partial(_real, datasets.diabetes),
        {"link": "identity", "penalty": "adaptive-lasso", "lam": 10.0},
        "uneven penalties",
    ),
    ArenaProblem(
        "longley-ridge",
        "Longley's employment data, ridge",
        "A penalty depends on the coordinates, so here the collinearity cannot be transformed "
        "away. A small ridge leaves the problem badly conditioned, which only direct solves "
        "ignore.",
        LOW,
        True,
        partial(_real, datasets.longley),
        {"link": "identity", "penalty": "ridge", "lam": 0.001},
        "collinearity",
    ),
    ArenaProblem(
        "nile",
        "The Nile's change point, fused lasso",
        "Each of 100 years has a level of its own, and the penalty ties neighbours together, "
        "which rules out coordinate descent. X is the identity, so one proximal step is the whole "
        "solution, which flatters ISTA and FISTA.",
        HIGH,
        True,
        _nile,
        {"link": "identity", "penalty": FusedLasso(sparsity=0), "lam": 10.0},
        "a penalty that ties columns",
        ("penalties",),
    ),
    ArenaProblem(
        "wide-lasso",
        "Three columns for each row, lasso",
        "Five of 300 correlated columns matter, and there are only 100 rows. A method gains by "
        "working on the few columns in use rather than on them all.",
        HIGH,
        False,
        partial(simulate, 7, (100, 301), SPARSE, normal, 0.6),
        {"link": "identity", "penalty": "lasso", "lam": 0.15},
        "more columns than rows",
        ("regularization-path", "cross-validation"),
    ),
    ArenaProblem(
        "wide-scad",
        "Nearly duplicate columns, SCAD",
        "Neighbouring columns have a correlation of 0.95, and the penalty is not convex. Methods "
        "that all meet the optimality conditions end at different local optima.",
        HIGH,
        False,
        partial(simulate, 8, (100, 301), SPARSE, normal, 0.95),
        {"link": "identity", "penalty": "scad", "lam": 0.1},
        "local optima",
        ("penalties", "regularization-path"),
    ),
    ArenaProblem(
        "wide-mcp",
        "Wide counts, MCP",
        "A Poisson loss meets a penalty that is not convex, with more columns than rows. The "
        "default recipe comes down the path of lambda, while the others jump straight to its end.",
        HIGH,
        False,
        partial(simulate, 8, (150, 201), [1, *np.multiply(SPARSE[1:], 0.25)], counts, 0.5),
        {"link": "log", "family": "poisson", "penalty": "mcp", "lam": 0.2},
        "no convexity",
        ("regularization-path",),
    ),
    ArenaProblem(
        "wide-elastic-net",
        "Wide classification, elastic net",
        "Neighbouring columns have a correlation of 0.9, and without a penalty the classes would "
        "be separated. The ridge part shares each effect among several columns.",
        HIGH,
        False,
        partial(simulate, 9, (150, 401), SPARSE, bernoulli, 0.9),
        {"link": "logit", "penalty": ElasticNet(0.5), "lam": 0.05},
        "wide and correlated",
        ("separation",),
    ),
    ArenaProblem(
        "groups",
        "Groups of columns, probit group lasso",
        "The 200 columns enter or leave in groups of five, within which they are correlated. The "
        "penalty is not separable by coefficient, and the link is not canonical.",
        HIGH,
        False,
        partial(simulate, 10, (200, 201), SPARSE, lambda r, eta: normal(r, eta) > 0, 0.5),
        {"link": "probit", "penalty": GroupLasso(np.arange(200) // 5), "lam": 0.05},
        "grouped columns",
        ("penalties",),
    ),
    ArenaProblem(
        "tall-logistic",
        "Many rows, logistic",
        "With 50,000 rows a pass over the data is what costs, and the statistical error is far "
        "above any tolerance. The question is how near a method gets in its first few passes.",
        "streaming",
        False,
        partial(simulate, 11, (50_000, 16), [-1, *np.multiply(SPARSE[1:], 0.5)], bernoulli, 0.5),
        {"link": "logit", "epochs": 10},
        "the cost of a pass",
    ),
    ArenaProblem(
        "tall-lasso",
        "Many rows, Poisson lasso",
        "Five of 30 columns matter, among 30,000 rows. Online methods can reach much the same "
        "objective and yet differ in whether their zeros are exact.",
        "streaming",
        False,
        partial(simulate, 12, (30_000, 31), np.multiply(SPARSE, 0.2).tolist(), counts, 0.3),
        {"link": "log", "family": "poisson", "penalty": "lasso", "lam": 0.02, "epochs": 10},
        "exact zeros online",
    ),
)
BY_ID = {problem.id: problem for problem in PROBLEMS}
