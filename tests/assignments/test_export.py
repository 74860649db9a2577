import json
import re
from pathlib import Path

import nbformat
import pytest

from glmref.assignments import notebooks
from glmref.assignments.catalogue import WEEKS
from glmref.book.document import Document
from glmref.book.formulas import bad_tex, misplaced_tex


def run_all(cells, capsys):
    namespace = {}
    for cell in cells:
        exec(cell, namespace)
    return capsys.readouterr().out


@pytest.mark.parametrize("week", WEEKS)
def test_every_solution_passes_and_agrees_with_the_paper_example(week, code, capsys):
    said = run_all(code[week, True], capsys)
    assert re.findall(r"^PASSED: (\w+)", said, re.M) == [part.name for part in WEEKS[week]]
    assert said.count("They agree.") == len(WEEKS[week])


@pytest.mark.parametrize("week", WEEKS)
def test_every_blank_fails_and_run_all_reaches_the_end(week, code, capsys):
    said = run_all(code[week, False], capsys)
    failed = re.findall(r"^FAILED: (\w+) is not written yet\.$", said, re.M)
    assert failed == [part.name for part in WEEKS[week]]


@pytest.mark.parametrize("week", WEEKS)
def test_a_student_gets_only_each_signature_and_docstring(week, code):
    for cell in code[week, False]:
        if "def " in cell:
            assert re.fullmatch(r'def .*:\n +""".*"""\s+raise NotImplementedError  #.*', cell)


@pytest.mark.parametrize("week", WEEKS)
def test_the_tex_is_sound(week):
    document = Document.read(notebooks.SOURCES / f"{week}.md")
    assert [*bad_tex(document), *misplaced_tex(document)] == []


def test_an_unclosed_solution_is_refused_and_not_leaked(monkeypatch, tmp_path):
    (tmp_path / "preamble.md").write_text("## How\n")
    (tmp_path / "w.md").write_text("# W\n\n```python\ndef f():\n    # BEGIN SOLUTION\n    1\n```\n")
    monkeypatch.setattr(notebooks, "SOURCES", tmp_path)
    with pytest.raises(ValueError, match="do not pair up"):
        notebooks.notebook("w", solutions=False)


def test_exports_share_a_folder_and_never_cost_any_work(command, tmp_path):
    def contents():
        return {path.name: path.read_text() for path in tmp_path.glob("*.ipynb")}

    assert command("assignments", tmp_path)[0] == 0
    assert sorted(contents()) == [f"week-{week:02}.ipynb" for week in range(1, 13)]
    for text in contents().values():
        nbformat.validate(json.loads(text))
        cells = json.loads(text)["cells"]
        assert all(cell["metadata"]["slideshow"]["slide_type"] for cell in cells)
        assert not any(cell.get("outputs") for cell in cells)
    Path(tmp_path, "week-03.ipynb").write_text("my work")
    before = contents()
    assert "Do not hand it out" in command("assignments", tmp_path, "--solutions")[1]
    assert re.search(r"kept \S+week-03.ipynb", command("assignments", tmp_path)[1])
    assert before.items() <= contents().items()
    assert "np.linalg.solve" in contents()["week-03-solutions.ipynb"]
