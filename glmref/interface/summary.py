"""A fit as a table, in text and in HTML."""

import textwrap
from dataclasses import dataclass
from html import escape
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from glmref.interface.result import Fit

WIDTH = 78


@dataclass(frozen=True)
class Summary:
    """A title, a table and some lines beneath it. It prints as text and shows as HTML."""

    title: str
    header: list[str]
    rows: list[list[str]]
    facts: list[tuple[str, str]]
    notes: list[str]

    def __repr__(self) -> str:
        table = [[printable(cell) for cell in row] for row in [self.header, *self.rows]]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
            for first, *rest in table
        ]
        indent = max((len(label) for label, _ in self.facts), default=0)
        facts = [f"{label:{indent}}  {printable(value)}" for label, value in self.facts]
        notes = [textwrap.fill(printable(note), WIDTH) for note in self.notes]
        parts = [[printable(self.title)], lines, facts, notes]
        return "\n\n".join("\n".join(part) for part in parts if part)

    def _repr_html_(self) -> str:
        header = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in self.header)
        facts = [[label, value] for label, value in self.facts]
        # The classes keep a notebook from reading dollar signs in names as mathematics.
        return (
            '<div class="glmref-summary tex2jax_ignore mathjax_ignore">'
            f"<table><caption>{escape(self.title)}</caption><thead><tr>{header}</tr></thead>"
            f"<tbody>{_html_rows(self.rows, 'right')}</tbody></table>"
            f"<table><tbody>{_html_rows(facts, 'left')}</tbody></table>"
            f"{''.join(f'<p>{escape(note)}</p>' for note in self.notes)}</div>"
        )


def _html_rows(rows: list[list[str]], align: str) -> str:
    return "".join(
        f'<tr><th scope="row" style="text-align:left">{escape(first)}</th>'
        + "".join(f'<td style="text-align:{align}">{escape(cell)}</td>' for cell in rest)
        + "</tr>"
        for first, *rest in rows
    )


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that it stays on its line."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def number(value: float, digits: int = 5) -> str:
    """A number to so many significant digits, or a dash for NaN."""
    return "-" if isnan(value) else f"{value:#.{digits}g}".rstrip(".")


def p_value(value: float) -> str:
    """A p-value, of which only the order matters once it is tiny."""
    return "<1e-15" if value < 1e-15 else number(value, 2)


@np.errstate(all="ignore")
def summarize(fit: "Fit", kind: str) -> Summary:
    """The summary of a fit, with standard errors of this kind if it has any."""
    header, columns = ["", "estimate"], [list(fit.names), [number(b) for b in fit.beta]]
    facts = []
    if fit.lam and fit._obstacle():  # of what may be thousands of zeros, the number says enough
        shown = np.flatnonzero(fit.beta) if len(fit.beta) > 30 else range(len(fit.beta))
        columns = [[fit.names[j] for j in shown], [number(fit.beta[j]) for j in shown]]
        columns[1] = [cell if float(cell) else "0" for cell in columns[1]]
    elif not fit._obstacle():
        se = fit.se(kind)
        header += ["std. error", "z" if fit._reference_df(kind) is None else "t", "p"]
        columns += [
            [number(s, 4) for s in se],
            [number(z, 3) for z in fit.beta / se],
            [p_value(p) for p in fit.p_values(kind)],
        ]
        label = kind if kind == "sandwich" else f"{kind} information"
        labels = fit._declared.labels if fit._declared else {}
        facts.append(("Standard errors", labels.get(kind, label)))
    df_null = fit.nobs - (fit._layout.intercept is not None)
    steps = f"{fit.iterations} iteration{'s' * (fit.iterations != 1)}"
    deviances = [
        ("Deviance", f"{number(fit.deviance)} on {round(fit.df_residual, 2)} degrees of freedom"),
        ("Null deviance", f"{number(fit.null_deviance)} on {df_null} degrees of freedom"),
    ]
    responses = fit._data.responses
    facts = [
        *([("Response", " against ".join(responses))] if responses else []),
        *fit._facts(),
        *([] if isnan(fit.deviance) else deviances),
        *_parameters(fit),
        *([] if isnan(fit.aic) else [("AIC", number(fit.aic))]),
        *facts,
        ("Method", f"{', then '.join(fit.recipe)}: {fit.status} after {steps}"),
    ]
    title = f"{fit.family.name} family, {fit.link.name} link, {fit.nobs} rows"
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Summary(title, header, rows, facts, fit._notes())


def _parameters(fit: "Fit") -> list[tuple[str, str]]:
    """The lines for the dispersion, a fixed theta, and whatever else the method estimated."""
    lines: dict[str, float | str] = {"Dispersion": f"{number(fit.dispersion)} (Pearson)"}
    if "dispersion" in fit.extra and fit.dispersion != fit.family.dispersion:
        lines["Dispersion"] = f"{number(fit.dispersion)} (estimated)"
    elif fit.family.dispersion is not None:
        lines["Dispersion"] = f"{fit.dispersion:g} (fixed)"
    if hasattr(fit.family, "theta") and "family" not in fit.extra:
        lines["Theta"] = f"{fit.family.theta:g} (fixed)"
    if fit._declared and fit._declared.facts and fit._state:
        lines |= fit._declared.facts(fit._state)
    else:
        for name, value in fit.extra.items():
            if isinstance(value, float):
                lines.setdefault(name.replace("_", " ").capitalize(), value)
    return [
        (label, v if isinstance(v, str) else number(v))
        for label, v in lines.items()
        if v != "- (Pearson)" or fit.deviance >= 0
    ]
