"""Marks a submission, and writes marks as a table that a spreadsheet will not reinterpret."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from glmref.assignments.catalogue import PARTS, WEEKS
from glmref.assignments.runner import RUNS, run
from glmref.assignments.submissions import Submission
from glmref.assignments.verdict import Verdict, judge

MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
LOOKS_LIKE_A_VALUE = re.compile(rf"(?:true|false)\s*$|(?:{MONTH})[a-z]*[-/., ]*\d[-/., \d]*$", re.I)
REMARKS = 3  # errors in cells that are worth listing


@dataclass
class Mark:
    """A submission's verdict for each part, of which there are none if it could not be marked."""

    submission: Submission
    verdicts: list[Verdict] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def passed(self) -> int:
        """The number of parts that are right."""
        return sum(verdict.passed for verdict in self.verdicts)

    def __str__(self) -> str:
        if not self.verdicts:
            return f"NOT MARKED. {self.remarks[0]}"
        result = f"{self.passed} of {len(self.verdicts)} parts of {self.submission.week}"
        is_in_doubt = self.remarks and self.passed < len(self.verdicts)
        return f"{result}. LOOK: {self.remarks[0]}" if is_in_doubt else result


def mark(submission: Submission, seed: int, limit: float) -> Mark:
    """Execute a submission, and judge each of its parts on the inputs of this seed."""
    if submission.fault:
        return Mark(submission, remarks=[submission.fault])
    names = [part.name for part in WEEKS[submission.week]]
    result = run(submission.cells, names, seed, limit)
    remarks = [f"{step} {how}" for step, how in result.stopped.items()]
    remarks += [f"{step} raised {error}" for step, error in result.errors.items()][:REMARKS]
    if not {*names} <= {*result.answers, *result.stopped}:
        return Mark(submission, remarks=[f"It hung or crashed {RUNS} times.", *remarks])
    verdicts = [
        judge(PARTS[name], result.answers[name], seed)
        if name in result.answers
        else Verdict(name, False, "did not finish.")
        for name in names
    ]
    return Mark(submission, verdicts, remarks)


def table(marks: Sequence[Mark]) -> bytes:
    """A CSV file with a row for each submission, and a column for each part that was marked."""
    marked = {verdict.name for one in marks for verdict in one.verdicts}
    parts = [name for name in PARTS if name in marked]
    copies = Counter((one.submission.student, one.submission.week) for one in marks)
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["student", "file", "assignment", "percent", *parts, "feedback"])
    for one in marks:
        own, scores = one.submission, {v.name: int(v.passed) for v in one.verdicts}
        percent = round(100 * one.passed / len(scores), 1) if scores else ""
        feedback = [str(verdict) for verdict in one.verdicts if not verdict.passed] + one.remarks
        if (count := copies[own.student, own.week]) > 1:
            feedback.insert(0, f"One of {count} submissions under this name.")
        names = map(as_text, (own.student, own.file, own.week))
        points = (scores.get(name, "") for name in parts)
        writer.writerow([*names, percent, *points, as_text(" | ".join(feedback))])
    return out.getvalue().encode("utf-8-sig")  # without the signature, Excel garbles accents


def as_text(text: str) -> str:
    """Text on one line, after an apostrophe if it could pass for a formula, a number or a date."""
    text = printable(text)
    is_plain = text[:1].isalpha() and not LOOKS_LIKE_A_VALUE.match(text)
    return text if is_plain or not text else f"'{text}"


def printable(text: str) -> str:
    """Text with spaces for its control characters, and escapes for bytes that are not Unicode."""
    return re.sub(r"[\0-\x1f\x7f-\x9f]+ *", " ", text).encode(errors="backslashreplace").decode()
