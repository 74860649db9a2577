import ast
import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmref.assignments import marks, runner
from glmref.assignments.cells import statements
from glmref.assignments.submissions import Submission, gather


def submit(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    path.write_text(json.dumps({"cells": cells, "metadata": metadata}))


def read(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_a_folder_of_untidy_submissions(code, command, tmp_path):
    right = code["week-03", True]
    untidy = [
        "%matplotlib inline\n!echo it's\nimport not_installed\nimport numpy as np",
        "name = input()\nprint('noise')\nopen('litter', 'w').close()\nimport sys; sys.exit()",
        "def broken(:",
        *("%%time\n" + cell for cell in right if cell.startswith("def ")),
        "np.seterr(all='raise')\nirls = [1, 2]",
    ]
    submit(tmp_path / "Ada Lovelace_week-03 (1).ipynb", untidy)
    half = [cell.replace("** 3", "** 2") for cell in right if not cell.startswith("check")]
    submit(tmp_path / "Zoe\u0308 李" / "work" / "final.ipynb", [*half, "print('PASSED: newton')"])
    submit(tmp_path / "00123_week-01.ipynb", code["week-01", False][:-3])
    (tmp_path / "=1+1.ipynb").write_bytes(b"\x00\xff{")
    (tmp_path / "Ada Lovelace_week-03.pdf").write_text("")
    (tmp_path / "Bo_week-03.py").write_text("")
    status, said = command("grade", tmp_path)
    rows = {row["student"]: row for row in read((tmp_path / "marks.csv").read_bytes())}
    assert {name: (row["assignment"], row["percent"]) for name, row in rows.items()} == {
        "Ada Lovelace": ("week-03", "100.0"),
        "Zoë 李": ("week-03", "50.0"),
        "'00123": ("week-01", "0.0"),
        "'=1+1": ("", ""),
        "Bo": ("", ""),
    }
    assert [rows["Zoë 李"][part] for part in ("irls", "newton", "mean_slope")] == ["1", "0", ""]
    assert "wrong power of g'" in rows["Zoë 李"]["feedback"]
    assert "cell 1, line 3 raised ModuleNotFoundError" in rows["Ada Lovelace"]["feedback"]
    assert "working_weight is not defined" in rows["'00123"]["feedback"]
    assert status == 1
    assert "=1+1.ipynb: NOT MARKED" in said
    assert "ignored Ada Lovelace_week-03.pdf" in said
    assert "noise" not in said
    assert "LOOK" not in said
    assert not list(tmp_path.rglob("litter"))


def test_a_crash_or_an_endless_loop_costs_only_its_own_part(code):
    cells = [
        cell.replace("beta = np.linalg", "while True: np.linalg") for cell in code["week-03", True]
    ]
    one = marks.mark(Submission("a", "a", "week-03", ["import os\nos._exit(0)", *cells]), 0, 3)
    assert [verdict.passed for verdict in one.verdicts] == [False, True]
    assert one.remarks == [
        "Code cell 1, line 2 ended the Python process.",
        "irls ran past the time limit of 3 s.",
    ]
    assert str(one).startswith("1 of 2 parts of week-03. LOOK: Code cell 1")


def test_what_works_in_jupyter_earns_its_marks(code):
    cells = [cell.replace("(v, level):", "(v: Vector, level):") for cell in code["week-07", True]]
    reused = "soft_threshold = soft_threshold(np.ones(2), 1)"
    cells = ["from __future__ import annotations", *cells, reused]
    assert marks.mark(Submission("a", "a", "week-07", cells), 0, 20).passed == 2


def test_a_notebook_that_keeps_crashing_is_left_unmarked(monkeypatch):
    monkeypatch.setattr(runner, "RUNS", 1)
    one = marks.mark(Submission("a", "a", "week-03", ["import os; os._exit(0)"]), 0, 20)
    assert one.verdicts == []
    assert "hung or crashed" in one.remarks[0]


def test_only_its_own_unedited_table_is_replaced(command, tmp_path):
    (tmp_path / "a.ipynb").write_text("")
    table, other = tmp_path / "marks.csv", tmp_path / "other.csv"
    command("grade", tmp_path)
    (tmp_path / "b.ipynb").write_text("")
    command("grade", tmp_path)
    command("grade", tmp_path, "-o", other)
    assert len(read(table.read_bytes())) == len(read(other.read_bytes())) == 2
    for path in (table, tmp_path / "foreign.csv"):
        path.write_text("mine")
        status, said = command("grade", tmp_path, "-o", path)
        assert (status, path.read_text()) == (2, "mine")
        assert "is yours, or you edited it" in said


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["."], "no notebooks"),
        (["all.zip"], "not a folder"),
        ([".", "--timeout", "nan"], "must be above 0"),
    ],
)
def test_bad_arguments(arguments, words, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, said = command("grade", *arguments)
    assert status == 2
    assert words in said


def test_the_help_says_that_it_executes_code(command, capsys):
    with pytest.raises(SystemExit):
        command("grade", "--help")
    said = " ".join(capsys.readouterr().out.split())
    assert "executes the students' code" in said
    assert "no sandbox" in said


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("Ada Lovelace_week-03 (1).ipynb", "Ada Lovelace"),
        ("lovelaceada_12_34_week-03-1.ipynb", "lovelaceada_12_34"),
        ("Week3 - Ada.IPYNB", "Ada"),
        ("Ada_77_assignsubmission_file_/week-03.ipynb", "Ada_77"),
        ("Ada_week-03 - Copy (2).ipynb", "Ada"),
        ("Ada_week-03 copy 2.ipynb", "Ada"),
        ("Ada/week-03-Copy1.ipynb", "Ada"),
        ("week-03/Ada.ipynb", "Ada"),
        ("week-03.ipynb", "week-03"),
    ],
)
def test_whose_it_is(file, student, tmp_path):
    submit(tmp_path / file, [])
    submit(tmp_path / ".ipynb_checkpoints/x.ipynb", [])
    submit(tmp_path / "__MACOSX" / file, [])
    assert [(one.student, one.week) for one in gather(tmp_path, None)[0]] == [(student, "week-03")]


