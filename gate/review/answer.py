"""One answer before a reviewer: what the judge said of it, and what stands after earlier reviews."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from gate.base.measures import LEAK, OK, Measure
from gate.explore.question_list import QuestionList
from gate.pairing.corrections import correctable
from gate.pairing.table import Side
from gate.review.findings import Finding, Recorded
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
    standing: Mapping[str, str]

    @classmethod
    def at(cls, questions: QuestionList, side: Side, trial: int, recorded: Iterable[Recorded]) -> "Answer":
        assert side.run is not None
        one = np.array([trial])
        question = questions.paired.ids[int(side.question[trial])].as_py()
        label, row = questions.cells(side, "trial", one, revealed=True)[0], int(side.rows_of(one)[0])
        judged = {name: _written(side.run, own, row) for name, own in correctable(side.run).items() if own != LEAK}
        found = {own.field: own.value for own in recorded if own.cell[:3] == (side.role, question, label)}
        return cls(side.role, question, label, judged, {name: found.get(name, own) for name, own in judged.items()})

    @property
    def scores(self) -> list[str]:
        return [name for name in self.judged if name != OK.name]

    @property
    def is_overturned(self) -> bool:
        """A review has given it another result than the judge did."""
        return self.standing.get(OK.name) != self.judged.get(OK.name)

    def findings(self, values: Mapping[str, str]) -> list[Finding]:
        return [
            Finding(self.side, self.question, self.trial, name, value, self.judged.get(name, ""))
            for name, value in values.items()
            if value
        ]


def _written(run: Run, measure: Measure, row: int) -> str:
    values = run.values[measure]
    if values.gaps[row] or not math.isfinite(values.numbers[row]):
        return ""
    if measure == OK:
        return PASS if values.numbers[row] else FAIL
    return score_text(values.numbers[row])


def score_text(score: float) -> str:
    """Every digit, so that agreeing changes nothing."""
    return np.format_float_positional(float(score), trim="-")
