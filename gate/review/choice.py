"""A reviewer's choice, from the two answers on screen to the rows that the log stores.

A choice is about all that is on screen: the values that it does not change, it confirms. So it becomes one row for
each value of each answer, and `gate.review.reviewed` reads those back as reviews.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from gate.base.display import shorten
from gate.base.measures import LEAK, OK, Measure, Scale
from gate.base.names import ROLE_WORDS
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.pairing.reviews import correctable, has_a_pass_mark, place, scale_for
from gate.pairing.table import Side
from gate.readers.reviews_file import Review, Reviews, table_of
from gate.review.log import Author, Log, RunInFile, Seen
from gate.review.log_file import LogError, Row
from gate.review.reviewed import FILE_NAME, HASH_DIGITS, NoteGuard, Reviewed
from gate.runs.run import Run
from gate.runs.withholding import HIDDEN

PASS, FAIL = "true", "false"
"""A result, as the log and a reviews file write it."""
RESULT_WORDS = {PASS: "pass", FAIL: "fail"}


@dataclass(frozen=True)
class Answer:
    """One answer before a reviewer: what the judge said of it, and what stands after earlier reviews."""

    side: str
    question: str
    trial: str
    row: int
    judged: Mapping[str, str]
    """By field, as a reviews file writes values. Empty where the judge gave none."""
    after_review: Mapping[str, str]
    """As the gate has them now. A corrected score that crosses its pass mark changes the result too."""
    corrections: Mapping[str, str]
    """The values on which a review differs from the judge."""
    scales: Mapping[str, Scale]
    """Of its scores."""
    may_have_leaked: bool
    """There is a doubt, which a reviewer can settle by saying that it did not leak."""
    has_a_firm_result: bool
    """A review gives its result outright, so that the result does not move with the pass mark."""

    @classmethod
    def at(cls, questions: QuestionList, side: Side, trial: int, reviewed: Reviewed) -> "Answer":
        trials, runs = np.array([trial]), reviewed.as_judged.reviewable_runs
        row = int(side.rows_of(trials)[0])
        run, corrected_run = runs[side.role], reviewed.official.reviewable_runs[side.role]
        fields = _fields_of(run, row)
        corrections, is_firm = _earlier_reviews(reviewed.official, side.role, row, fields)
        doubts = (*corrected_run.leaks.mentioned.values(), corrected_run.leaks.unproven)
        return cls(
            side=side.role,
            question=questions.paired.ids[int(side.question[trial])].as_py(),
            trial=questions.cells(side, "trial", trials, revealed=True)[0],
            row=row,
            judged=_values_of(run, row, fields),
            after_review=_values_of(corrected_run, row, fields),
            corrections=corrections,
            scales={name: scale_for(measure, runs) for name, measure in fields.items() if measure.table},
            may_have_leaked=any(doubted is not None and doubted[row] for doubted in doubts),
            has_a_firm_result=is_firm,
        )

    @property
    def standing(self) -> dict[str, str]:
        return {**self.judged, **self.corrections}

    @property
    def scores(self) -> list[str]:
        return [name for name in self.judged if name != OK.name]

    @property
    def missing(self) -> list[str]:
        """The fields that neither the judge nor a review has given."""
        return [name for name in (OK.name, *self.scores) if self.after_review.get(name) == ""]

    @property
    def given_scores(self) -> list[str]:
        return [name for name in self.scores if name not in self.missing]

    @property
    def is_overturned(self) -> bool:
        """A review has given it another result than the judge did."""
        return self.after_review.get(OK.name) != self.judged.get(OK.name)


def _fields_of(run: Run, row: int) -> dict[str, Measure]:
    """The result and the scores that apply to this row. An optional score does not where both runs leave it blank."""

    def applies(measure: Measure) -> bool:
        exempt = run.values[measure].exempt
        return exempt is None or not exempt[row]

    return {name: measure for name, measure in correctable(run).items() if measure != LEAK and applies(measure)}


def _values_of(run: Run, row: int, fields: Mapping[str, Measure]) -> dict[str, str]:
    return {
        name: "" if run.values[measure].gaps[row] else value_text(measure, float(run.values[measure].numbers[row]))
        for name, measure in fields.items()
    }


def _earlier_reviews(
    official: Decision, side: str, row: int, fields: Mapping[str, Measure]
) -> tuple[dict[str, str], bool]:
    """The corrections that stand on one answer, and whether a review gives its result outright."""
    if not (review := official.review):
        return {}, False
    values = review.applied.where(review.applied.row == row).on(side)
    changed = values.where(values.is_corrected)
    corrections = {
        name: value_text(measure, value) for name, measure in fields.items() for value in changed.of(measure).value
    }
    return corrections, any(review.source.row(number).only_if_agreed != "true" for number in values.of(OK).review)


def value_text(measure: Measure, value: float) -> str:
    """As a reviews file writes it."""
    if not math.isfinite(value):
        return ""
    if measure.table:
        return score_text(value)
    return PASS if value else FAIL


def score_text(score: float) -> str:
    """With every digit, so that agreeing with a score does not round it."""
    return np.format_float_positional(float(score), trim="-")


# Saving


@dataclass(frozen=True)
class _Statement:
    """What a choice says of one value of one answer."""

    review: Review
    answer: Answer
    is_chosen: bool
    """The reviewer set this value, and did not merely leave it as it stood."""

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.review.answer_sha256, self.review.rubric_sha256, self.review.field


def save(
    log: Log,
    reviewed: Reviewed,
    author: Author,
    changes: Sequence[tuple[Answer, Mapping[str, str]]],
    seen: Seen,
    *,
    cause: str = "",
    note: str = "",
    on_a_sample: bool = False,
) -> None:
    """`changes` has each answer on screen, with its new values by field. On a LogError, nothing is recorded."""
    if reviewed.error:
        raise LogError(reviewed.error)
    decision, question = reviewed.as_judged, changes[0][0].question
    statements = [statement for answer, new in changes for statement in _statements(decision, answer, new)]
    statements = [_reconciled(statement, statements) for statement in statements]
    _check(decision, statements)
    # A row follows its answer to other runs, which cannot tell that this question was withheld. So such a note is
    # kept only in the entry, which stays with these runs.
    is_withheld = note.strip() and NoteGuard(decision).may_quote_a_leak(pa.chunked_array([[question]]))[0]
    rows = [_row(decision, statement, HIDDEN if is_withheld else note.strip()) for statement in statements]
    log.review(reviewed.official, author, question, rows, seen, cause=cause, note=note, on_a_sample=on_a_sample)


def _statements(decision: Decision, answer: Answer, new: Mapping[str, str]) -> Iterator[_Statement]:
    assert decision.identified is not None
    run, rows, hashes = decision.reviewable_runs[answer.side], np.array([answer.row]), decision.identified.hashes
    answer_hash, rubric_hash = (
        (digests[0].as_py() or "")[:HASH_DIGITS] for digests in (hashes.answers(run, rows), hashes.rubrics(run, rows))
    )
    origin = ROLE_WORDS[answer.side], decision.run_hashes[answer.side], answer.question, answer.trial
    for name, value in {**answer.standing, **new}.items():
        review = Review(*origin, name, value, answer_sha256=answer_hash, rubric_sha256=rubric_hash)
        if name == "ok" and value == answer.judged[name] and has_a_pass_mark(run, decision.policy.plan):
            # Agreeing with what a pass mark gave lapses when the mark moves. But an earlier correction to "pass"
            # must stay firm, even where a lower mark now makes the judge say "pass" too.
            is_firm = name not in new and answer.has_a_firm_result
            review = replace(review, only_if_agreed="false" if is_firm else "true")
        if value:
            yield _Statement(review, answer, is_chosen=name in new)


def _reconciled(statement: _Statement, statements: Sequence[_Statement]) -> _Statement:
    """Where both runs gave the very same answer, a review of one applies to the other, so the two must not clash."""
    review, twins = statement.review, [other for other in statements if other.subject == statement.subject]
    if not review.answer_sha256 or len({twin.review.value for twin in twins}) == 1:
        return statement
    chosen = {twin.review.value for twin in twins if twin.is_chosen}
    if len(chosen) == 1:
        return replace(statement, review=replace(review, value=chosen.pop(), only_if_agreed=""))
    # Confirming two results that differ must change neither. Without its hash, each stays with its own run.
    return replace(statement, review=replace(review, answer_sha256=""))


def _check(decision: Decision, statements: Sequence[_Statement]) -> None:
    """A row that the gate refuses would stop every pass, and could never be taken out of the log again."""
    assert decision.identified is not None
    for statement in statements:
        review = statement.review
        scale = statement.answer.scales.get(review.field) if statement.is_chosen else None
        if scale is not None and not float(scale.bottom) <= float(review.value) <= float(scale.top):
            raise LogError(f"{shorten(review.field, 40)} cannot be {review.value}. Give {scale}.")
    reviews = Reviews(FILE_NAME, table=table_of([statement.review for statement in statements]))
    if problems := place(reviews, decision.reviewable_runs, decision.run_hashes, decision.identified.hashes).problems:
        raise LogError(f"The gate cannot use this: {problems[0].message}. {problems[0].remedy}")


def _row(decision: Decision, statement: _Statement, reason: str) -> Row:
    review, answer = statement.review, statement.answer
    run = RunInFile.of(decision, answer.side)
    return {
        "side": answer.side,
        "run_sha256": review.sha256,
        "file_sha256": run.sha256,
        "picked_by": json.dumps(dict(run.picked_by)),
        "question": review.id,
        "trial": review.trial,
        "field": review.field,
        "value": review.value,
        "judged": answer.judged.get(review.field, ""),
        "reason": reason,
        "answer_sha256": review.answer_sha256,
        "rubric_sha256": review.rubric_sha256,
        "only_if_agreed": review.only_if_agreed,
    }
