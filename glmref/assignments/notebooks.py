"""Makes the student's and the instructor's notebook from an assignment's one source."""

import re
from pathlib import Path
from typing import Any

import jupytext

SOURCES = Path(__file__).with_name("sources")
FORMAT = {"extension": ".md", "split_at_heading": True}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION$", re.M | re.S)
STUB = r"\1raise NotImplementedError  # Replace this line with your code."


def notebook(week: str, *, solutions: bool) -> str:
    """The text of an assignment's `.ipynb` file."""
    result = _read(week)
    uses_model = any("Model(" in cell.source for cell in result.cells)
    result.cells[1:1] = _read("preamble").cells + (_read("model").cells if uses_model else [])
    result.metadata = {"kernelspec": KERNEL, "glmref": {"assignment": week}}
    for number, cell in enumerate(result.cells):
        cell.source = SOLUTION.sub(r"\2" if solutions else STUB, cell.source)
        if "SOLUTION" in cell.source:
            raise ValueError(f"{week}.md has a solution whose BEGIN and END do not pair up.")
        slide = "slide" if cell.cell_type == "markdown" else "fragment"
        if cell.source.startswith("def "):
            slide = "subslide"
        cell.id, cell.metadata = f"cell-{number}", {"slideshow": {"slide_type": slide}}
    text: str = jupytext.writes(result, fmt="ipynb")
    return text


def _read(name: str) -> Any:
    return jupytext.reads((SOURCES / f"{name}.md").read_text(encoding="utf-8"), fmt=dict(FORMAT))
