"""What a report says, as plain text in sections. Text, Markdown and HTML each choose some of these, and draw them.

A section that is cut to `most` rows says so. The sections that list single questions are in `gate.reports.evidence`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gate.base import toml_text
from gate.base.display import arrow, count, shorten
from gate.base.measures import OK
from gate.base.problems import merged
from gate.explore.noise import CALIBRATE, noise_sentence
from gate.judge.decision import Decision
from gate.present import changes, reading, tables
from gate.present.changes import explain_gap
from gate.present.tables import TextTable

_STATUS_WORDS = {"pass": "pass", "block": "BLOCK", "off": "off", "not_measured": "not measured"}
_LIMITS = (
    "The default limits are examples, not standards.",
    "A pass is no guarantee, so roll out in stages.",
    "Finding no leak does not prove that there is none.",
    "Latencies compare only under the same timing boundary, concurrency and cache state.",
    "Judges make mistakes, and a model may have seen the questions before.",
    "Question sets must hold no real secrets or personal data, and run files need access control.",
)


@dataclass(frozen=True)
class ToFix:
    problem: str
    remedy: str
    policy_lines: str = ""

    def __str__(self) -> str:
        """On one line, for a format that has no place for a block of code."""
        if not self.problem:
            return f"{self.remedy} {self.policy_lines}"
        heading, *lines = self.policy_lines.splitlines() or [""]
        example = f" For example, under {heading}: {'; '.join(lines)}" if lines else ""
        return f"{self.problem}. {self.remedy}{example}"


@dataclass(frozen=True)
class Section:
    """One with nothing in it is false, and is not drawn."""

    title: str
    lines: Sequence[str | ToFix] = ()
    table: TextTable = field(default_factory=dict)
    cut: str = ""
    is_ranked: bool = False
    """Its table's rows have places."""

    def __bool__(self) -> bool:
        return bool(self.lines or self.table)


@dataclass(frozen=True)
class Document:
    """A decision's report, or a ranking's."""

    title: str
    headline: str
    lead: Sequence[str]
    sections: Sequence[Section]
    footer: str
    folded: Sequence[Section] = ()
    """Out of sight until a reader asks, in a format that can fold."""


def cut(total: int, most: int, what: str) -> str:
    return f"Cut to the first {most:,} of {total:,} {what}; the JSON report lists all." if total > most else ""


def noise(decision: Decision) -> list[str]:
    return [f"{sentence} {CALIBRATE}"] if (sentence := noise_sentence(decision)) else []


def rules(decision: Decision) -> Section:
    rows = [
        (
            rule.title,
            _STATUS_WORDS[rule.status],
            rule.observed if rule.status in ("pass", "block") else rule.clause,
            rule.limit,
        )
        for rule in decision.rules
    ]
    return Section(
        "Rules",
        table=tables.from_rows(
            ("Rule", "Result", "Observed", "Limit"), [("Coverage", decision.coverage, "", ""), *rows]
        ),
    )


def to_fix(decision: Decision, most: int) -> Section:
    items = [ToFix(str(problem), problem.remedy, problem.policy_lines) for problem in merged(decision.problems)]
    items += _ways_out(decision)
    return Section("To fix", items[:most], cut=cut(len(items), most, "problems"))


def _ways_out(decision: Decision) -> Iterator[ToFix]:
    """For rules on which the files hold nothing. They follow the problems, which name any column that may be unread."""
    if decision.lacks_groups and all(problem.field != "group" for problem in decision.problems):
        yield ToFix("", "To judge all questions as one group, write at the top of the policy:", 'groups = ["all"]')
    if decision.waivable:
        off = toml_text.line("off", decision.policy.without(*decision.waivable).off)
        yield ToFix("", "If these runs are not meant to measure that, write at the top of the policy:", off)


def statistics(decision: Decision, most: int, *, in_full: bool = True) -> Iterator[Section]:
    if (figures := decision.figures) is None:
        return
    paired = figures.paired
    # A full report has told the change in words on its first page.
    in_words, in_numbers = (
        ([line] for line in changes.overall_change(figures, OK)) if paired.has_pass_rates else ([], [])
    )
    totals = f"Totals over {count(len(paired), 'question')}"
    yield Section(totals, in_numbers if in_full else [*in_words, *in_numbers], changes.totals_table(figures))
    if measures := list(decision.measures.values()):
        table = changes.measures_table(measures[:most], in_full=in_full)
        yield Section("Scores and costs, worst first", table=table, cut=cut(len(measures), most, "measures"))
    if paired.has_groups and paired.has_pass_rates:
        table, why = changes.groups_table(figures, most, in_full=in_full), [explain_gap(figures)] if in_full else []
        yield Section("Groups, worst first", why, table, cut(len(figures.groups), most, "groups"))
    if paired.has_groups and in_full and (falls := changes.fallen_scores(figures)):
        table = changes.fallen_scores_table(falls[:most])
        yield Section("Where judged scores got worse", table=table, cut=cut(len(falls), most, "changes"))


def worth_knowing(decision: Decision) -> Section:
    return Section("Worth knowing", [notice.text for notice in decision.notices])


def what_changed(decision: Decision, most: int) -> Section:
    lines = [f"{shorten(fact)}: {arrow(*map(shorten, values))}" for fact, values in decision.changes.items()]
    return Section("What changed between the runs", lines[:most], cut=cut(len(lines), most, "facts"))


def what_was_read(decision: Decision) -> Section:
    return Section("What was read", reading.what_was_read(decision))


def provenance(decision: Decision, most: int) -> list[Section]:
    policy = (
        "The policy is invalid." if decision.policy.problem else f"Policy fingerprint: {decision.policy.fingerprint}"
    )
    columns = {title: cells[:most] for title, cells in reading.columns_table(decision).items() if cells}
    return [
        replace(what_was_read(decision), table=columns, cut=cut(len(decision.inventory), most, "columns")),
        Section("Inputs", [policy], reading.inputs_table(decision)),
        Section("Limits of this verdict", _LIMITS),
    ]
