"""Which of the files, sheets, lists and rows make up a run, and what became of all the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np
import pyarrow as pa

from gate.base import names
from gate.base.problems import UnreadableError
from gate.readers.table import FILE, Part, Table
from gate.runs import cells, parts
from gate.runs.cells import Mask
from gate.runs.columns import lookup
from gate.runs.flags import equals
from gate.runs.joining import joined
from gate.runs.reading_plan import ReadingPlan
from gate.runs.totals import rows_of_totals

Why = Literal["another run", "no run", "narrowed", "ignored", "notes", "totals", "unread"]


@dataclass(frozen=True, eq=False)
class LeftOut:
    table: Table
    why: Why
    whole: bool
    """A whole file, sheet or list, and not just some of its rows."""
    cause: str = ""
    """For one that is unread, why it could not be read with the rest."""


@dataclass(frozen=True, eq=False)
class Selection:
    table: Table
    read: tuple[Part, ...]
    left_out: tuple[LeftOut, ...]
    chosen_by: frozenset[str]
    """The columns that say which rows belong."""


class NoSuchRowsError(ValueError):
    """A condition of [where] names a column that no table has, or a value that no row has."""

    def __init__(self, tables: Sequence[Table], column: str, value: str) -> None:
        super().__init__(column)
        self.tables, self.column, self.value = tables, column, value


def with_part_names(file: Table) -> list[Table]:
    """The file's tables. Each part gains a column of its name, by which a policy can choose or group."""
    tables = file.tables
    kinds = {kind for table in tables if table.part for kind in table.part.labels}
    free = {kind for kind in kinds if not any(lookup(table.data, kind) for table in tables)}

    def labelled(table: Table) -> Table:
        data = table.data
        for kind, name in table.part.labels.items() if table.part else ():
            data = data.append_column(kind, pa.repeat(name, len(data))) if kind in free else data
        return replace(table, data=data)

    return [labelled(table) for table in tables]


def select(
    tables: Sequence[Table], plan: ReadingPlan, choosing: Mapping[str, str], narrowing: Mapping[str, str]
) -> Selection:
    """`choosing` says which rows are this run's at all, and `narrowing` which of its questions count."""
    left_out = [_rowless(own, own.part, plan) for own in tables if own.part and _may_only_look_empty(own, own.part)]
    totals = {
        table: np.arange(len(table.data)) >= len(table.data) - size
        for table in tables
        if (size := rows_of_totals(table))
    }
    for table, rows in totals.items():
        left_out += _some_of(table, rows, "totals")
    tables = [_rows_of(table, ~totals[table]) if table in totals else table for table in tables]
    chosen = chosen_rows(tables, choosing)
    for table, rows in zip(tables, chosen, strict=True):
        left_out += _of_other_runs(table, ~rows, choosing, plan)
    tables = [_rows_of(table, rows) for table, rows in zip(tables, chosen, strict=True) if rows.any()]
    chosen = chosen_rows(tables, narrowing)
    for table, rows in zip(tables, chosen, strict=True):
        left_out += _some_of(table, ~rows, "narrowed")
    tables = [_rows_of(table, rows) for table, rows in zip(tables, chosen, strict=True) if rows.any()]
    ignored = [table for table in tables if table.part and table.part.is_among(plan.ignore)]
    if len(ignored) == len(tables):
        raise UnreadableError("the policy ignores all that it holds", "Take the one with the results out of ignore.")
    left_out += [LeftOut(table, "ignored", whole=True) for table in ignored]
    sorting = parts.sort([table for table in tables if table not in ignored], plan, [*choosing, *narrowing])
    left_out += [LeftOut(table, "notes", whole=True) for table in sorting.notes]
    left_out += [LeftOut(table, "unread", whole=True, cause=cause) for table, cause in sorting.unread.items()]
    read = tuple(table.part for table in sorting.read if table.part)
    for refusal in filter(None, (part.refusal for part in read)):
        raise refusal
    whole = joined(sorting.read)
    chosen_by = [name for column in (*choosing, *narrowing) for name, _ in lookup(whole.data, column)]
    return Selection(
        whole, read, tuple(left_out), frozenset([*chosen_by, *(kind for part in read for kind in part.labels)])
    )


def chosen_rows(tables: Sequence[Table], where: Mapping[str, str]) -> list[Mask]:
    """For each table. One that lacks a column keeps its rows, and is then not laid out like those that have it."""
    chosen = [np.ones(len(table.data), bool) for table in tables]
    for name, wanted in where.items():
        found = False
        for table, rows in zip(tables, chosen, strict=True):
            matches = lookup(table.data, name)
            if len(matches) > 1:
                raise UnreadableError(f'it has no single column "{name}" to choose rows by', "Rename all but one.")
            for _, column in matches:
                rows &= _matching(column, wanted)
                found |= bool(rows.any())
        if not found:
            raise NoSuchRowsError(tables, name, wanted)
    return chosen


def _may_only_look_empty(table: Table, part: Part) -> bool:
    """As a file that cannot be read does, and a sheet of results whose formulas were never worked out."""
    headings = [name for name in table.data.column_names if name not in part.labels]
    is_of_formulas = part.refusal is not None and (not headings or any(map(names.field_of, headings)))
    return not len(table.data) and (part.kind == FILE or is_of_formulas)


def _rowless(table: Table, file: Part, plan: ReadingPlan) -> LeftOut:
    if file.is_among(plan.ignore):
        return LeftOut(table, "ignored", whole=True)
    return LeftOut(table, "unread" if file.refusal else "notes", whole=True, cause=str(file.refusal or ""))


def _some_of(table: Table, rows: Mask, why: Why) -> list[LeftOut]:
    return [LeftOut(_rows_of(table, rows), why, whole=bool(rows.all()))] if rows.any() else []


def _of_other_runs(table: Table, rows: Mask, choosing: Mapping[str, str], plan: ReadingPlan) -> list[LeftOut]:
    """A row that names no run is not another run's, and nor is a sheet that lists leaks and has no results."""
    if not rows.any():
        return []
    if rows.all() and table.part and not table.part.is_among(plan.ignore) and parts.only_lists_leaks(table, plan):
        return _some_of(table, rows, "no run")
    unnamed = rows.copy()
    for name, wanted in choosing.items():
        for _, column in lookup(table.data, name):
            unnamed &= _matching(column, wanted) | cells.mask(cells.text(column).is_null())
    return [*_some_of(table, rows & ~unnamed, "another run"), *_some_of(table, unnamed, "no run")]


def _matching(column: pa.ChunkedArray, wanted: str) -> Mask:
    codes, values = cells.distinct(column)
    spellings = [cell or "" for cell in values.to_pylist()]
    hits = [names.fold(cell) == names.fold(wanted) for cell in spellings]
    # A typed true matches a stored 1, but only where nothing is spelled as it was typed.
    return np.asarray(np.array(hits if any(hits) else [equals(cell, wanted) for cell in spellings], bool)[codes])


def _rows_of(table: Table, rows: Mask) -> Table:
    if rows.all():
        return table
    data = table.data.filter(rows)
    # A column that only other providers fill is absent from this run, and not blank in it.
    kept = [
        position
        for position, column in enumerate(data.columns)
        if column.null_count < len(data) or table.data.column(position).null_count == len(table.data)
    ]
    data = data.select(kept)
    error_column = table.error_column if table.error_column in data.column_names else None
    return replace(table, data=data, error_column=error_column, grading=list(compress(table.grading, rows)))
