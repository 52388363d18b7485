"""Text columns with a few values that change between the runs, such as the kind of a failure."""

from collections.abc import Iterator

import numpy as np

from gate.base import name_hints
from gate.explore.grades import Grades, grades_of
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.pairing.inventory import InventoryEntry
from gate.pairing.table import Counts, Side
from gate.runs.cells import Codes
from gate.runs.contents import Kind
from gate.runs.withholding import HIDDEN, Withholding, is_credential, is_label

MIXED = "(trials differ)"


def label_columns(decision: Decision, questions: QuestionList) -> Iterator[tuple[str, Grades]]:
    paired = questions.paired
    for profile in (entry.profile for entry in decision.inventory if _is_a_label(entry, paired.withholding)):
        assert profile.categories is not None
        names, by_run = profile.categories.names, zip(paired.sides, profile.categories.codes, strict=True)
        by_question = np.stack([_per_question(side, own, len(paired), mixed=len(names)) for side, own in by_run])
        assert paired.withholding is not None
        is_text = name_hints.suggests_prose(profile.name) or not all(map(is_label, names))
        hidden = questions.withheld if is_text or paired.withholding.all_answers else paired.secret
        grades = grades_of([*names, MIXED], by_question, hidden)
        shown = [pair for pair in grades.moves.values() if grades.names[pair[0]] != HIDDEN]
        if any(before != after for before, after in shown) and not any(is_credential("", own) for own in grades.names):
            yield profile.name, grades


def _is_a_label(entry: InventoryEntry, withholding: Withholding | None) -> bool:
    """No rule watches the grader's reason, but one with a few values is worth a look."""
    profile = entry.profile
    is_a_reason = entry.role == "reason" and len(profile.columns) == 2 and not profile.is_constant
    if withholding is None or not (entry.may_hold_results or is_a_reason) or profile.kind != Kind.LABEL:
        return False
    if name_hints.suggests_a_disclosure(profile.name) or is_credential(profile.name, ""):
        return False
    return all(withholding.column_name(run.table, own) == own.name for run, own in profile.columns.items())


def _per_question(side: Side, by_row: Codes, questions: int, mixed: int) -> Counts:
    by_trial = by_row if side.rows is None else by_row[side.rows]
    codes = np.zeros(questions, np.int64)
    codes[side.question] = by_trial
    codes[side.question[codes[side.question] != by_trial]] = mixed
    return codes
