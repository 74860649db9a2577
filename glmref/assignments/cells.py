"""Reads a notebook's cell as plain Python, without what only Jupyter understands."""

import ast
import re

WRAPPER = re.compile(r"\A\s*%%(?:time|timeit|capture|prun)\b.*")  # the rest of the cell is Python
TIMED = re.compile(r"^(\s*)%time\s+(?=\S)")
SPECIAL = re.compile(r"^(\s*)(?:(?:[\w, ]+=\s*)?[%!?].*|[\w.]+\?\??\s*|(?:pip|conda|cd|ls) .*)$")


def statements(cell: str) -> list[ast.stmt]:
    """The cell's statements. Magics, shell lines and requests for help do nothing.

    Only a line at which Python stops is rewritten, since a valid line too may start with % or !=.
    """
    cell = WRAPPER.sub("", cell)
    if cell.lstrip().startswith("%%"):
        return []
    lines = cell.split("\n")
    margin = re.match(r"[ \t]*", next(filter(str.strip, lines), ""))
    lines = [line.removeprefix(margin[0] if margin else "") for line in lines]  # as IPython does
    while True:
        try:
            return ast.parse("\n".join(lines)).body
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            plain = SPECIAL.sub(r"\1pass", TIMED.sub(r"\1", lines[at]))
            if plain == lines[at]:
                raise
            lines[at] = plain
