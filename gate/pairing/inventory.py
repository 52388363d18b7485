"""Every column of two runs, with its role. A pass rests on this: a column that needs a role and has none stops it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pyarrow as pa

from gate.base import name_hints, names
from gate.base.cell_words import NOTHING_WORDS, PASS_WORDS
from gate.pairing.identity import Index
from gate.runs import cells
from gate.runs.cells import Codes, Mask
from gate.runs.columns import Column, every_column
from gate.runs.flags import NO, YES, Flags, holds_something, is_yes_no, read_flags, read_gist
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run

# A 4xx may be the right answer, as a refused permission is.
_FIRST_SERVER_ERROR = 500


class Role(StrEnum):
    FIELD = "field"
    CHOOSES_ROWS = "chooses rows"
    IGNORED = "ignored"
    TOOL = "the tool's own"
    FACT = "fact"
    TRAIT = "trait"
    REPEATS_OK = "repeats ok"
    NUMBER = "number"
    TEXT = "text"
    EMPTY = "empty"
    NOT_COMPARED = "not compared"
    """A yes/no column of runs that cannot be paired, so that nothing shows yet whether it needs a role."""
    MAYBE_LEAK = "may report leaks"
    MAYBE_ERROR = "may report errors"
    MAYBE_RESULT = "may be a result"
    MAYBE_SCORE = "may be the real score"


Sides = Mapping[Run, Column]


@dataclass(frozen=True, eq=False)
class InventoryEntry:
    columns: Sides
    """In each run that has it."""
    role: Role
    field: str | None = None

    @property
    def column(self) -> Column:
        """The candidate's, if it has one."""
        return list(self.columns.values())[-1]

    @property
    def is_open(self) -> bool:
        """It needs a role from the policy."""
        return self.role in (Role.MAYBE_LEAK, Role.MAYBE_ERROR, Role.MAYBE_RESULT, Role.MAYBE_SCORE)

    @property
    def run(self) -> Run:
        return list(self.columns)[-1]


def take_inventory(runs: Sequence[Run], index: Index, plan: ReadingPlan) -> list[InventoryEntry]:
    """`runs` are the baseline and then the candidate, as far as they could be read."""
    by_name: dict[tuple[str, int], dict[Run, Column]] = {}
    for run in runs:
        seen: dict[str, int] = {}
        # Two columns that the policy names for the two sides are one entry.
        twins = {
            own.name: str(own.spec) for found in run.columns.found.values() for own in found if own.spec.baseline_column
        }
        for column in every_column(run.table):
            key = twins.get(column.name) or names.words(column.name) or column.name
            seen[key] = seen.get(key, 0) + 1
            by_name.setdefault((key, seen[key]), {})[run] = column
    can_compare = len(runs) == 2 and all(run in index.questions for run in runs)
    comparer = _Comparer(runs, index) if can_compare else None
    return [entry for sides in by_name.values() for entry in _entries(sides, runs, comparer, plan)]


def failed_calls(run: Run, column: Column) -> Mask:
    """The rows that have an error and a result. One whose result is blank is unscored, as it should be."""
    if name_hints.suggests_an_http_status(column.name):
        return (cells.floats(cells.text(column.values)) >= _FIRST_SERVER_ERROR) & ~run.unscored
    return holds_something(column.values, (*NOTHING_WORDS, *PASS_WORDS)) & ~run.unscored


def _entries(
    sides: Sides, runs: Sequence[Run], comparer: "_Comparer | None", plan: ReadingPlan
) -> Iterator[InventoryEntry]:
    """Two where only one run reads the column as a field."""
    fields = {run: field for run, column in sides.items() if (field := _field_of(run, column))}
    for field in dict.fromkeys(fields.values()):
        yield InventoryEntry({run: sides[run] for run in fields if fields[run] == field}, Role.FIELD, field)
    if others := {run: column for run, column in sides.items() if run not in fields}:
        yield InventoryEntry(others, _given_role(others, plan) or _role_by_content(others, runs, comparer))


def _field_of(run: Run, column: Column) -> str | None:
    disputed = (field for field, rivals in run.columns.rivals.items() if column.name in (own.name for own in rivals))
    return run.columns.in_use.get(column.name) or next(disputed, None)


def _given_role(sides: Sides, plan: ReadingPlan) -> Role | None:
    if any(names.is_among(column.name, plan.ignore) for column in sides.values()):
        return Role.IGNORED
    if any(column.name in run.selection.chosen_by for run, column in sides.items()):
        return Role.CHOOSES_ROWS
    return None


