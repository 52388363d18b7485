"""One question up close: each trial of both runs, and the evidence gained and lost."""

import re
from dataclasses import dataclass

import numpy as np

from gate.base.measures import LATENCY, OK
from gate.explore.question_list import QuestionList
from gate.pairing.table import Side
from gate.readers.records import cell_text
from gate.runs import cells
from gate.runs.columns import every_column
from gate.runs.flags import NO, YES
from gate.runs.withholding import HIDDEN, is_credential


@dataclass(frozen=True, kw_only=True)
class Trial:
    row: int
    label: str
    result: str
    """Empty where the runs have no pass rates."""
    leak: bool | None
    latency_ms: float | None
    answer: str
    reason: str
    evidence: tuple[str, ...]
    latency_unit: str = "ms"


@dataclass(frozen=True)
class Evidence:
    lost: list[str]
    gained: list[str]
    kept: list[str]


def trials_of(questions: QuestionList, side: Side, question: int, *, revealed: bool = False) -> tuple[list[Trial], int]:
    """The question's trials in one run, and which of them to show first."""
    rows = np.flatnonzero(side.question == question)
    texts = zip(
        *(questions.cells(side, field, rows, revealed=revealed) for field in ("trial", "answer", "reason", "evidence")),
        strict=True,
    )
    trials = [
        Trial(
            row=row,
            label=label,
            result=_result(side, row),
            leak=_leak(side, row),
            latency_ms=_latency(side, row),
            answer=answer,
            reason=reason,
            evidence=passages(evidence),
            latency_unit=side.latency_unit,
        )
        for row, (label, answer, reason, evidence) in zip(rows.tolist(), texts, strict=True)
    ]
    trials.sort(key=lambda trial: (len(trial.label), trial.label))
    return trials, [trial.row for trial in trials].index(int(questions.telling_trial(side)[question]))


def passages(evidence: str) -> tuple[str, ...]:
    """A list's items, or a text's paragraphs."""
    items = cells.as_list(evidence)
    parts = re.split(r"\n\s*\n", evidence) if items is None else [cell_text(item) or "" for item in items]
    return tuple(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts))))


def compare_evidence(before: Trial, after: Trial) -> Evidence:
    old, new = set(before.evidence), set(after.evidence)
    return Evidence(
        [passage for passage in before.evidence if passage not in new],
        [passage for passage in after.evidence if passage not in old],
        [passage for passage in after.evidence if passage in old],
    )


def likely_fault(before: Trial, after: Trial) -> str | None:
    """Where to look first. It is a hint from the evidence, never a finding."""
    if before.result != "pass" or after.result != "fail" or not before.evidence:
        return None
    evidence = compare_evidence(before, after)
    if evidence.lost:
        return "The candidate did not retrieve all that the baseline had. If the answer was in that, look at retrieval."
    if evidence.gained:
        return "The candidate had all the baseline's evidence, and more. See whether the extra context misled it."
    return "Both runs had the same evidence, so look at generation, or at the grader."


def other_columns(questions: QuestionList, side: Side, trial: Trial, *, revealed: bool) -> dict[str, str]:
    if side.run is None:
        return {}
    unused = (column for column in every_column(side.run.table) if column.name not in side.run.columns.in_use)
    found = {own.name: questions.cells_of(side, own, np.array([trial.row]), revealed=revealed)[0] for own in unused}
    return {name: HIDDEN if is_credential(name, "") else value for name, value in found.items() if value}


def _result(side: Side, row: int) -> str:
    if OK not in side.values:
        return ""
    if side.values[OK].gaps[row]:
        return "unscored"
    return "pass" if side.ok[row] else "fail"


def _leak(side: Side, row: int) -> bool | None:
    return None if side.leak is None else {YES: True, NO: False}.get(int(side.leak[row]))


def _latency(side: Side, row: int) -> float | None:
    values = side.values.get(LATENCY)
    return None if values is None or values.gaps[row] else float(values.approximate(values.numbers[row]))
