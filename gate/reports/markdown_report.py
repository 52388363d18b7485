"""Markdown that fits a pull-request comment."""

import re
from collections.abc import Iterator

from gate.judge.decision import Decision
from gate.present import standing
from gate.present.banner import compared
from gate.reports import content
from gate.reports.content import Section
from gate.reports.formats import Extras
from gate.review import log_words

# GitHub takes 65,536 characters in a comment.
MOST_CHARACTERS = 60_000
_SIGNS = {"pass": "✅", "block": "⛔", "undecided": "❓"}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;"}
_MARKUP = re.compile(r"[&<>|\\`*_\[\]~$]|^(?:#|[-+](?=[ -]|$))|(?<=\d)[.)](?= )")
# Hosts link addresses, notify @names and draw :emoji: even when escaped. An invisible joiner breaks each up.
_HOST_LINKS = re.compile(r"(?<=[@#:])(?=[^\s])(?!\d\d UTC)|(?<=www)(?=\.)|(?<=GH)(?=-\d)", re.IGNORECASE)


def render(decision: Decision, extras: Extras) -> str:
    lead = content.lead(decision)
    for most in (20, 5, 1):
        report = "\n".join(_lines(decision, extras, lead, most)) + "\n"
        if len(report) <= MOST_CHARACTERS:
            break
    return report


def plain(text: str) -> str:
    """Any text as one line that Markdown and its hosts leave as text."""
    line = _HOST_LINKS.sub("\u2060", " ".join(text.split()))
    return _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), line)


def _lines(decision: Decision, extras: Extras, lead: list[str], most: int) -> Iterator[str]:
    yield f"## {_SIGNS[decision.verdict]} {decision.verdict.upper()}"
    yield from ("", f"**{plain(decision.headline)}**")
    warnings = log_words.other_policies(decision, extras.entries)
    for line in filter(None, (*standing.sentences(decision), extras.label, *warnings, *lead, compared(decision))):
        yield from ("", plain(line))
    summary, evidence = content.summary(decision, extras, most), content.evidence(decision, extras, most)
    for section in (content.rules(decision), *summary, *evidence, *content.statistics(decision, most)):
        yield from _section(section)
    yield from ("", "<details><summary>Inputs and limits</summary>")
    for section in content.provenance(decision, most):
        yield from _section(section)
    yield from ("", "</details>")


def _section(section: Section) -> Iterator[str]:
    yield from ("", f"### {section.title}")
    if section.lines:
        yield from ("", *(f"- {plain(line)}" for line in section.lines))
    if section.table:
        rows = (map(plain, row) for row in zip(*section.table.values(), strict=True))
        yield from ("", *(f"| {' | '.join(row)} |" for row in (section.table, ["---"] * len(section.table), *rows)))
    if section.cut:
        yield from ("", section.cut)
