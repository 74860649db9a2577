"""Finds the TeX in a page and converts it to MathML."""

import re
from collections.abc import Iterator
from functools import cache

from math_core import LatexError, LatexToMathML

from glmref.book.document import MASK, Document, Fault

_CHARACTER = rf"(?:\\.|[^\\${MASK}\n]|\n(?![ \t]*\n))"
FORMULA = re.compile(
    rf"(?<!\\)(?:\$\$(?P<display>(?:\\.|[^\\${MASK}])++)\$\$"
    rf"|\$(?!\s)(?P<inline>{_CHARACTER}++)(?<!\s)\$(?!\d))",
    re.S,
)
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
# Chromium misplaces wide accents. Boxes, rules and primes are handed over to math.css.
_REPAIRS = {
    "<mi>κ</mi>": '<mi mathvariant="normal">κ</mi>',  # the font's italic kappa looks like an x
    'notation="box"': 'notation="" class="boxed"',
    "<mo>(?=[\u2032-\u2034])": '<mo class="prime">',
    '<mo stretchy="true">\u0302': '<mo stretchy="false">\u02c6',
    '<mo stretchy="true">~': '<mo stretchy="false">\u02dc',
    '<mo stretchy="true">\u0332': '<mo class="rule">',
}


@cache
def _convert(tex: str, display: bool) -> str:
    markup = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    for pattern, repair in _REPAIRS.items():
        markup = re.sub(pattern, repair, markup)
    return markup


def mathml(formula: re.Match[str]) -> str:
    """A match of `FORMULA` as MathML. Bad TeX raises `LatexError`."""
    tex = formula["display"] or formula["inline"]
    if formula.string[: formula.start()].rpartition("\n")[2].lstrip().startswith(">"):
        tex = re.sub(r"\n[ \t]*>", "\n", tex)
    return _convert(tex, formula["display"] is not None)


def bad_tex(document: Document) -> Iterator[Fault]:
    """The formulas that do not convert."""
    for formula in document.find(FORMULA):
        try:
            mathml(formula)
        except LatexError as error:
            tex = " ".join(formula[0].split())
            yield Fault(document.line(formula.start()), f"bad TeX: {error}\n    {tex}")


def misplaced_tex(document: Document) -> Iterator[Fault]:
    """The TeX that a reader of the site would see raw."""
    marked = FORMULA.sub(lambda found: re.sub(r".", "\1", found[0]), document.prose)
    rules = {
        r"(?<!\\)\$+": r"this $ pairs with none: no space may pad inline math; \$ is a dollar sign",
        r"\\[A-Za-z]{2,}": "TeX outside $...$",
        r'(?m)^#+ .*\x01|aria-label="[^"]*\x01': "keep math out of headings and alt text",
    }
    for pattern, message in rules.items():
        for line in {document.line(found.start()) for found in re.finditer(pattern, marked)}:
            yield Fault(line, message)
