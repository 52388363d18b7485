"""What the files say about each question, merged into one answer, and where they disagree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.names import fold
from gate.base.problems import Problem
from gate.pairing.identity import Index
from gate.runs import cells
from gate.runs.cells import Codes, Mask
from gate.runs.flags import INVALID, NO, YES, Flags
from gate.runs.run import Run

ONLY_GROUP = "all"
COMPARED_TEXTS = ("question", "expected", "user")

_UNSTATED = -1
_REMEDY = "Run both systems on the same questions, frozen beforehand, and leave their labels as they were."


@dataclass(frozen=True, eq=False)
class QuestionFields:
    group: Codes
    group_names: list[str]
    has_groups: bool
    critical: Mask | None
    problems: list[Problem]


def merge_fields(index: Index) -> QuestionFields:
    """The first file to state a value sets it, so the baseline's spelling is kept."""
    runs = list(index.questions)
    # What one file states ambiguously, another file cannot settle.
    disputed = {field for run in runs for field in run.columns.rivals}
    spellings: dict[str, str] = {}
    grouped = {run: run.group for run in runs if run.group and "group" not in disputed}
    for _, names in reversed(grouped.values()):
        spellings |= {fold(name): name for name in names}
    position = {key: code for code, key in enumerate(sorted(spellings))}
    stated = {
        run: np.array([*(position[fold(name)] for name in names), _UNSTATED], np.int32)[codes]
        for run, (codes, names) in grouped.items()
    }
    group, problems = _merge(index, "group", stated)
    for run, codes in stated.items():
        # A skipped test may carry no fields at all; those then come from the other run.
        blank = index.having(run, (codes == _UNSTATED) & (~run.unscored | (group[index.questions[run]] == _UNSTATED)))
        problems += index.report(blank, "blank_group", run.name, "with a blank group", "Give every question a group.")
    marks = {run: _marks(run.critical, run.unscored) for run in runs if run.critical is not None}
    critical, disagreements = _merge(index, "critical", marks)
    problems += disagreements
    for field in COMPARED_TEXTS:
        if not (field == "question" and index.by_text):
            problems += _compare_text(index, field)
    return QuestionFields(
        group=group if stated else np.zeros(len(index.ids), np.int32),
        group_names=[spellings[key] for key in position] or [ONLY_GROUP],
        has_groups=bool(stated),
        critical=critical == YES if any(map(_says_what_is_critical, marks)) and "critical" not in disputed else None,
        problems=problems,
    )


def _says_what_is_critical(run: Run) -> bool:
    """A written no says that a question is not critical. Blanks alone, or a test that nothing meets, say nothing."""
    assert run.critical is not None
    is_tested = any(spec.test for spec in run.columns.specs_of("critical"))
    return YES in run.critical or (NO in run.critical and not is_tested)


def _marks(critical: Flags, unscored: Mask) -> Flags:
    marks: Flags = (critical == YES).astype(np.int8)
    marks[(critical == INVALID) | (critical < 0) & unscored] = _UNSTATED
    return marks


def _merge(index: Index, field: str, stated: Mapping[Run, np.ndarray]) -> tuple[Codes, list[Problem]]:
    merged = np.full(len(index.ids), _UNSTATED, np.int32)
    for run, values in stated.items():
        if merged.min() == _UNSTATED:
            rows = (values != _UNSTATED) & (merged[index.questions[run]] == _UNSTATED)
            merged[index.questions[run][rows]] = values[rows]
    problems: list[Problem] = []
    for run, values in stated.items():
        differs = (values != _UNSTATED) & (values != merged[index.questions[run]])
        problems += _differing(index, run, next(iter(stated)), field, differs)
    return merged, problems


def _compare_text(index: Index, field: str) -> Iterator[Problem]:
    texts = {run: text for run in index.questions if (text := run.text(field)) is not None}
    if len(texts) < 2:
        return
    # Each question's reference row, counted through all the files; the first file and filled cells win.
    reference = np.zeros(len(index.ids), np.int64)
    starts = np.cumsum([0, *map(len, texts.values())])
    for filled_only in (False, True):
        for start, (run, text) in reversed(list(zip(starts, texts.items(), strict=False))):
            rows = np.flatnonzero(cells.mask(text.is_valid())) if filled_only else np.arange(len(text))
            reference[index.questions[run][rows]] = start + rows
    together = pa.chunked_array([chunk for text in texts.values() for chunk in text.chunks]).cast(pa.large_string())
    for run, text in texts.items():
        wanted = together.take(reference[index.questions[run]])
        differs = cells.mask(pc.not_equal(text, wanted))
        rows = np.flatnonzero(differs)
        differs[rows] = cells.mask(pc.not_equal(cells.respelled(text.take(rows)), cells.respelled(wanted.take(rows))))
        differs |= cells.mask(text.is_null()) & cells.mask(wanted.is_valid()) & ~run.unscored
        yield from _differing(index, run, next(iter(texts)), field, differs)


def _differing(index: Index, run: Run, first: Run, field: str, rows: Mask) -> Iterator[Problem]:
    other = "one row to another" if run is first else first.name
    message = f'whose "{field}" differs from {other}'
    return index.report(index.having(run, rows), f"differing_{field}", run.name, message, _REMEDY)
