"""One answer before a reviewer: what the judge said of it, and what stands after earlier reviews."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gate.base.measures import LEAK, OK, Measure
from gate.base.scales import Scale
from gate.explore.question_list import QuestionList
from gate.pairing.corrections import correctable, scale_for
from gate.pairing.table import Side
from gate.review.reviewed import Reviewed
from gate.runs.run import Run

PASS, FAIL = "true", "false"
RESULT_WORDS = {PASS: "pass", FAIL: "fail"}


@dataclass(frozen=True)
class Answer:
    side: str
    question: str
    trial: str
    judged: Mapping[str, str]
    """By field, as a reviews file writes values. Empty where the judge gave none."""
    after_review: Mapping[str, str]
    """As the gate has them, so a result follows a corrected score over its pass mark."""
    corrections: Mapping[str, str]
    """The values on which a review differs from the judge."""
    row: int
    scales: Mapping[str, Scale]
    """Of its scores."""
    may_have_leaked: bool
    """A review that says it did not would settle that."""
    has_a_firm_result: bool
    """A review gives its result, whatever the pass mark."""

    @classmethod
    def at(cls, questions: QuestionList, side: Side, trial: int, reviewed: Reviewed) -> "Answer":
        one, runs = np.array([trial]), reviewed.as_judged.reviewable_runs
        question = questions.paired.ids[int(side.question[trial])].as_py()
        label, row = questions.cells(side, "trial", one, revealed=True)[0], int(side.rows_of(one)[0])
        run, after = runs[side.role], reviewed.official.reviewable_runs[side.role]
        fields = {name: own for name, own in correctable(run).items() if own != LEAK and _applies(run, own, row)}
        judged, after_review = (
            {name: value_text(measure, _value(own, measure, row)) for name, measure in fields.items()}
            for own in (run, after)
        )
        corrections, is_firm = {}, False
        if review := reviewed.official.review:
            found = review.cells.where(
                (review.cells.row == row) & (review.cells.is_candidate == (side.role == "candidate"))
            )
            changed = found.where(found.is_corrected)
            corrections = {
                name: value_text(own, value) for name, own in fields.items() for value in changed.of(own).value
            }
            is_firm = any(review.source.row(own).only_if_agreed != "true" for own in found.of(OK).review)
        scales = {name: scale_for(own, runs) for name, own in fields.items() if own.table}
        doubts = (*after.leaks.mentioned.values(), after.leaks.unproven)
        is_doubted = any(own is not None and own[row] for own in doubts)
        return cls(side.role, question, label, judged, after_review, corrections, row, scales, is_doubted, is_firm)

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


def value_text(measure: Measure, value: float) -> str:
    """As a reviews file writes it."""
    if not math.isfinite(value):
        return ""
    return score_text(value) if measure.table else PASS if value else FAIL


def _value(run: Run, measure: Measure, row: int) -> float:
    values = run.values[measure]
    return math.nan if values.gaps[row] else float(values.numbers[row])


def score_text(score: float) -> str:
    """Every digit, so that agreeing changes nothing."""
    return np.format_float_positional(float(score), trim="-")


def _applies(run: Run, measure: Measure, row: int) -> bool:
    exempt = run.values[measure].exempt
    return exempt is None or not exempt[row]