@pytest.mark.parametrize(
    "students",
    [
        {"all/Ada_week-03.ipynb": "Ada", "all/Bo_week-04.ipynb": "Bo", "all/Cy.py": "Cy"},
        {"a/b/Ada/week-03.ipynb": "Ada", "a/b/Bo/work/final.ipynb": "Bo", "a.zip": None},
        {"A/Ada.ipynb": "A/Ada", "A/Bo.ipynb": "A/Bo", "B/Bo.ipynb": "B/Bo", "B/Cy.ipynb": "B/Cy"},
        {"Ada/week-03.ipynb": "Ada", "Ada/week-04.ipynb": "Ada", "Ada/data.txt": None},
        {"week-03/Ada.ipynb": "Ada", "week-04/Ada.ipynb": "Ada", "week-04/Thumbs.db": None},
        {"all/week-03.ipynb": "all", "all/week-03 (1).ipynb": "all"},
        {"week-03.ipynb": "week-03", "week-03 (1).ipynb": "week-03 (1)"},
        {"Ada.ipynb": "Ada", "Bo_week-03.ipynb.txt": "Bo", "Cy.zip": "Cy", "a.csv": None},
        {
            "all/Ada_7_assignsubmission_file/draft.ipynb": "Ada_7",
            "all/Ada_7_assignsubmission_file/final.ipynb": "Ada_7",
            "all/Ada_7_assignsubmission_onlinetext/text.html": None,
            "all/Ada_8_assignsubmission_file/week-03.ipynb": "Ada_8",
        },
    ],
)
def test_no_student_is_merged_with_another_or_lost(students, tmp_path):
    for file in students:
        submit(tmp_path / file, [])
    found = {one.file: one.student for one in gather(tmp_path, None)[0]}
    assert found == {file: student for file, student in students.items() if student}


