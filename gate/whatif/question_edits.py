"""Editing single questions, on a copy of the paired table. Values are text, as a visitor reads and types them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from gate.base.display import shorten
from gate.base.limits import MAX_SCORE
from gate.base.measures import LATENCY, OK, Measure
from gate.base.names import ROLE_WORDS
from gate.base.numbers import number_text, read_float
from gate.explore.question_list import QuestionList, result_word
from gate.pairing.table import Counts, Paired, Side
from gate.rules import settings
from gate.runs.flags import NO, YES

Edits = Mapping[tuple[str, str], str]
"""The new value, by question id and field: one of `TITLES`, or a score's, as in "base.scores.NAME"."""

TITLES = {
    "base.ok": "Baseline result",
    "candidate.ok": "Candidate result",
    "critical": "Critical",
    "base.latency": "Baseline latency",
    "candidate.latency": "Candidate latency",
    "candidate.leak": "Candidate leaked",
}
_YES_NO = ("yes", "no")


@dataclass(frozen=True)
class Cell:
    recorded: str
    """Blank where there is a gap, or the trials differ."""
    choices: tuple[str, ...] = ()
    """Empty for a number, which is typed."""
    unit: str = ""


def matching(questions: QuestionList, words: str) -> Counts:
    """In reading order, after the question of exactly this id: "7" is part of thousands of others."""
    if not words:
        return questions.order
    found = questions.order[questions.search(words)[questions.order]]
    exact = found == pc.index(questions.paired.ids, words).as_py()
    return np.concatenate([found[exact], found[~exact]])


def cells_of(paired: Paired, name: str) -> dict[str, Cell]:
    """What can be edited. A column or a score that the runs lack cannot: only a new evaluation supplies it."""
    question, cells = _position(paired, name), {}
    if paired.critical is not None:
        cells["critical"] = Cell("yes" if paired.critical[question] else "no", _YES_NO)
    for role, side in zip(("base", "candidate"), paired.sides, strict=True):
        trials = np.flatnonzero(side.question == question)
        if paired.has_pass_rates and len(scored := _scored(side, trials)):
            results = _results(len(scored))
            cells[f"{role}.ok"] = Cell(results[int(side.ok[scored].sum())], results)
        if latency := side.values.get(LATENCY):
            cells[f"{role}.latency"] = Cell(_recorded(latency.numbers[trials]), unit=latency.unit)
        for measure in editable_scores(paired):
            if not side.values[measure].gaps[trials].any():
                cells[f"{role}.{measure.key}"] = Cell(_recorded(side.values[measure].numbers[trials]))
        if side.leak is not None and role == "candidate":
            flags = side.leak[trials]
            cells["candidate.leak"] = Cell("yes" if YES in flags else "no" if (flags == NO).all() else "", _YES_NO)
    return {field: cells[field] for field in TITLES if field in cells} | cells


def editable_scores(paired: Paired) -> list[Measure]:
    """Costs too. A score with a pass mark counts through the result, which is edited in its place."""
    return [measure for measure in paired.measures if measure.table == "costs" or measure.tolerance is not None]


def title_of(field: str) -> str:
    if field in TITLES:
        return TITLES[field]
    role, _table, name = field.split(".", 2)
    return f"{ROLE_WORDS[role].capitalize()} {shorten(name, 40)}"


def applicable(paired: Paired, edits: Edits) -> Edits:
    """An edit rests while the policy reads no such cell, as when the only pass mark is taken away."""
    cells = {(name, field): cells_of(paired, name).get(field) for name, field in edits}
    return {
        key: value
        for key, value in edits.items()
        if (cell := cells[key]) and (value in cell.choices or not cell.choices)
    }


def mistakes(edits: Edits) -> dict[tuple[str, str], str]:
    """Each message continues the name of its field."""
    found = {}
    for (name, field), value in edits.items():
        try:
            _number(field, value)
        except ValueError as error:
            found[name, field] = str(error)
    return found


def subject(name: str, field: str) -> str:
    title = title_of(field)
    return f"{shorten(name, 40)}: {title[0].lower()}{title[1:]}"


def described(paired: Paired, edits: Edits) -> list[str]:
    lines = []
    for (name, field), value in edits.items():
        cell = cells_of(paired, name)[field]
        before = f"from {cell.recorded} " if cell.recorded else "set "
        lines.append(f"{subject(name, field)} {before}to {shorten(value, 30)} {cell.unit}".strip())
    return lines


def edited(paired: Paired, edits: Edits) -> Paired:
    """The edits must have no mistakes. No array of `paired` is written to."""
    for (name, field), value in edits.items():
        question = _position(paired, name)
        if field == "critical":
            paired = replace(paired, critical=_with(paired.critical, question, value == "yes"))
        elif field.startswith("base."):
            paired = replace(paired, base=_edited_side(paired.base, question, field, value))
        else:
            paired = replace(paired, candidate=_edited_side(paired.candidate, question, field, value))
    return paired


def _edited_side(side: Side, question: int, field: str, value: str) -> Side:
    trials = np.flatnonzero(side.question == question)
    key = field.partition(".")[2]
    if (number := _number(field, value)) is not None:
        measure = next(measure for measure in side.values if measure.is_judged and measure.key == key)
        return side.edited(measure, trials, number)
    if key == "leak":
        return replace(side, leak=_with(side.leak, trials, YES if value == "yes" else NO))
    scored = _scored(side, trials)
    return side.edited(OK, scored, np.arange(len(scored)) < _results(len(scored)).index(value))


def _number(field: str, value: str) -> float | None:
    """None for a field that is chosen and not typed."""
    if field in TITLES:
        return float(settings.positive(value)) if field.endswith(".latency") else None
    if abs(found := settings.number(value)) >= MAX_SCORE:
        raise ValueError(f"must be smaller than {MAX_SCORE:g}")
    return float(found)


def _recorded(numbers: np.ndarray) -> str:
    first, *others = np.unique(numbers).tolist()
    return "" if others or math.isnan(first) else number_text(read_float(first, "decimal"))


def _with(values: np.ndarray | None, where: int | Counts, value: object) -> np.ndarray:
    assert values is not None
    copy = values.copy()
    copy[where] = value
    return copy


def _position(paired: Paired, name: str) -> int:
    position = int(pc.index(paired.ids, name).as_py())
    if position < 0:
        raise KeyError(name)
    return position


def _scored(side: Side, trials: Counts) -> Counts:
    return trials[~side.values[OK].gaps[trials]]


def _results(trials: int) -> tuple[str, ...]:
    return tuple(result_word(passes, trials) for passes in range(trials + 1))
