"""A report's first page, for a product owner: what got worse and where, the review's state, and who signed."""

from collections.abc import Iterator
from dataclasses import dataclass

from gate.base.display import abridge, before_after, count, listing, sentence, shorten
from gate.base.measures import OK
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.present.uncertainty_words import AGAINST_CHANCE, in_words
from gate.reports.formats import Extras
from gate.review import causes, log_words

_MOST_MEASURES = 4


@dataclass(frozen=True)
class Example:
    title: str
    change: str
    question: str
    expected: str
    base: str
    candidate: str
    reason: str


def what_got_worse(decision: Decision, figures: Figures) -> Iterator[str]:
    paired = figures.paired
    if paired.judges_questions:
        worse, better = int(paired.regressed.sum()), int(paired.fixed.sum())
        critical = 0 if paired.critical is None else int((paired.critical & paired.regressed).sum())
        marked = f", {critical:,} of them critical," if critical else ""
        yield f"Of {count(len(paired), 'question')}, {worse:,} got worse{marked} and {better:,} got better."
        if paired.has_pass_rates and (by_score := worse - int((paired.gain < 0).sum())):
            yield f"Of those that got worse, {by_score:,} only scored lower, and did not go from pass to fail."
        if slipped := int(paired.slipped.sum()):
            yield f"{count(slipped, 'question')} scored worse by too little to count among those."
    if paired.has_pass_rates:
        yield in_words(figures, OK)
    worse_measures = [own for own in decision.measures.values() if own.got_worse and own.measure.better]
    for own in worse_measures[:_MOST_MEASURES]:
        yield in_words(figures, own.measure) + (
            "" if own.judged or own.measure.settled_by == "a test" else " The policy does not judge it."
        )
    if more := worse_measures[_MOST_MEASURES:]:
        yield f"Also worse: {listing([shorten(own.measure.name, 40) for own in more], most=6)}."
    if losses := decision.group_losses:
        yield sentence(losses)
    elif paired.has_pass_rates and len(figures.groups) > 1:
        yield from _worst_group(figures)


def where_the_faults_lie(figures: Figures, extras: Extras) -> list[str]:
    return causes.in_words(QuestionList(figures.paired), extras.entries)


def review_and_sign_off(decision: Decision, extras: Extras) -> Iterator[str]:
    """The banner gives both verdicts."""
    if decision.review is None or not decision.review.cells:
        yield "No person's review is part of this verdict: it rests on the judge's results alone."
    yield from log_words.last_sign_off(decision, extras.entries) or ["No sign-off of this verdict is on record here."]


def examples(figures: Figures, most: int) -> list[Example]:
    """Regressions in reading order, but none that leaked."""
    questions = QuestionList(figures.paired)
    shown = questions.sorted(figures.paired.regressed & ~questions.withheld)[:most]
    rows, scores = questions.summary(shown), questions.worse_scores(shown)
    results = [f"{a} → {b}" for a, b in zip(rows.get("baseline", ()), rows.get("candidate", ()), strict=True)]
    base, candidate = figures.paired.sides
    texts = zip(
        questions.about("question", shown),
        questions.about("expected", shown),
        questions.texts(base, "answer", shown),
        questions.texts(candidate, "answer", shown),
        questions.texts(candidate, "reason", shown),
        strict=True,
    )
    found = []
    for row, own in enumerate(texts):
        name = "" if rows["id"][row] == own[0] else abridge(rows["id"][row], 60)
        group = abridge(rows["group"][row], 40) if figures.paired.has_groups else ""
        title = " · ".join(filter(None, [name, group, rows["critical"][row] and "critical"]))
        found.append(Example(title, "; ".join(filter(None, [*results[row : row + 1], scores[row]])), *own))
    return [own for own in found if own.question or own.base or own.candidate]


def _worst_group(figures: Figures) -> Iterator[str]:
    worst = min(figures.groups, key=lambda group: group.change)
    if worst.change < 0:
        chance = AGAINST_CHANCE[figures.group_changes(OK)[worst.name].standing]
        rates = before_after(OK, worst.base, worst.candidate)
        yield f"The pass rate fell most in {abridge(worst.name, 40)} ({rates}), which {chance}."
