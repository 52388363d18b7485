"""One question up close: each trial of both runs, and how their evidence, their words and a review differ."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
import pyarrow.compute as pc

from gate.base.measures import LATENCY, OK
from gate.explore import faults
from gate.explore.faults import passage_text
from gate.explore.question_list import QuestionList
from gate.explore.results import Scored
from gate.judge.decision import Decision
from gate.pairing.table import Side
from gate.runs import cells
from gate.runs.columns import every_column
from gate.runs.flags import NO, YES
from gate.runs.withholding import HIDDEN, is_credential

Span = tuple[str, bool]
"""A stretch of text, and whether the other answer lacks it."""

# Chinese, Japanese and Thai put no spaces between words, so each of their characters stands alone.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_TOKEN = re.compile(rf"(?:[^\W{_UNSPACED}]+|\S)\s*|\s+")
# The matcher is quadratic. Past this many differing tokens, the rest of an answer is shown as changed.
_MOST_TOKENS = 1_500


@dataclass(frozen=True, kw_only=True)
class Trial:
    row: int
    label: str
    result: str
    """Empty where the runs have no pass rates."""
    leak: bool | None
    latency_ms: float | None
    latency_unit: str = "ms"
    answer: str
    reason: str
    evidence: Mapping[str, str]
    """Each passage, by what tells it apart."""


def trials_of(questions: QuestionList, side: Side, question: int, *, revealed: bool = False) -> tuple[list[Trial], int]:
    """The question's trials in one run, and which of them to show first."""
    rows = np.flatnonzero(side.question == question)
    texts = (
        questions.cells(side, field, rows, revealed=revealed) for field in ("trial", "answer", "reason", "evidence")
    )
    trials = [
        Trial(
            row=row,
            label=label,
            result=_result(side, row),
            leak=None if side.leak is None else {YES: True, NO: False}.get(int(side.leak[row])),
            latency_ms=_latency(side, row),
            latency_unit=side.latency_unit,
            answer=answer,
            reason=reason,
            evidence=faults.passages(evidence),
        )
        for row, label, answer, reason, evidence in zip(rows.tolist(), *texts, strict=True)
    ]
    # Shorter labels come first, so that trial 10 follows trial 9.
    trials.sort(key=lambda trial: (len(trial.label), trial.label))
    return trials, [trial.row for trial in trials].index(int(questions.telling_trial(side)[question]))


def _result(side: Side, row: int) -> str:
    if (results := side.values.get(OK)) is None:
        return ""
    return "unscored" if results.gaps[row] else "pass" if side.ok[row] else "fail"


def _latency(side: Side, row: int) -> float | None:
    values = side.values.get(LATENCY)
    return None if values is None or values.gaps[row] else float(values.approximate(values.numbers[row]))


def other_columns(questions: QuestionList, side: Side, trial: Trial, *, revealed: bool) -> dict[str, str]:
    """The trial's filled cells in the columns that the gate does not read. A credential is never revealed."""
    if side.run is None:
        return {}
    unread = (column for column in every_column(side.run.table) if column.name not in side.run.columns.in_use)
    rows = np.array([trial.row])
    texts = {column.name: questions.cells_of(side, column, rows, revealed=revealed)[0] for column in unread}
    return {name: HIDDEN if is_credential(name, "") else text for name, text in texts.items() if text}


@dataclass(frozen=True)
class AfterReview:
    """One question of the list as judged, found again in the decision after review."""

    questions: QuestionList
    number: int
    """Its position after review. That can differ, since a review can bring an unscored question in."""

    @classmethod
    def find(cls, official: Decision, question: str) -> "AfterReview | None":
        """None where the question is not compared."""
        if official.shown is None:
            return None
        number = pc.index(official.shown.paired.ids, question).as_py()
        return cls(QuestionList(official.shown.paired), number) if number >= 0 else None

    @property
    def worse_scores(self) -> str:
        return self.questions.worse_scores(np.array([self.number]))[0]

    def of(self, as_judged: Scored) -> Scored | None:
        """The same score, if it is one that a review can correct."""
        return Scored(self.questions, as_judged.measure) if as_judged.measure.table == "scores" else None


