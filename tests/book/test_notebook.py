import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from glmref.book import links
from glmref.book.document import Document
from glmref.book.notebook import to_notebook


@pytest.fixture
def notebook(command, tmp_path):
    assert command("notebooks", tmp_path / "out")[0] == 0
    return nbformat.read(tmp_path / "out/newton.ipynb", as_version=4)


def test_every_output_shows_and_an_expected_error_does_not_stop_the_run(notebook, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    NotebookClient(notebook, force_raise_errors=True).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [(output.get("text") or output.data["text/plain"]).strip() for output in outputs]
    assert shown.pop(3).startswith("<Figure")
    assert shown == [
        "3",
        "first\n\nsecond",
        str(1 / 3),
        "ZeroDivisionError: division by zero",
        "42",
    ]


def test_the_prose_is_markdown_that_jupyter_renders(notebook):
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert "\n> **Dividing by zero**" in prose
    assert '\n> glmref.fit(X, y, link, method="newton")' in prose
    assert "\nSo do not." in prose
    assert "<figure" not in prose
    assert ">>> 2 * step\n4\n```\n\n</details>" in prose


def test_links_lead_to_other_notebooks_or_are_dropped():
    text = "[`a`](ols.md#summary) [b](../../docs/notation.md) [c](../../glmref/foundations/a_b.py)"
    relinked = links.for_notebook(Document(text), "cards/classical/newton.md")
    assert relinked.text == "[`a`](ols.ipynb) b [c](a-b.ipynb)"


def test_exporting_again_keeps_a_students_work(command, edit, tmp_path):
    path = tmp_path / "out/newton.ipynb"
    command("notebooks", path.parent)
    edit("So do not.", "Never do.")
    command("notebooks", path.parent)
    assert "Never do." in path.read_text(encoding="utf-8")
    path.write_text("my work")
    assert f"kept {path}" in command("notebooks", path.parent)[1]
    assert path.read_text() == "my work"


def slides(notebook):
    """The kind and the text of each slide that is shown."""
    shown = []
    for cell in notebook.cells:
        kind = cell.metadata.slideshow.slide_type
        if kind == "-":
            shown[-1][1] += f"\n\n{cell.source}"
        elif kind != "skip":
            shown.append([kind, cell.source])
    return shown


def test_each_section_starts_a_slide(notebook, book):
    headings = [line for line in book.cards["newton"].read_text().split("\n") if line[:3] == "## "]
    starts = [text.split("\n")[0] for kind, text in slides(notebook) if kind == "slide"]
    assert starts == ["# Newton's method", *headings]


def test_a_figure_keeps_its_caption_and_its_code_can_be_hidden(notebook):
    (figure,) = [cell for cell in notebook.cells if cell.metadata.get("tags") == ["hide-input"]]
    (slide,) = [text for _, text in slides(notebook) if figure.source in text]
    assert slide.startswith("## Figure")
    assert slide.endswith("and its *parabola*.")


@pytest.mark.parametrize(("lines", "is_shown"), [(5, True), (60, False)])
def test_a_long_listing_is_left_off_the_slides(lines, is_shown):
    listing = "````python\n" + "# a comment\n\n" * lines + "````"
    notebook = nbformat.reads(to_notebook(f"## Code\n\nRead it.\n\n{listing}\n\nDone.\n"), 4)
    assert any(listing in cell.source for cell in notebook.cells)
    assert any(listing in text for _, text in slides(notebook)) == is_shown
    assert slides(notebook)[-1][1].endswith("Done.")


UNBROKEN = [
    "A sentence. " * 30 + "The end.",
    "### Heading\n\nIts text.",
    "It follows that\n\n$$\na\n\n= b\n$$",
    "Two things:\n\n- one\n\n    and more\n- two",
    'Why?\n\n<details markdown="1">\n<summary>Solution</summary>\n\nSo.\n\n</details>',
    "```r\nx\n\n## not a heading\n```",
]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(UNBROKEN), min_size=15, max_size=25))
def test_a_long_section_is_cut_only_between_wholes_and_loses_nothing(wholes):
    text = "\n\n".join(["## Section", *wholes])
    shown = slides(nbformat.reads(to_notebook(text), 4))
    assert "\n\n".join(slide for _, slide in shown) == text
    assert {kind for kind, _ in shown[1:]} == {"subslide"}
    for whole in UNBROKEN:
        assert sum(slide.count(whole) for _, slide in shown) == wholes.count(whole)
