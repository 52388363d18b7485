"""The decision for a terminal or a CI log."""

import re
import textwrap
from collections.abc import Iterator
from itertools import chain, repeat

from gate.base.display import abridge, duration, points, score, shorten
from gate.base.measures import OK
from gate.base.problems import merged
from gate.explore.noise import CALIBRATE, noise_sentence
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.present import reading, standing
from gate.present.measure_words import measures_table
from gate.present.tables import rate_totals
from gate.present.uncertainty_words import overall_change
from gate.present.ways_out import ways_out
from gate.reports.formats import Extras
from gate.review import log_words

_MOST_GROUPS = 15
_MOST_IDS = 10
_MARKS = {"pass": "pass", "block": "BLOCK", "off": "off", "not_measured": "?"}
# Control characters could redraw the terminal, and "##[" starts a command in CI logs wherever it stands.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso|teamcity)?\[)")


def render(decision: Decision, extras: Extras) -> str:
    return "".join(for_terminal(line) + "\n" for line in (*_lines(decision), *_record(decision, extras)))


def for_terminal(line: str) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def _record(decision: Decision, extras: Extras) -> Iterator[str]:
    if extras.label:
        yield extras.label
    if extras.entries:
        yield from ("", "On record", *(f"  - {line}" for line in log_words.other_policies(decision, extras.entries)))
        for row in zip(*log_words.entries_table(extras.entries[-_MOST_GROUPS:]).values(), strict=True):
            yield f"  - {' · '.join(filter(None, row))}"


def _lines(decision: Decision) -> Iterator[str]:
    """No line starts with text from a file, which a CI runner might take for a command."""
    yield f"{decision.verdict.upper()}  {decision.headline}"
    yield from standing.sentences(decision)
    if noise := noise_sentence(decision):
        yield from ("", noise, CALIBRATE)
    if decision.figures:
        yield ""
        width = max(20, *(len(rule.title) + 2 for rule in decision.rules))
        yield f"  {'':6}{'Coverage':{width}}{decision.coverage}"
        for rule in decision.rules:
            detail = rule.clause if rule.status == "not_measured" else rule.limit
            yield f"  {_MARKS[rule.status]:6}{rule.title:{width}}{rule.observed}" + (f" ({detail})" if detail else "")
        yield from _figures(decision.figures)
        yield from _measures(decision)
        paired = decision.figures.paired
        if decision.measures and (paired.regressed | paired.slipped | paired.fixed).any():
            yield ""
        for title, changed in (
            ("Regressions", paired.regressed),
            ("Slightly worse", paired.slipped),
            ("Fixes", paired.fixed),
        ):
            if changed.any():
                yield f"{title} ({int(changed.sum()):,}): {paired.name(changed, _MOST_IDS)}"
    yield from _problems(decision)
    if decision.notices:
        yield from ("", "Worth knowing", *(f"  - {notice.text}" for notice in decision.notices))
    if decision.changes:
        yield from ("", "What changed")
        for name, (before, after) in list(decision.changes.items())[:_MOST_GROUPS]:
            yield f"  - {shorten(name)}: {shorten(before)} -> {shorten(after)}"
    if read := reading.what_was_read(decision):
        yield from ("", "What was read", *(f"  - {line}" for line in read))
    names = [decision.inputs[role].name for role in ("base", "candidate")]
    policy = "invalid" if decision.policy.problem else decision.policy.short_fingerprint
    yield from ("", f"Compared {names[0]} -> {names[1]}, policy {policy}")


def _figures(figures: Figures) -> Iterator[str]:
    rows = rate_totals(figures)
    groups = sorted(figures.groups, key=lambda group: group.change) if rows else []
    for group in groups[:_MOST_GROUPS]:
        counts = (f"{score(passed)}/{group.questions:,}" for passed in (group.base_total, group.candidate_total))
        rows.append((f"- {abridge(group.name)}", *counts, points(group.change)))
    before, after = map(figures.p95, figures.paired.sides)
    if before and after:
        rows.append(("p95 latency", duration(before, figures.latency_unit), duration(after, figures.latency_unit), ""))
    if not rows:
        return
    width = max(len(row[0]) for row in rows)
    yield ""
    for name, *values in [("", "baseline", "candidate", "change"), *rows]:
        yield f"  {name:{width}}{''.join(f'  {value:>15}' for value in values)}".rstrip()
    if len(groups) > _MOST_GROUPS:
        yield f"  (the worst {_MOST_GROUPS} of {len(figures.groups):,} groups; --format json has all)"
    if groups:
        yield from ("", " ".join(overall_change(figures, OK)))


def _measures(decision: Decision) -> Iterator[str]:
    table = measures_table(list(decision.measures.values())[:_MOST_GROUPS])
    if not decision.measures:
        return
    widths = [max(map(len, [title, *cells])) for title, cells in table.items()]
    yield ""
    for mark, (name, *cells) in zip(
        chain(" ", repeat("-")), [list(map(str.lower, table)), *zip(*table.values(), strict=True)], strict=False
    ):
        yield f"  {mark} {name:{widths[0]}}" + "".join(
            f"  {cell:>{width}}" for cell, width in zip(cells, widths[1:], strict=True)
        )
    if len(decision.measures) > _MOST_GROUPS:
        yield f"  (the worst {_MOST_GROUPS} of {len(decision.measures):,} measures; --format json has all)"


def _problems(decision: Decision) -> Iterator[str]:
    if decision.problems:
        yield from ("", "To fix")
    for problem in merged(decision.problems):
        yield from (f"  - {problem}", f"    {problem.remedy}")
        if problem.policy_lines:
            yield from ("    In the policy, for example:", *textwrap.indent(problem.policy_lines, " " * 6).split("\n"))
    for advice, setting in ways_out(decision):
        yield from ("", f"{advice}:", f"  {setting}")
