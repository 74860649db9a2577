"""What the check says to the code that students really write."""

import re
import sys
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import fsolve
from scipy.stats import norm

from glmref.assignments.catalogue import PARTS
from glmref.assignments.model import Model
from glmref.assignments.student import check, example, inputs
from glmref.errors import InputError


@settings(max_examples=4)
@given(seed=st.integers(0, 10**9))
@pytest.mark.parametrize("name", PARTS)
def test_a_right_solution_passes_on_any_draw(name, seed, solution, verdict):
    found = verdict(name, solution(name), seed)
    assert found.passed
    assert not found.notes


@pytest.mark.parametrize(
    "edits",
    [
        ("range(steps)", "iter(int, 1)"),  # never ends
        ("yield beta", "yield list(beta)"),
        (
            "    for _",
            "    out = []\n    for _",
            "    yield beta",
            "    out += [beta]\n    return out",
        ),
        (
            "np.linalg.solve(X.T @ (W[:, None] * X), X.T @ (W * z))",
            "np.linalg.lstsq(np.diag(W**0.5) @ X, W**0.5 * z, rcond=None)[0]",
        ),
        ("model.m(eta)", "np.array([model.m(one) for one in eta])"),
        ("def irls(X, y, w,", "def irls(X, y, weights,", "w / (", "weights / ("),
    ],
)
def test_other_ways_to_be_right_pass(edits, solution, verdict):
    assert verdict("irls", solution("irls", *edits)).passed


def test_another_solver_passes(verdict):
    def renewable(batches, beta, model):
        J = 0 * np.eye(3)
        for X, y in batches:

            def equation(b, old=beta, J=J, X=X, y=y):
                return J @ (old - b) + X.T @ (y - model.m(X @ b))

            beta = fsolve(equation, beta, xtol=1e-10)
            J = J + X.T @ np.diag(model.V(model.m(X @ beta))) @ X
            yield beta

    assert verdict("renewable", renewable).passed


def test_work_in_place_passes_with_a_note(solution, verdict):
    found = verdict("coordinate_descent", solution("coordinate_descent", ".copy()", ""))
    assert found.passed
    assert "changes its argument beta" in str(found)


def test_a_list_of_one_array_is_explained(solution, verdict):
    sweeps = solution("coordinate_descent", "yield beta.copy()", "yield beta")
    found = verdict("coordinate_descent", lambda *arguments: list(sweeps(*arguments)))
    assert not found.passed
    assert "Append a copy" in str(found)


@pytest.mark.parametrize(
    ("name", "edits", "words"),
    [
        ("score", ("return ", ""), "returned None. Is a return missing?"),
        ("score", ("return ", "yield "), "Use return"),
        ("score", ("(y - mu))", "(y - mu))[:, None]"), "shape (3, 1), but shape (3,) is expected"),
        ("score", ("return ", "return 'U', "), "gave a tuple that is not an array"),
        ("score", ("return ", "return 1j * "), "not an array of real numbers"),
        ("score", ("X @ beta", "X @ b"), "NameError: name 'b' is not defined\n  in score, line 3"),
        ("score", ("phi, model)", "model)"), "TypeError"),
        ("irls", ("yield beta", "pass"), "Is a yield missing?"),
        ("irls", ("    yield beta", "return beta"), "returned a single answer"),
        ("irls", ("range(steps)", "range(1, steps)"), "stopped after 3 of 4 iterates"),
        ("irls", ("yield beta", "yield beta; 1 / 0"), "up to iterate 1, and then raised ZeroDiv"),
        ("irls", ("yield beta", "yield beta + (_ == 2) * np.eye(3)[1]"), "iterate 3, entry [1]"),
        ("soft_threshold", ("np.sign(v)", "v / np.abs(v)"), "Look for 0/0"),
        ("renewable", ("model.V(model.m(X @ beta))", "model.m(X @ beta)"), "iterate 2"),
        ("kkt_violations", ("> lam", "> lam + 1e-4"), "expected True, got False"),
        ("kkt_violations", ("~working", "False"), "expected True, got False"),
        ("strong_rule", ("np.abs(pull) >= 2 * lam - previous", "[0, 3]"), "True or False"),
        (
            "block_threshold",
            ("length > cut", "True", "(1 - cut / length)", "max(length - cut, 0) / length"),
            "got nan.\nHint: Look for 0/0",
        ),
    ],
)
def test_a_fault_is_put_in_plain_words(name, edits, words, solution, verdict):
    found = verdict(name, solution(name, *edits))
    assert not found.passed
    assert words in str(found)


def test_an_exit_does_not_end_the_check(verdict):
    assert "raised SystemExit" in verdict("score", lambda *_: sys.exit(1)).finding


def test_an_endless_wrong_generator_is_stopped(verdict):
    assert "iterate 1" in verdict("irls", lambda *_: (np.full(3, t) for t in count())).finding


def test_a_blank_helper_is_named(solution, verdict):
    ista = solution("ista")
    exec("def block_threshold(*_): raise NotImplementedError", ista.__globals__)
    assert verdict("ista", ista).finding == "calls block_threshold, which is not written yet."


def test_the_printed_seed_reproduces_the_printed_numbers(solution, capsys):
    wrong = solution("score", "phi * ", "")
    check("score", wrong)
    said = capsys.readouterr().out
    arguments = inputs("score", seed=int(re.search(r"seed=(\d+)", said)[1]))
    j, expected, got = re.search(r"entry \[(\d)\]: expected (\S+), got (\S+)\.\n", said).groups()
    assert float(got) == pytest.approx(wrong(**arguments)[int(j)])
    assert float(expected) == pytest.approx(solution("score")(**arguments)[int(j)])


def test_the_inputs_are_fresh_even_in_a_seeded_notebook():
    seen = set()
    for _ in range(2):
        np.random.seed(0)  # noqa: NPY002
        check("soft_threshold", lambda v, level: seen.add(level))
    assert len(seen) == 12


def test_an_example_shows_both_answers(capsys):
    example("soft_threshold", lambda v, level: v - level, level=1, v=[3, 0], paper=[2, 0])
    assert capsys.readouterr().out == "On paper: [2.0, 0.0]\nYours:    [2.0, -1.0]\nThey differ.\n"


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'irls'"):
        check("irsl", print)
    with pytest.raises(InputError, match="Did you mean 'probit'"):
        Model("binomial", "probitt")


@given(mu=st.floats(0.01, 0.99))
def test_a_model_has_the_textbook_derivatives(mu):
    model, eta = Model("binomial", "probit"), norm.ppf(mu)
    found = [model.g(mu), model.m(eta), model.dg(mu), model.d2g(mu), model.V(mu), model.dV(mu)]
    density = norm.pdf(eta)
    assert found == pytest.approx([eta, mu, 1 / density, eta / density**2, mu - mu**2, 1 - 2 * mu])
