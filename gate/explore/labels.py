"""Text columns with a few values that change between the runs, such as the kind of a failure."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from gate.base import name_hints
from gate.explore.grades import BLANK, MOST_GRADES, Grades, grades_of
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.pairing.inventory import InventoryEntry, Role
from gate.pairing.table import Counts, Side
from gate.runs import cells
from gate.runs.cells import Codes
from gate.runs.withholding import HIDDEN, is_credential

MIXED = "(trials differ)"

_ROLES = (Role.TEXT, Role.IGNORED, Role.TOOL, Role.MAYBE_RESULT, Role.MAYBE_SCORE)
_FIELDS = ("ok", "reason")
_LONGEST_LABEL = 40
_MOST_SPELLINGS = 4 * MOST_GRADES


def label_columns(decision: Decision, questions: QuestionList) -> Iterator[tuple[str, Grades]]:
    for entry in decision.inventory:
        is_a_measure = entry.field == "ok" or entry.role == Role.TOOL or entry.column.name in decision.measures
        grades = _read(questions, entry) if _may_hold_labels(questions, entry) else None
        # As labels, a measure's yes and no would only repeat it.
        if grades and _is_a_result(grades, fewest=3 if is_a_measure else 1):
            yield entry.column.name, grades


def _may_hold_labels(questions: QuestionList, entry: InventoryEntry) -> bool:
    name, withholding = entry.column.name, questions.paired.withholding
    if len(entry.columns) < 2 or withholding is None or not (entry.role in _ROLES or entry.field in _FIELDS):
        return False
    if name_hints.suggests_a_disclosure(name) or is_credential(name, ""):
        return False
    for run, column in entry.columns.items():
        # A sample refuses free text before all of it is read.
        if not 0 < len(cells.sample(column.values).unique()) <= _MOST_SPELLINGS or cells.is_numeric(column.values):
            return False
        if withholding.column_name(run.table, column) != column.name:
            return False
    return True


def _read(questions: QuestionList, entry: InventoryEntry) -> Grades | None:
    paired = questions.paired
    base, candidate = (cells.text(column.values).cast(pa.large_string()) for column in entry.columns.values())
    together = pa.chunked_array([*base.chunks, *candidate.chunks], pa.large_string())
    try:
        codes, names = cells.labels(together, _MOST_SPELLINGS)
    except OverflowError:
        return None
    by_run = zip(paired.sides, np.split(codes, [len(base)]), strict=True)
    by_question = np.stack([_per_question(side, own, len(paired), mixed=len(names)) for side, own in by_run])
    return grades_of([*names, MIXED], by_question, questions.withheld)


def _per_question(side: Side, by_row: Codes, questions: int, mixed: int) -> Counts:
    by_trial = by_row if side.rows is None else by_row[side.rows]
    codes = np.zeros(questions, np.int64)
    codes[side.question] = by_trial
    codes[side.question[codes[side.question] != by_trial]] = mixed
    return codes


def _is_a_result(grades: Grades, fewest: int) -> bool:
    """One that never differs describes the question, and one with a single value in each run is a fact about it."""
    labels = set(grades.names) - {BLANK, HIDDEN, MIXED}
    # Labels repeat. In a small run, short free text has few values too.
    if not fewest <= len(labels) <= min(MOST_GRADES, max(4, len(grades.base) // 3)):
        return False
    if any(len(name) > _LONGEST_LABEL or is_credential("", name) for name in grades.names):
        return False
    shown = [pair for pair in grades.moves.values() if grades.names[pair[0]] != HIDDEN]
    return len(shown) > 1 and any(before != after for before, after in shown)
