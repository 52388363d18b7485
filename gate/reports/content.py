"""What the HTML and Markdown reports say, as plain text. Each part is cut to size, and says so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gate.base.display import abridge, amounts, change_of, count, shorten
from gate.base.measures import OK
from gate.base.problems import Problem, merged
from gate.explore.advice import advice
from gate.explore.contributions import explain_gap
from gate.explore.noise import CALIBRATE, noise_sentence
from gate.explore.question_list import QuestionList
from gate.explore.slicing import group_rows
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.present import reading
from gate.present.measure_words import measures_table, worse_in_groups, worse_table
from gate.present.tables import TextTable, rate_totals, slice_table
from gate.present.uncertainty_words import in_numbers
from gate.present.ways_out import ways_out
from gate.reports import first_page
from gate.reports.formats import Extras
from gate.review import log_words

STATUS_WORDS = {"pass": "pass", "block": "BLOCK", "off": "off", "not_measured": "not measured"}
LIMITS = (
    "The default limits are examples, not standards.",
    "A pass is no guarantee, so roll out in stages.",
    "Finding no leak does not prove that there is none.",
    "Latencies compare only under the same timing boundary, concurrency and cache state.",
    "Judges make mistakes, and a model may have seen the questions before.",
    "Question sets must hold no real secrets or personal data, and run files need access control.",
)
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[str] = ()
    table: TextTable = field(default_factory=dict)
    cut: str = ""


def lead(decision: Decision) -> list[str]:
    noise = noise_sentence(decision)
    return list(filter(None, [advice(decision), noise and f"{noise} {CALIBRATE}"]))


def summary(decision: Decision, extras: Extras, most: int) -> Iterator[Section]:
    """What a product owner reads. It holds no statistics and no hashes."""
    if decision.problems or ways_out(decision):
        lines = [f"{problem}. {problem.remedy}{_example(problem)}" for problem in merged(decision.problems)]
        lines += [f"{advice}: {setting}" for advice, setting in ways_out(decision)]
        yield Section("To fix", lines[:most], cut=_cut(len(lines), most, "problems"))
    if decision.figures and (worse := list(first_page.what_got_worse(decision, decision.figures))):
        yield Section("What got worse, and where", worse)
    if decision.figures and (faults := first_page.where_the_faults_lie(decision.figures, extras)):
        yield Section("Where the faults lie", faults)
    yield Section("Review and sign-off", list(first_page.review_and_sign_off(decision, extras)))


def rules(decision: Decision) -> Section:
    found = decision.rules
    table = {
        "Rule": ["Coverage", *(rule.title for rule in found)],
        "Result": [decision.coverage, *(STATUS_WORDS[rule.status] for rule in found)],
        "Observed": ["", *(rule.observed if rule.status in ("pass", "block") else rule.clause for rule in found)],
        "Limit": ["", *(rule.limit for rule in found)],
    }
    return Section("Rules", table=table)


def evidence(decision: Decision, extras: Extras, most: int) -> Iterator[Section]:
    if decision.figures and (decision.figures.paired.judges_questions or "leak" in decision.reasons):
        yield _regressions(decision.figures, extras.include_text, most)
        yield from _slipped(decision.figures, most)
    if decision.notices:
        yield Section("Worth knowing", [notice.text for notice in decision.notices])
    if changes := [f"{shorten(k)}: {shorten(old)} → {shorten(new)}" for k, (old, new) in decision.changes.items()]:
        yield Section("What changed between the runs", changes[:most], cut=_cut(len(changes), most, "facts"))
    for title, is_note in (("Sign-offs", False), ("Notes", True)):
        if entries := [entry for entry in reversed(extras.entries) if (entry.question is not None) == is_note]:
            yield Section(title, table=log_words.entries_table(entries[:most]), cut=_cut(len(entries), most, "entries"))


def statistics(decision: Decision, most: int) -> Iterator[Section]:
    if decision.figures is None:
        return
    yield from _totals(decision.figures)
    if decision.measures:
        table = measures_table(list(decision.measures.values())[:most], in_full=True)
        yield Section("Scores and costs, worst first", table=table, cut=_cut(len(decision.measures), most, "measures"))
    yield from _groups(decision.figures, most)


def provenance(decision: Decision, most: int) -> list[Section]:
    policy = (
        "The policy is invalid." if decision.policy.problem else f"Policy fingerprint: {decision.policy.fingerprint}"
    )
    columns = {title: cells[:most] for title, cells in reading.columns_table(decision).items() if cells}
    return [
        Section(
            "What was read", reading.what_was_read(decision), columns, _cut(len(decision.inventory), most, "columns")
        ),
        Section("Inputs", [policy], reading.inputs_table(decision)),
        Section("Limits of this verdict", LIMITS),
    ]


def _example(problem: Problem) -> str:
    heading, _, lines = problem.policy_lines.partition("\n")
    return f" For example, under {heading}: {'; '.join(lines.splitlines())}" if lines else ""


def _cut(total: int, most: int, what: str) -> str:
    return f"Cut to the first {most:,} of {total:,} {what}; the JSON report lists all." if total > most else ""


def _totals(figures: Figures) -> Iterator[Section]:
    rows = rate_totals(figures)
    before, after = map(figures.p95, figures.paired.sides)
    if before and after:
        rows.append(
            ("p95 latency", *amounts(figures.latency, before, after), change_of(figures.latency, after - before))
        )
    if rows:
        columns = map(list, zip(*rows, strict=True))
        table = dict(zip(("Measure", "Baseline", "Candidate", "Change"), columns, strict=True))
        likely = [in_numbers(figures, OK)] if figures.paired.has_pass_rates else []
        yield Section(f"Totals over {count(len(figures.paired), 'question')}", likely, table)


def _groups(figures: Figures, most: int) -> Iterator[Section]:
    if not figures.paired.has_groups:
        return
    if figures.paired.has_pass_rates:
        rows = group_rows(figures)[:most]
        table = slice_table(rows, [abridge(row.part.name, 80) for row in rows])
        yield Section("Groups, worst first", [explain_gap(figures)], table, _cut(len(figures.groups), most, "groups"))
    if worse := worse_in_groups(figures):
        table = worse_table(worse[:most])
        yield Section("Where judged scores got worse", table=table, cut=_cut(len(worse), most, "changes"))


def _regressions(figures: Figures, include_text: bool, most: int) -> Section:
    paired, questions = figures.paired, QuestionList(figures.paired)
    listed = questions.sorted(paired.regressed | paired.leaked(paired.candidate))
    if not len(listed):
        return Section("Regressions", ["No question regressed."])
    shown = listed[:most]
    table = {
        name.capitalize(): [abridge(cell, 80) for cell in cells] for name, cells in questions.summary(shown).items()
    }
    if any(measure.tolerance is not None for measure in paired.measures):
        table["Worse in"] = questions.worse_scores(shown)
    if include_text:
        quoted = {
            "Question": questions.about("question", shown),
            "Baseline answer": questions.texts(paired.base, "answer", shown),
            "Candidate answer": questions.texts(paired.candidate, "answer", shown),
        }
        table |= {name: [shorten(text, _LONGEST_QUOTE) for text in texts] for name, texts in quoted.items()}
    title = "Leaks and regressions" if len(listed) > figures.paired.regressed.sum() else "Regressions"
    return Section(f"{title} ({len(listed):,})", table=table, cut=_cut(len(listed), most, "questions"))


def _slipped(figures: Figures, most: int) -> Iterator[Section]:
    questions = QuestionList(figures.paired)
    if len(listed := questions.sorted(figures.paired.slipped)):
        rows = questions.summary(listed[:most])
        table = {name.capitalize(): [abridge(cell, 80) for cell in rows[name]] for name in ("id", "group", "critical")}
        table["Worse in"] = questions.worse_scores(listed[:most], however_little=True)
        about = "Each is within its score's tolerance, or on the same side of its pass mark."
        cut = f"Cut to the first {most:,}." if listed[most:].size else ""
        yield Section(f"Slightly worse ({len(listed):,})", [about], table, cut)
