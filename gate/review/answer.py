"""One answer before a reviewer: what the judge said of it, and what stands after earlier reviews."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gate.base.measures import LEAK, OK, Measure
from gate.explore.question_list import QuestionList
from gate.pairing.corrections import correctable
from gate.pairing.table import Side
from gate.review.export import Reviewed
from gate.review.findings import Finding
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
    corrections: Mapping[str, Finding]

    @classmethod
    def at(cls, questions: QuestionList, side: Side, trial: int, reviewed: Reviewed) -> "Answer":
        one = np.array([trial])
        question = questions.paired.ids[int(side.question[trial])].as_py()
        label, row = questions.cells(side, "trial", one, revealed=True)[0], int(side.rows_of(one)[0])
        judged, after = (_values(own.run(side.role), row) for own in (reviewed.as_judged, reviewed.official))
        last = {own.field: own for own in reviewed.applied if own.cell[:3] == (side.role, question, label)}
        corrections = {name: own for name, own in last.items() if name in judged and not own.agrees}
        return cls(side.role, question, label, judged, after, corrections)

    @property
    def standing(self) -> dict[str, str]:
        return {**self.judged, **{name: own.value for name, own in self.corrections.items()}}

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

    def findings(self, changes: Mapping[str, str]) -> list[Finding]:
        """The changes, and all else as it stands, so that only a change of that very cell undoes a correction."""
        # Under another pass mark the judge may say what a correction does, and it must not become mere agreement.
        kept = {name: own.judged for name, own in self.corrections.items() if name not in changes}
        judged = {**self.judged, **kept}
        return [
            Finding(self.side, self.question, self.trial, name, value, judged.get(name, ""))
            for name, value in {**self.standing, **changes}.items()
            if value
        ]


def _values(run: Run | None, row: int) -> dict[str, str]:
    assert run is not None
    return {
        name: _written(run, own, row)
        for name, own in correctable(run).items()
        if own != LEAK and _applies(run, own, row)
    }


def _written(run: Run, measure: Measure, row: int) -> str:
    values = run.values[measure]
    if values.gaps[row] or not math.isfinite(values.numbers[row]):
        return ""
    if measure.counts_passes:
        return PASS if values.numbers[row] else FAIL
    return score_text(values.numbers[row])


def score_text(score: float) -> str:
    """Every digit, so that agreeing changes nothing."""
    return np.format_float_positional(float(score), trim="-")


def _applies(run: Run, measure: Measure, row: int) -> bool:
    exempt = run.values[measure].exempt
    return exempt is None or not exempt[row]