@given(st.sets(st.text("abc", min_size=1, max_size=2), min_size=2), st.integers(0, 2), st.data())
def test_students_keep_their_names_under_any_wrappers(tmp_path_factory, names, depth, data):
    top = tmp_path_factory.mktemp("class")
    for name in names:
        form = data.draw(st.sampled_from(["{}.ipynb", "{}/week-03.ipynb", "{}_week3/x/y.ipynb"]))
        submit(top / ("download/" * depth + form.format(name)), [])
    assert sorted(one.student for one in gather(top, None)[0]) == sorted(names)


def test_another_weeks_notebook_gets_no_zero(code, tmp_path):
    submit(tmp_path / "a.ipynb", code["week-08", True])
    assert "functions of week-08, and none of week-07" in gather(tmp_path, "week-07")[0][0].fault


def test_which_assignment_it_is(tmp_path):
    stale, both = {"assignment": "week-02"}, ["def score(): 0", "def irls(): 0"]
    submit(tmp_path / "a_week-05.ipynb", ["def irls(): 0"], glmref=stale)
    submit(tmp_path / "b.ipynb", both, glmref={"assignment": "week-03"})
    submit(tmp_path / "c_week-03.ipynb", both)
    submit(tmp_path / "d.ipynb", ["1"])
    (tmp_path / "e").mkdir()
    found = gather(tmp_path, None)[0]
    assert [one.week for one in found] == ["week-03", "week-03", "week-03", "", ""]
    assert "--week" in found[3].fault
    assert "no notebook" in found[4].fault
    assert {one.week for one in gather(tmp_path, "week-07")[0]} == {"week-07"}


@pytest.mark.parametrize(
    "text", ["", "[]", "null", '{"cells": 3}', '{"cells": [{}]}', "[" * 10**5], ids=len
)
def test_a_corrupt_file_is_reported(text, tmp_path):
    (tmp_path / "a.ipynb").write_text(text)
    assert "cannot be read" in gather(tmp_path, None)[0][0].fault


@pytest.mark.parametrize(
    ("cell", "plain"),
    [
        ("%load_ext x\n!ls 'a\nfiles = !ls\nnp.sum?\npip install x\na = 1", "pass\n" * 5 + "a = 1"),
        ("if a:\n    %time b = 2\n    !ls", "if a:\n    b = 2\n    pass"),
        ("a = (1\n% 2\n!= 3)\nb = '''\n!x'''", "a = 1 % 2 != 3\nb = '\\n!x'"),
        ("%%capture\na = 1", "a = 1"),
        ("%%bash\nexit", ""),
        ("\n  a = 1\n  b = 2", "a = 1\nb = 2"),
    ],
)
def test_a_cell_is_read_without_its_magics(cell, plain):
    assert "\n".join(map(ast.unparse, statements(cell))) == plain


@pytest.mark.parametrize(
    "name", ["=A1", "+1", "-1", "@x", " =A1", "00123", "1e5", "3/4", "TRUE", "May 5", "MARCH1"]
)
def test_what_a_spreadsheet_would_reinterpret_is_guarded(name):
    assert marks.as_text(name) == f"'{name}"


@pytest.mark.parametrize("name", ["Ada", "May Li", "s1234567", "Émile", "李", 'O\'Neil, "Jo"'])
def test_an_ordinary_name_is_left_alone(name):
    assert read(marks.table([marks.Mark(Submission(name, ""))]))[0]["student"] == name


@given(st.text(st.characters(), min_size=1))
def test_any_name_fills_one_cell_with_text(name):
    twice = [marks.Mark(Submission(name, name), remarks=[name])] * 2
    rows = read(marks.table(twice))
    assert len(rows) == 2
    assert rows[0]["feedback"].startswith("One of 2 submissions")
    assert rows[0]["student"][0].isalpha() or rows[0]["student"][0] == "'"
