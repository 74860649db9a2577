"""Adds the generated parts to a card. The result is Markdown with repository links."""

import re
from collections.abc import Callable, Iterable, Mapping
from textwrap import indent

from glmref.book.card import HEADING, Card
from glmref.book.course import Week
from glmref.book.document import Document
from glmref.book.layout import module_path
from glmref.book.usage import Usage

OWN = {"custom": "a convex one of your own"}
GENERATED = re.compile(r"<!-- generated: (?P<part>[\w ]+?)(?:: (?P<words>[^>]*))? -->")


def compose(
    card: Card,
    usage: Usage,
    cards: Mapping[str, Card],
    references: Mapping[str, str],
    *,
    source: str,
    download: str = "",
    week: Week | None = None,
    arena: str = "",
) -> Document:
    """The whole card.

    `source` is the Markdown that shows its module, `download` links to its notebook, and `arena`
    to its results.
    """
    document = Document(card.document.body)
    starts = {"Mapping to framework": _mapping(usage, cards)}
    ends = {
        "Summary": _at_a_glance(card, usage, cards, download, week, arena),
        "Reference implementation": source,
        "References": "\n".join(
            f"- {references[key]}" for key in card.references if key in references
        ),
    }
    headings = list(document.find(HEADING))
    limits = [*(heading.start() for heading in headings), len(document.text)][1:]
    edits = []
    for heading, limit in zip(headings, limits, strict=True):
        title, written = heading["title"], document.text[heading.end() : limit].strip("\n")
        parts = filter(None, [starts.get(title), written, ends.get(title)])
        edits.append((heading.end(), limit, "\n\n" + "\n\n".join(parts) + "\n\n"))
    return Document(f"# {card.title}\n\n{card.summary.strip()}\n\n{document.edit(edits).text}")


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A Markdown table."""
    header = list(header)
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def filled(body: str, parts: Mapping[str, Callable[..., str]]) -> str:
    """A page with each `<!-- generated: part: some words -->` replaced by `part(*words)`."""

    def generated(mark: re.Match[str]) -> str:
        part = parts.get(mark["part"])
        return part(*(mark["words"] or "").split()) if part else mark[0]

    return GENERATED.sub(generated, body)


def linked(ids: Iterable[str], cards: Mapping[str, Card], separator: str = ", ") -> str:
    """Links to cards, from a page that is two folders deep in the repository."""
    return separator.join(
        f"[{cards[name].title}](../../{cards[name].name})"
        if name in cards
        else OWN.get(name, f"`{name}`")
        for name in ids
    )


def _at_a_glance(
    card: Card,
    usage: Usage,
    cards: Mapping[str, Card],
    download: str,
    week: Week | None,
    arena: str,
) -> str:
    module = module_path(card.path)
    facts = {
        "Regime": ", ".join(card.regime),
        "Read first": linked(card.prerequisites, cards) or "no other card",
        "Course": f"[{week.heading}](../../{week.name})" if week else "",
        "Arena": arena,
        "Module": f"[`{module}`](../../{module})",
        "Notebook": download,
    }
    listed = "\n".join(f"- **{label}** {fact}" for label, fact in facts.items() if fact)
    return '!!! glance "At a glance"\n\n' + indent(
        f"{listed}\n\n```python\n{usage.call}\n```", "    "
    )


def _mapping(usage: Usage, cards: Mapping[str, Card]) -> str:
    def names(accepted: tuple[str, ...] | None) -> str:
        return "all" if accepted is None else ", ".join(f"`{name}`" for name in accepted)

    rows = {"Call": "<br>".join(f"`{line}`" for line in usage.call.splitlines() if line)}
    if usage.is_method:
        options = [
            f"`{name}` (required)" if default is None else f"`{name}={default}`"
            for name, default in usage.options.items()
        ]
        rows |= {
            "For a stream": f"`{usage.stream}`" * bool(usage.stream),
            "Families": names(usage.families),
            "Links": names(usage.links),
            "Penalties": linked(usage.penalties, cards) or "none",
            "Options": ", ".join(options) or "none",
            "Iterations": f"at most {usage.budget}, unless `max_iter` is given"
            * (usage.budget > 0),
            "Returns": "a `glmref.Fit`",
        }
    else:
        rows["Kind"] = "a concept that the algorithms build on, not a `method=` of `glmref.fit`"
    return table(["In glmref", "This card"], (row for row in rows.items() if row[1]))