@dataclass(frozen=True)
class Evidence:
    lost: list[str]
    gained: list[str]
    kept: list[str]


def compare_evidence(before: Trial, after: Trial) -> Evidence:
    return Evidence(
        lost=[passage for key, passage in before.evidence.items() if key not in after.evidence],
        gained=[passage for key, passage in after.evidence.items() if key not in before.evidence],
        kept=[passage for key, passage in after.evidence.items() if key in before.evidence],
    )


@dataclass(frozen=True)
class RankedList:
    """What one trial retrieved."""

    ids: Sequence[str | None]
    texts: Sequence[str]
    """For each id, its passage where the evidence has it, and otherwise empty."""
    relevant: Mapping[str, float]
    """The question's relevant ids, with their grades. Empty where none are known."""

    @property
    def ranks(self) -> dict[str, int]:
        """Of the relevant ids that it found, the best first. A repeated id has its first rank."""
        ranks: dict[str, int] = {}
        for rank, name in enumerate(self.ids, 1):
            if name is not None and name in self.relevant:
                ranks.setdefault(name, rank)
        return ranks

    def covers(self, trial: Trial) -> bool:
        """Whether it shows all of the trial's evidence."""
        return set(trial.evidence.values()) <= {*self.texts, *self.ids}


def ranked_list(questions: QuestionList, side: Side, trial: Trial, *, revealed: bool = False) -> RankedList | None:
    """None where nothing was recorded, or the question is withheld: an id may be what leaked."""
    retrieval, row = side.run.retrieval if side.run else None, int(side.rows_of(np.array([trial.row]))[0])
    if retrieval is None or retrieval.gaps[row] or (questions.withheld[side.question[trial.row]] and not revealed):
        return None
    relevant = retrieval.relevant.of_question(retrieval.question[row]) if retrieval.relevant else {}
    (ids,) = retrieval.retrieved.of_rows([row])
    texts = [trial.evidence.get(name or "", "") for name in ids]
    assert side.run is not None
    if side.run.columns.names_of("evidence") == side.run.columns.names_of("retrieved"):
        # Two chunks of one document have the same id, and each its own text.
        (cell,) = questions.cells(side, "evidence", np.array([trial.row]), revealed=revealed)
        items = cells.as_list(cell) or []
        texts = list(map(passage_text, items)) if len(items) == len(ids) else texts
    return RankedList(ids, [text if text != name else "" for text, name in zip(texts, ids, strict=True)], relevant)


def word_diff(before: str, after: str) -> tuple[list[Span], list[Span]]:
    """Both answers, cut into the stretches that they share and those that differ."""
    tokens = [_TOKEN.findall(text) for text in (before, after)]
    old, new = ([token.strip() for token in side] for side in tokens)
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    old_middle, new_middle = (side[head : len(side) - tail][:_MOST_TOKENS] for side in (old, new))
    matcher = SequenceMatcher(None, old_middle, new_middle, autojunk=False)
    blocks = [(head + in_old, head + in_new, size) for in_old, in_new, size in matcher.get_matching_blocks()]
    blocks = [(0, 0, head), *blocks, (len(old) - tail, len(new) - tail, tail)]
    return (
        _spans(tokens[0], [(start, size) for start, _, size in blocks]),
        _spans(tokens[1], [(start, size) for _, start, size in blocks]),
    )


def _common_start(old: list[str], new: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _spans(tokens: list[str], matches: list[tuple[int, int]]) -> list[Span]:
    spans, done = [], 0
    for start, size in matches:
        spans += [("".join(tokens[done:start]), True), ("".join(tokens[start : start + size]), False)]
        done = start + size
    return [span for span in spans if span[0]]
