import json

import pytest

from glmref.assignments.attempt import attempts
from glmref.assignments.catalogue import PARTS, WEEKS
from glmref.assignments.notebooks import notebook
from glmref.assignments.verdict import judge
from glmref.book.cli import main


@pytest.fixture(scope="session")
def code():
    """The code cells of each notebook, by week and by whether it has solutions."""
    return {
        (week, solutions): [
            "".join(cell["source"])
            for cell in json.loads(notebook(week, solutions=solutions))["cells"]
            if cell["cell_type"] == "code"
        ]
        for week in WEEKS
        for solutions in (False, True)
    }


@pytest.fixture(scope="session")
def solution(code):
    """A part's model solution, after some edits to its text."""

    def edited(name, *edits):
        week = next(week for week, parts in WEEKS.items() if PARTS[name] in parts)
        namespace = {}
        for cell in code[week, True]:
            if cell.startswith(f"def {name}("):
                for old, new in zip(edits[::2], edits[1::2], strict=True):
                    assert old in cell
                    cell = cell.replace(old, new)
            if cell.startswith(("def ", "import ")):
                exec(cell, namespace)
        return namespace[name]

    return edited


@pytest.fixture(scope="session")
def verdict():
    """The verdict on a function."""
    return lambda name, function, seed=0: judge(
        PARTS[name], attempts(PARTS[name], function, seed), seed
    )


@pytest.fixture
def command(capsys):
    """Run a command, and return its status and everything that it said."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return run