def _role_by_content(sides: Sides, runs: Sequence[Run], comparer: "_Comparer | None") -> Role:
    name = next(iter(sides.values())).name
    if runs[-1] in sides and sides[runs[-1]].name in runs[-1].unsettled:
        return Role.MAYBE_LEAK
    if all(column.name in run.table.accounted for run, column in sides.items()):
        return Role.TOOL
    filled = {run: column for run, column in sides.items() if not cells.is_empty(column.values)}
    if not filled:
        return Role.EMPTY
    may_report_errors = name_hints.suggests_an_error(name) or name_hints.suggests_an_http_status(name)
    if may_report_errors and any(failed_calls(*side).any() for side in filled.items()):
        return Role.MAYBE_ERROR
    if names.fact_name(name) and all(len(cells.distinct(column.values)[1]) == 1 for column in filled.values()):
        return Role.FACT
    # Its errors, if it has any, are on rows that are unscored.
    is_settled = name_hints.suggests_an_error(name)
    together = _together(list(filled.values()))
    if not is_settled and is_yes_no(together):
        return comparer.role_of_yes_no(filled) if comparer else Role.NOT_COMPARED
    if comparer and name_hints.suggests_a_score(name) and _ok_may_mean_the_call(runs[-1]) and comparer.differs(filled):
        return Role.MAYBE_SCORE
    return Role.NUMBER if cells.is_numeric(together) else Role.TEXT


def _ok_may_mean_the_call(candidate: Run) -> bool:
    chosen_by_name = "ok" not in candidate.columns.mapped and "ok" not in candidate.table.fields
    no_score_is_judged = not any(measure.table == "scores" for measure in candidate.scores)
    return (
        chosen_by_name
        and no_score_is_judged
        and candidate.ok_as_judged is not None
        and bool((candidate.ok_as_judged == YES).all())
    )


def _together(columns: Sequence[Column]) -> pa.ChunkedArray:
    same_type = len({column.values.type for column in columns}) == 1
    parts = [column.values if same_type else cells.text(column.values) for column in columns]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


class _Comparer:
    """Columns of two runs, question by question. The order of a question's trials does not count."""

    def __init__(self, runs: Sequence[Run], index: Index) -> None:
        self._runs, self._index = runs, index

    def role_of_yes_no(self, sides: Sides) -> Role:
        if not self.differs(sides):
            return Role.TRAIT
        gists = {run: read_gist(column.values) for run, column in sides.items()}
        # Beside an ok that never varies, any column that never varies would seem to repeat it or its opposite.
        ok_varies = {YES, NO} <= {
            value for run in sides if run.ok_as_judged is not None for value in (YES, NO) if value in run.ok_as_judged
        }
        says_passed = all(cells.is_one_of(cells.sample(column.values), PASS_WORDS).all() for column in sides.values())
        is_named_ok = names.field_of(next(iter(sides.values())).name) == "ok"
        for passing in (YES, NO) if ok_varies and not is_named_ok else (YES,):
            if (ok_varies or says_passed or is_named_ok) and all(
                _repeats_ok(run, gists[run], passing) for run in sides
            ):
                return Role.REPEATS_OK
        return Role.MAYBE_RESULT

    def differs(self, sides: Sides) -> bool:
        if len(sides) < 2:
            return True
        codes, values = cells.distinct(_together(list(sides.values())))
        meanings = np.split(_meanings(values)[codes], [len(self._runs[0])])
        counts = [self._index.rows_per_question(run) for run in self._runs]
        in_both = counts[0] == counts[1]
        keys = []
        for run, own in zip(self._runs, meanings, strict=True):
            questions = self._index.questions[run]
            keys.append(np.sort((questions.astype(np.int64) * (len(values) + 2) + own)[in_both[questions]]))
        return not np.array_equal(keys[0], keys[1])


def _meanings(values: pa.ChunkedArray) -> Codes:
    """A code for each value, shared by those that only differ in spelling, such as 1.0, 1 and TRUE."""
    flags, numbers = read_flags(values), cells.floats(values)
    first_alike = np.where(np.isfinite(numbers), _first_of_each(numbers), _first_of_each(cells.distinct(values)[0]))
    return np.where(flags >= 0, flags, first_alike + 2).astype(np.int32)


def _first_of_each(keys: np.ndarray) -> Codes:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse].astype(np.int32)


def _repeats_ok(run: Run, flags: Flags, passing: int) -> bool:
    if run.ok_as_judged is None:
        return False
    scored = run.ok_as_judged >= 0
    return np.array_equal(flags[scored], np.where(run.ok_as_judged[scored] == YES, passing, 1 - passing))
