"""The sections that only the full reports have: a product owner's first page, single questions, and the log."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gate.base.display import abridge, arrow, count, listing, sentence, shorten
from gate.base.measures import OK
from gate.explore.advice import advice
from gate.explore.faults import Faults
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.pairing.table import Counts, Paired
from gate.present import changes, sections
from gate.present import faults as fault_words
from gate.present.sections import Section, cut
from gate.present.tables import TextTable
from gate.reports import Extras
from gate.review import causes, log_words

_MOST_MEASURES = 4
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class QuotedRegression:
    title: str
    change: str
    question: str
    expected: str
    base: str
    candidate: str
    reason: str


def lead(decision: Decision) -> list[str]:
    return [*filter(None, [advice(decision)]), *sections.noise(decision)]


def first_page(decision: Decision, extras: Extras, most: int) -> Iterator[Section]:
    """It holds no statistics and no hashes."""
    yield sections.to_fix(decision, most)
    if figures := decision.figures:
        yield Section(
            "What got worse, and where", [*_how_many_got_worse(figures.paired), *_what_got_worse(decision, figures)]
        )
        where, would_it_help = fault_words.sections(Faults(QuestionList(figures.paired)))
        yield replace(where, lines=[*where.lines, *causes.findings(figures.paired, extras.entries).values()])
        yield would_it_help
    yield Section("Review and sign-off", list(_review_and_sign_off(decision, extras)))


def details(decision: Decision, extras: Extras, most: int) -> Iterator[Section]:
    if decision.figures and (decision.figures.paired.judges_questions or "leak" in decision.reasons):
        questions = QuestionList(decision.figures.paired)
        yield _regressions(questions, extras.include_text, most)
        yield _slightly_worse(questions, most)
    yield sections.worth_knowing(decision)
    yield sections.what_changed(decision, most)
    for title, is_note in (("Sign-offs", False), ("Notes", True)):
        if entries := [entry for entry in reversed(extras.entries) if (entry.question is not None) == is_note]:
            yield Section(title, table=log_words.entries_table(entries[:most]), cut=cut(len(entries), most, "entries"))


def quoted_regressions(figures: Figures, most: int) -> list[QuotedRegression]:
    """In reading order, but none that is withheld, and none of which the runs hold no text."""
    questions = QuestionList(figures.paired)
    shown = questions.sorted(figures.paired.regressed & ~questions.withheld)[:most]
    rows, scores = questions.summary(shown), questions.worse_scores(shown)
    results = list(map(arrow, rows.get("baseline", ()), rows.get("candidate", ())))
    base, candidate = figures.paired.sides
    texts = zip(
        questions.about("question", shown),
        questions.about("expected", shown),
        questions.texts(base, "answer", shown),
        questions.texts(candidate, "answer", shown),
        questions.texts(candidate, "reason", shown),
        strict=True,
    )
    quotes = []
    for row, (question, expected, before, after, reason) in enumerate(texts):
        name = "" if rows["id"][row] == question else abridge(rows["id"][row], 60)
        group = abridge(rows["group"][row], 40) if figures.paired.has_groups else ""
        title = " · ".join(filter(None, [name, group, rows["critical"][row] and "critical"]))
        change = "; ".join(filter(None, [*results[row : row + 1], scores[row]]))
        if question or before or after:
            quotes.append(QuotedRegression(title, change, question, expected, before, after, reason))
    return quotes


def _how_many_got_worse(paired: Paired) -> Iterator[str]:
    if not paired.judges_questions:
        return
    questions, worse, better = count(len(paired), "question"), int(paired.regressed.sum()), int(paired.fixed.sum())
    if paired.critical is not None and (critical := int((paired.critical & paired.regressed).sum())):
        yield f"Of {questions}, {worse:,} got worse, {critical:,} of them critical, and {better:,} got better."
    else:
        yield f"Of {questions}, {worse:,} got worse and {better:,} got better."
    if paired.has_pass_rates and (by_score := worse - int((paired.gain < 0).sum())):
        yield f"Of those that got worse, {by_score:,} only scored lower, and did not go from pass to fail."
    if slipped := int(paired.slipped.sum()):
        yield f"{count(slipped, 'question')} scored worse by too little to count among those."


def _what_got_worse(decision: Decision, figures: Figures) -> Iterator[str]:
    if figures.paired.has_pass_rates:
        yield changes.in_words(figures, OK)
    worse = [summary.measure for summary in decision.measures.values() if summary.got_worse and summary.measure.better]
    for measure in worse[:_MOST_MEASURES]:
        change, counts = changes.in_words(figures, measure), measure.is_judged or measure.settled_by == "a test"
        yield change if counts else f"{change} The policy does not judge it."
    if more := worse[_MOST_MEASURES:]:
        yield f"Also worse: {listing([shorten(measure.name, 40) for measure in more], most=6)}."
    if losses := decision.group_losses:
        yield sentence(losses)
    elif figures.paired.has_pass_rates and len(figures.groups) > 1:
        yield from filter(None, [changes.worst_fall(figures)])


def _review_and_sign_off(decision: Decision, extras: Extras) -> Iterator[str]:
    """The banner gives both verdicts."""
    if decision.review is None or not decision.review.cells:
        yield "No person's review is part of this verdict: it rests on the judge's results alone."
    yield from log_words.last_sign_off(decision, extras.entries) or ["No sign-off of this verdict is on record here."]


def _regressions(questions: QuestionList, include_text: bool, most: int) -> Section:
    paired = questions.paired
    listed = questions.sorted(paired.regressed | paired.leaked(paired.candidate))
    if not len(listed):
        return Section("Regressions", ["No question regressed."])
    shown = listed[:most]
    table = _summary_table(questions, shown)
    if any(measure.tolerance is not None for measure in paired.measures):
        table["Worse in"] = questions.worse_scores(shown)
    if include_text:
        quoted = {
            "Question": questions.about("question", shown),
            "Baseline answer": questions.texts(paired.base, "answer", shown),
            "Candidate answer": questions.texts(paired.candidate, "answer", shown),
        }
        table |= {name: [shorten(text, _LONGEST_QUOTE) for text in texts] for name, texts in quoted.items()}
    title = "Leaks and regressions" if len(listed) > paired.regressed.sum() else "Regressions"
    return Section(f"{title} ({len(listed):,})", table=table, cut=cut(len(listed), most, "questions"))


def _slightly_worse(questions: QuestionList, most: int) -> Section:
    listed = questions.sorted(questions.paired.slipped)
    title = f"Slightly worse ({len(listed):,})"
    if not len(listed):
        return Section(title)
    table = _summary_table(questions, listed[:most], "id", "group", "critical")
    table["Worse in"] = questions.worse_scores(listed[:most], however_little=True)
    about = "Each is within its score's tolerance, or on the same side of its pass mark."
    return Section(title, [about], table, f"Cut to the first {most:,}." if len(listed) > most else "")


def _summary_table(questions: QuestionList, shown: Counts, *only: str) -> TextTable:
    columns = questions.summary(shown)
    return {name.capitalize(): [abridge(cell, 80) for cell in columns[name]] for name in only or columns}
