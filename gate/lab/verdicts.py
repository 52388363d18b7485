"""Verdicts as the lab shows them: always "would", in the what-if frame, and never in the banner's badge."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from markupsafe import Markup

from gate.lab import digits
from gate.lab.working import Working
from gate.present.banner import SIGNS
from gate.present.markup import join, table, tag

Fractions = Literal["none", "short", "all"]
"""Which numbers are also given as a fraction."""

LAB_CASE = "Lab case"
_WORDS = {
    "pass": "would pass",
    "block": "would block",
    **dict.fromkeys(("undecided", "not_measured"), "would be undecided"),
}
_SHORT_FRACTION = 12


def would(verdict: str) -> Markup:
    return tag("span", f"{SIGNS[verdict]} {_WORDS[verdict]}", classes=f"pg-would pg-{verdict}")


def frame(label: str, caption: object, *body: object) -> Markup:
    head = tag("div", tag("span", label, classes="pg-label"), caption)
    return tag("section", head, *body, classes="pg-lab pg-whatif")


def case_verdicts(workings: Sequence[Working], fractions: Fractions = "short") -> Markup:
    """The first working is the gate's own."""
    agreement = "All agree." if len({working.status for working in workings}) == 1 else "They disagree."
    caption = join([tag("b", agreement), tag("span", " Made-up numbers: the verdict at the top is not affected.")])
    return frame(LAB_CASE, caption, working_table(workings, workings[0], fractions))


def working_table(workings: Sequence[Working], official: Working, fractions: Fractions) -> Markup:
    columns = {
        "Worked out with": [_method(working, working is official) for working in workings],
        "The numbers that it compares": [_numbers(working, fractions) for working in workings],
        "Result": [_result(working) for working in workings],
    }
    return table(columns, "pg-workings")


def gate_mark() -> Markup:
    return tag("span", "the gate's way", classes="pg-label pg-neutral")


def _method(working: Working, is_official: bool) -> Markup:
    return join([tag("b", working.title), " ", gate_mark() if is_official else None, _aside(working.how)])


def _numbers(working: Working, fractions: Fractions) -> Markup:
    if (comparison := working.comparison) is None:
        return _aside("Too large for a float, which overflows to infinity.")
    names = "candidate", comparison.must_be
    rows = zip(names, digits.marked(comparison), (comparison.value, comparison.bound), strict=True)
    cells = (
        join([tag("span", name, classes="pg-quiet"), tag("span", text, _fraction(number, fractions))])
        for name, text, number in rows
    )
    return tag("div", *cells, classes="pg-digits")


def _fraction(number: Fraction, fractions: Fractions) -> Markup | None:
    text = digits.fraction(number)
    if number.denominator == 1 or fractions == "none" or (fractions == "short" and len(text) > _SHORT_FRACTION):
        return None
    return join([" ", tag("span", f"=\N{NO-BREAK SPACE}{text}", classes="pg-fraction pg-quiet")])


def _result(working: Working) -> Markup:
    return join([would(working.status), working.comparison and _aside(digits.margin(working.comparison))])


def _aside(text: str) -> Markup:
    return tag("span", text, classes="pg-line pg-quiet pg-small")
