"""Regrouping the questions by other columns."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from gate import cells, p_values, uncertainty
from gate.cells import Codes
from gate.metrics import Figures, Slice, slices
from gate.names import fold
from gate.paired import Paired, Side
from gate.run import Run
from gate.uncertainty import Change

MOST_SLICES = 200
_LONGEST_LABEL = 100
_BLANK = "(blank)"


@dataclass(frozen=True, eq=False)
class Grouping:
    codes: Codes
    names: list[str]


@dataclass(frozen=True)
class Row:
    part: Slice
    change: Change
    column: str | None = None
    """None for the policy's own groups."""

    @property
    def label(self) -> str:
        return self.part.name if self.column is None else slice_label(self.column, self.part.name)


def slice_label(column: str, name: str) -> str:
    return f"{column} = {name}"


def group_rows(figures: Figures) -> list[Row]:
    return _worst_first([Row(group, figures.uncertainty.groups[group.name]) for group in figures.groups])


def groupings(paired: Paired, question_set: Run | None = None) -> dict[str, Grouping]:
    """The columns that describe the questions.

    One that differs between the runs or between trials, such as a score, is left out: slicing by an outcome
    finds falls where there are none.
    """
    found: dict[str, list[Grouping | None]] = {}
    for side in (*paired.sides, *_as_side(paired, question_set)):
        for name, grouping in _by_column(paired, side):
            found.setdefault(name, []).append(grouping)
    return {
        name: first
        for name, (first, *others) in found.items()
        if first is not None and all(other is not None and _same(first, other) for other in others)
    }


def slice_rows(paired: Paired, by_column: dict[str, Grouping]) -> list[Row]:
    """Every slice of every column, with p-values corrected for all of them together."""
    rows = [
        Row(part, change, column)
        for column, grouping in by_column.items()
        for part, change in zip(
            slices(paired, grouping.codes, grouping.names),
            uncertainty.changes(paired, grouping.codes, len(grouping.names)),
            strict=True,
        )
    ]
    corrected = p_values.holm(np.array([row.change.p for row in rows])).tolist()
    return _worst_first([replace(r, change=replace(r.change, p_holm=p)) for r, p in zip(rows, corrected, strict=True)])


def _as_side(paired: Paired, question_set: Run | None) -> Iterator[Side]:
    """The question set's rows, lined up with the questions that are shown."""
    if question_set is None:
        return
    for field in ("id", "question"):
        if (ids := question_set.text(field)) is not None:
            rows = pc.index_in(paired.ids, ids.combine_chunks())
            if not rows.null_count:
                every = np.arange(len(paired), dtype=np.int32)
                yield Side(every, every >= 0, None, None, run=question_set, rows=rows.to_numpy())
                return


def _worst_first(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (float(row.part.change), row.change.p))


def _same(first: Grouping, other: Grouping) -> bool:
    return list(map(fold, first.names)) == list(map(fold, other.names)) and np.array_equal(first.codes, other.codes)


def _by_column(paired: Paired, side: Side) -> Iterator[tuple[str, Grouping | None]]:
    if side.run is None:
        return
    data = side.run.table.data
    used = {column.spec.column for field, column in side.run.columns.found.items() if field != "user"}
    for name, column in zip(data.column_names, data.columns, strict=True):
        if name and name not in used:
            grouping = None
            with suppress(OverflowError):
                cells.labels(column.slice(0, 2 * MOST_SLICES), MOST_SLICES)  # Refuses free text before reading it all.
                grouping = _per_question(paired, side, *cells.labels(column, MOST_SLICES))
            yield name, grouping


def _per_question(paired: Paired, side: Side, codes: Codes, names: list[str]) -> Grouping | None:
    codes = (codes if side.rows is None else codes[side.rows]) + 1
    per_question = np.zeros(len(paired), np.int32)
    per_question[side.question] = codes
    used = np.bincount(per_question, minlength=len(names) + 1) > 0
    kept = [name for name, is_used in zip([_BLANK, *names], used, strict=True) if is_used]
    fits = 2 <= len(kept) <= len(paired) / 2 and max(map(len, kept)) <= _LONGEST_LABEL
    if not fits or (per_question[side.question] != codes).any():
        return None
    return Grouping((np.cumsum(used) - 1).astype(np.int32)[per_question], kept)
