"""An encyclopedia of algorithms for generalized linear models in which everything runs."""

from importlib import import_module
from typing import TYPE_CHECKING

from glmref.classical.quasi_likelihood import Quasi, Tweedie
from glmref.errors import AliasWarning, GLMError, InputError, NoFiniteEstimate, NotConverged
from glmref.foundations.families import Terms
from glmref.foundations.likelihood import Problem
from glmref.foundations.links import Link, Power
from glmref.interface.derivatives import (
    fisher_information,
    hessian_terms,
    observed_hessian,
    problem,
    score,
)
from glmref.interface.fitting import fit
from glmref.interface.result import Fit
from glmref.numerics.declaration import Method
from glmref.numerics.driver import Iterate, Trace

if TYPE_CHECKING:
    from glmref import datasets
    from glmref.arena.comparing import compare
    from glmref.arena.comparison import Comparison
    from glmref.classical.negative_binomial import NegativeBinomial
    from glmref.inference.diagnostics import Influence
    from glmref.interface.anova import Anova
    from glmref.interface.estimators import GLMClassifier, GLMRegressor
    from glmref.interface.formulas.fitting import fit_formula
    from glmref.interface.penalized.corrected_result import DebiasedFit
    from glmref.interface.penalized.path_result import Path
    from glmref.interface.penalized.paths import path
    from glmref.interface.penalized.result import PenalizedFit
    from glmref.interface.penalized.validating import cross_validate
    from glmref.interface.penalized.validation_result import CrossValidation
    from glmref.interface.streams.fitting import fit_stream
    from glmref.interface.streams.result import StreamFit
    from glmref.interface.summary import Summary
    from glmref.penalized.adaptive_lasso import AdaptiveLasso
    from glmref.penalized.elastic_net import ElasticNet
    from glmref.penalized.fused_lasso import FusedLasso
    from glmref.penalized.group_lasso import GroupLasso
    from glmref.penalized.lasso import Lasso
    from glmref.penalized.mcp import MCP
    from glmref.penalized.ridge import Ridge
    from glmref.penalized.scad import SCAD

__all__ = [
    "MCP",
    "SCAD",
    "AdaptiveLasso",
    "AliasWarning",
    "Anova",
    "Comparison",
    "CrossValidation",
    "DebiasedFit",
    "ElasticNet",
    "Fit",
    "FusedLasso",
    "GLMClassifier",
    "GLMError",
    "GLMRegressor",
    "GroupLasso",
    "Influence",
    "InputError",
    "Iterate",
    "Lasso",
    "Link",
    "Method",
    "NegativeBinomial",
    "NoFiniteEstimate",
    "NotConverged",
    "Path",
    "PenalizedFit",
    "Power",
    "Problem",
    "Quasi",
    "Ridge",
    "StreamFit",
    "Summary",
    "Terms",
    "Trace",
    "Tweedie",
    "compare",
    "cross_validate",
    "datasets",
    "fisher_information",
    "fit",
    "fit_formula",
    "fit_stream",
    "hessian_terms",
    "observed_hessian",
    "path",
    "problem",
    "score",
]

# Names that a plain fit does not need are loaded when they are first used.
_LATER = {
    "Anova": "glmref.interface.anova",
    "Comparison": "glmref.arena.comparison",
    "compare": "glmref.arena.comparing",
    "Influence": "glmref.inference.diagnostics",
    "NegativeBinomial": "glmref.classical.negative_binomial",
    "Summary": "glmref.interface.summary",
    "StreamFit": "glmref.interface.streams.result",
    "fit_stream": "glmref.interface.streams.fitting",
    "fit_formula": "glmref.interface.formulas.fitting",
    "Path": "glmref.interface.penalized.path_result",
    "path": "glmref.interface.penalized.paths",
    "CrossValidation": "glmref.interface.penalized.validation_result",
    "cross_validate": "glmref.interface.penalized.validating",
    "DebiasedFit": "glmref.interface.penalized.corrected_result",
    "PenalizedFit": "glmref.interface.penalized.result",
    "AdaptiveLasso": "glmref.penalized.adaptive_lasso",
    "ElasticNet": "glmref.penalized.elastic_net",
    "FusedLasso": "glmref.penalized.fused_lasso",
    "GroupLasso": "glmref.penalized.group_lasso",
    "Lasso": "glmref.penalized.lasso",
    "MCP": "glmref.penalized.mcp",
    "Ridge": "glmref.penalized.ridge",
    "SCAD": "glmref.penalized.scad",
}


def __getattr__(name: str) -> object:
    if name == "datasets":
        return import_module("glmref.datasets")
    if name in ("GLMClassifier", "GLMRegressor"):
        try:
            return getattr(import_module("glmref.interface.estimators"), name)
        except ImportError as error:
            return import_module("glmref.interface.extras").stand_in(name, "sklearn", error)
    if name in _LATER:
        return getattr(import_module(_LATER[name]), name)
    raise AttributeError(f"module 'glmref' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__]
