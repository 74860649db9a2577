"""The arena's problems, and the files that hold their results."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import glmref
from glmref import compare
from glmref.arena import command, setting, stored
from glmref.arena.problems import PROBLEMS
from glmref.foundations.families import FAMILIES
from glmref.interface import catalogue
from glmref.interface.request import read_request
from glmref.numerics.declaration import BUILT_IN

RESULTS = Path(__file__).parents[2] / "docs" / "arena" / "results"


@pytest.fixture(scope="module")
def records():
    return stored.load(RESULTS)


def test_the_problems_cover_the_book(records):
    requests = []
    for problem in PROBLEMS:
        given = problem.arguments()
        model = {key: given[key] for key in ("X", "y", "link", "family", "penalty") if key in given}
        requests.append(read_request(**model))
        assert len(re.findall(r"\.(?: |$)", problem.description)) == 2
    assert {r.family.name for r in requests} >= set(FAMILIES)
    assert {r.penalty.kind.name for r in requests if r.penalty} == set(BUILT_IN)
    assert len({(problem.regime, problem.real) for problem in PROBLEMS}) >= 5
    fitted = {e.method for r in records.values() for e in r.comparison if e.support > 0}
    assert fitted == {"default", *catalogue.methods()}


def test_the_files_belong_to_these_problems(records):
    assert {path.stem for path in RESULTS.iterdir()} == set(records)
    for record in records.values():
        entry = record.comparison["default"]
        if entry.status != "no estimate":
            given = record.problem.arguments()
            for option in ("epochs", "clusters", "correlation"):
                given.pop(option, None)
            assert glmref.fit(**given).objective == pytest.approx(entry.objective, rel=1e-8)


def test_a_record_survives_its_file(logistic, tmp_path):
    def wild(problem, beta):
        yield beta * np.inf

    result = compare(
        **logistic, methods=["ista", "firth", "ols", wild], standardize=False, tol=1e-13
    )
    stored.write(stored.Record(PROBLEMS[0], result, setting.current(3.0)), tmp_path)
    record = stored.read(PROBLEMS[0], tmp_path)
    again = record.comparison
    for name, column in result.columns.items():
        if column.dtype.kind == "f":
            assert again.columns[name] == pytest.approx(column, rel=5e-3, nan_ok=True)
        else:
            assert again.columns[name].tolist() == column.tolist()
    kept = again["ista"].curve
    assert kept.gap == pytest.approx(result["ista"].curve.gap[kept.iterations], rel=5e-3)
    assert again.agreement().distance == pytest.approx(result.agreement().distance, rel=5e-3)
    assert f"numpy {np.__version__}" in str(record.setting)


@given(st.integers(1, 200_000))
def test_thinning_keeps_both_ends(count):
    kept = stored.thinned(count)
    assert (kept[0], kept[-1]) == (0, count - 1)
    assert len(kept) <= stored.POINTS
    assert (np.diff(kept) > 0).all()


def test_the_command(tmp_path, monkeypatch, capsys):
    for name in (*command.ONE_THREAD, "NUMBA_DISABLE_JIT"):
        monkeypatch.setenv(name, "1")
    monkeypatch.chdir(tmp_path)
    for arguments, message in [(["beatles"], "Did you mean 'beetles'"), ([], "no docs/arena")]:
        with pytest.raises(SystemExit):
            command.main(arguments)
        assert message in capsys.readouterr().err
    command.main(["separated", "--to", "results"])
    assert stored.read(command.BY_ID["separated"], Path("results")).comparison["firth"].converged
