"""Runs a page's `pycon` blocks and figures, in order, in one fresh namespace."""

import doctest
import re
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any

import numpy as np

from glmref.book.document import FENCE, Block, Document, Fault, masked

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLANK_LINE_IN_OUTPUT = re.compile(r"(?<=\n)[ \t]*(?=\n\s*+(?!>>>)\S)")
DIRECTIVE = re.compile(r" *# *doctest:.*")
PROMPT = r"(?m)^[ \t>]*>>> "


@dataclass
class Run:
    """What running a page gave: how many examples ran, each figure's HTML, and the faults."""

    examples: int = 0
    figures: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def parse(block: Block) -> list[doctest.Example]:
    """The examples in a `pycon` block. Unlike a docstring's, their output may hold blank lines."""
    code = BLANK_LINE_IN_OUTPUT.sub("<BLANKLINE>", block.code.strip("\n"))
    skipped = len(block.code) - len(block.code.lstrip("\n"))
    return doctest.DocTestParser().get_examples("\n" * skipped + code + "\n", "this block")


def as_shown(document: Document) -> Document:
    """The page without doctest's own markup."""

    def cleaned(block: Block) -> str:
        return DIRECTIVE.sub("", document.text[block.start : block.end]).replace("<BLANKLINE>", "")

    sessions = [block for block in document.blocks if block.language == "pycon"]
    return document.edit((block.start, block.end, cleaned(block)) for block in sessions)


def run(document: Document) -> Run:
    """Run everything on a page, leaving warning filters and print options as they were."""
    result = Run(faults=list(_never_run(document)))
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with warnings.catch_warnings(action="default"), np.printoptions(), ExitStack() as stack:
        if any(block.is_figure for block in document.blocks):
            from glmref.book import figures

            stack.enter_context(figures.style())
        for block in document.blocks:
            if not block.closed:
                result.faults.append(Fault(block.line, "this code fence is never closed"))
                break
            if block.language == "pycon":
                _Runner(result).run_block(block, namespace)
            elif block.is_figure:
                html = ""
                try:
                    html = figures.draw(block, namespace)
                except (Exception, SystemExit) as error:
                    result.faults.append(_figure_fault(block, error))
                result.figures.append(html)
    return result


def _never_run(document: Document) -> Iterator[Fault]:
    unfenced = FENCE.sub(masked, document.text)
    lines = [document.line(found.start()) for found in re.finditer(PROMPT, unfenced)]
    lines += [
        block.line
        for block in document.blocks
        if block.language in ("", "py", "python") and re.search(PROMPT, block.code)
    ]
    if lines:
        yield Fault(min(lines), "this example would never run: put it in a ```pycon block")


def _figure_fault(block: Block, error: BaseException) -> Fault:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == "<figure>"]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    return Fault(line or block.line, f"the figure failed: {type(error).__name__}: {error}")


class _Runner(doctest.DocTestRunner):
    """Records failures as faults instead of printing them."""

    def __init__(self, result: Run) -> None:
        super().__init__(verbose=False, optionflags=FLAGS)
        self.result = result

    def run_block(self, block: Block, namespace: dict[str, Any]) -> None:
        try:
            examples = parse(block)
        except ValueError as error:
            self.result.faults.append(Fault(block.line, str(error)))
            return
        if not examples:
            self.result.faults.append(Fault(block.line, "this pycon block has no >>> example"))
        test = doctest.DocTest(examples, {}, "example", None, block.line, None)
        test.globs = namespace  # The constructor would copy it.
        self.run(test, clear_globs=False)

    def report_start(
        self, out: Callable[[str], object], test: doctest.DocTest, example: doctest.Example
    ) -> None:
        self.result.examples += 1

    def report_failure(
        self,
        out: Callable[[str], object],
        test: doctest.DocTest,
        example: doctest.Example,
        got: str,
    ) -> None:
        shown = {"example": example.source, "expected": example.want, "actual": got}
        message = "the output differs" + "".join(
            f"\n  {label}:\n"
            + indent(text.replace("<BLANKLINE>", "").rstrip() or "(nothing)", "    ")
            for label, text in shown.items()
        )
        self.result.faults.append(Fault((test.lineno or 0) + example.lineno + 1, message))

    def report_unexpected_exception(
        self,
        out: Callable[[str], object],
        test: doctest.DocTest,
        example: doctest.Example,
        exc_info: Any,
    ) -> None:
        _, error, frames = exc_info
        lines = traceback.format_exception(type(error), error, frames.tb_next)
        self.report_failure(out, test, example, "".join(lines))
