"""The guides' examples that need an extra. A build cannot run them, since it may lack the extra."""

from pathlib import Path

from numpy.testing import assert_allclose

import glmref
from glmref.book.document import Document


def run(guide):
    variables = {}
    for block in Document.read(Path(__file__).parents[2] / "docs" / "guides" / guide).blocks:
        exec(block.code, variables)
    return variables


def test_the_formula_is_the_data_sets_own_model():
    ships = glmref.datasets.ships()
    plain = glmref.fit(ships.X, ships.y, "log", offset=ships.offset)
    assert_allclose(run("formulas.md")["fit"].beta, plain.beta, rtol=1e-6)


def test_the_search_ends_in_a_sparse_fit_with_names():
    best = run("scikit-learn.md")["search"].best_estimator_
    assert best.fit_.names[1] == "mean radius"
    assert 0 < (best.coef_ != 0).sum() < 30
