"""Which of a table's columns holds each field. Between two plausible ones, nothing is guessed."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from gate.base import names
from gate.base.column_spec import ColumnMap, ColumnSpec
from gate.readers.records import cell_text, parse_cell
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.flags import YES, Flags, read_flags


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """As the file spells it; "" for the row number."""
    spec: ColumnSpec
    values: pa.ChunkedArray

    def flags(self, field: str) -> Flags:
        return read_flags(self.values, field, self.spec)


@dataclass(frozen=True, eq=False)
class Columns:
    found: Mapping[str, Sequence[Column]]
    """Only `ok`, `leak` and `critical` may have more than one."""
    rivals: Mapping[str, Sequence[Column]]
    """Fields that several columns claim."""
    absent: Mapping[str, Sequence[str]]
    """The columns that the policy names for a field, and that this table lacks."""
    mapped: frozenset[str]
    """Fields that are read where the policy says."""

    @property
    def in_use(self) -> dict[str, str]:
        """For each column that is read, its field."""
        return {column.name: field for field, columns in reversed(list(self.found.items())) for column in columns}

    def one(self, field: str) -> Column | None:
        return self.found[field][0] if field in self.found else None

    def names_of(self, field: str) -> list[str]:
        """The columns that a field is read from."""
        return [column.name for column in self.found.get(field, ())]

    def specs_of(self, field: str) -> list[ColumnSpec]:
        return [column.spec for column in self.found.get(field, ())]

    def only(self, fields: Container[str]) -> "Columns":
        return Columns(
            found={field: columns for field, columns in self.found.items() if field in fields},
            rivals={field: columns for field, columns in self.rivals.items() if field in fields},
            absent={field: lacking for field, lacking in self.absent.items() if field in fields},
            mapped=frozenset(field for field in self.mapped if field in fields),
        )


def find_columns(table: Table, mapping: ColumnMap, ignore: Collection[str] = ()) -> Columns:
    found: dict[str, list[Column]] = {}
    rivals, absent, mapped = {}, {}, set()
    scores = [field for field in mapping if field not in names.FIELDS]
    # A column that is judged as a score is not also taken for ok because of its name.
    taken = [spec.column_of(table.side) or "" for field in scores for spec in mapping[field]]
    for field in (*names.FIELDS, *scores):
        named = {spec: _mapped(table, spec) for spec in mapping.get(field, ())}
        if lacking := [spec.column_of(table.side) or "" for spec, matches in named.items() if not matches]:
            absent[field] = lacking
        # One policy serves files of several layouts, but two runs are never scored by different columns.
        if field == "ok" and lacking:
            continue
        if sources := [matches for matches in named.values() if matches]:
            mapped.add(field)
        else:
            sources = [
                _mapped(table, table.fields[field])
                if field in table.fields
                and not (field == "leak" and names.is_among(table.fields[field].column or "", ignore))
                else _obvious(table, field, [*ignore, *taken] if field == "ok" else ignore)
            ]
        # Among texts the first will do, unless the question has to serve as the identity.
        any_will_do = field in names.TEXT_FIELDS and (field != "question" or "id" in found)
        for first, *others in filter(None, sources):
            if field == "leak":
                found.setdefault(field, []).extend([first, *others])
            elif any_will_do or all(_same(field, first, other) for other in others):
                found.setdefault(field, []).append(_with_unit(first, table) if field == "latency" else first)
            else:
                rivals[field] = [first, *others]
    found = {field: columns for field, columns in found.items() if field not in rivals}
    return Columns(found=found, rivals=rivals, absent=absent, mapped=frozenset(mapped))


def every_column(table: Table) -> list[Column]:
    data = table.data
    return [
        Column(name, ColumnSpec(name), values) for name, values in zip(data.column_names, data.columns, strict=True)
    ]


def lookup(data: pa.Table, name: str) -> list[tuple[str, pa.ChunkedArray]]:
    """The columns that a name typed by a user stands for: exactly, as retyped, without its place, or in a cell."""
    retyped = names.words(name)
    for wanted, spelling in ((name, str), (retyped, names.words), (retyped, lambda own: names.words(names.bare(own)))):
        matches = [
            (own, data.column(i)) for i, own in enumerate(data.column_names) if wanted and spelling(own) == wanted
        ]
        if matches:
            return matches
    for own, column in zip(data.column_names, data.columns, strict=True):
        if name.startswith(f"{own}."):
            path = name.removeprefix(f"{own}.")
            codes, values = cells.distinct(column)
            items = [cell_text(_item(cell, path)) for cell in values.to_pylist()]
            if any(items) or path.partition(".")[0].isdecimal():
                return [(name, pa.chunked_array([pa.array(items, pa.string()).take(codes)]))]
    return []


def _item(value: Any, path: str) -> Any:
    """JSON may stand as text at any depth, and a key may have dots of its own."""
    if isinstance(value, str) and path == "0" and not value.startswith(("[", "{")):
        return value  # A list of one result is read as that result.
    if isinstance(value, str):
        value = parse_cell(value) if value.startswith("{") else cells.as_list(value)
    if isinstance(value, dict) and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, list):
        value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
    else:
        value = value.get(step) if isinstance(value, dict) else None
    return _item(value, rest) if rest and value is not None else value


def _mapped(table: Table, spec: ColumnSpec) -> list[Column]:
    wanted = spec.column_of(table.side)
    if wanted is None:
        return [Column("", spec, pa.chunked_array([pa.arange(1, table.data.num_rows + 1)]))]
    return [Column(name, spec, values) for name, values in lookup(table.data, wanted)]


def _obvious(table: Table, field: str, ignore: Collection[str]) -> list[Column]:
    named = [
        column
        for column in every_column(table)
        if names.field_of(column.name) == field and not names.is_among(column.name, ignore)
        # What a tool keeps among its inputs, such as a dataset's "correct" option, was there before any answer.
        if not (field == "ok" and table.fields and names.bare(column.name) != column.name)
    ]
    # A column of the file's own outranks one from inside a cell, and a field's own name outranks the others.
    best = [column for column in named if column.name not in table.unpacked] or named
    best = [column for column in best if names.is_own_name(column.name, field)] or best
    if field != "critical" or len(best) == len(named):
        return best
    unmarked = best[0].flags(field) != YES
    return best + [other for other in named if other not in best and (unmarked & (other.flags(field) == YES)).any()]


def _same(field: str, first: Column, other: Column) -> bool:
    if field in names.FLAG_FIELDS:
        return np.array_equal(first.flags(field), other.flags(field))
    same_unit = names.unit_of(first.name) == names.unit_of(other.name)
    return same_unit and bool(cells.text(first.values).equals(cells.text(other.values)))


def _with_unit(column: Column, table: Table) -> Column:
    by_tool = table.fields.get("latency")
    known = by_tool.unit if by_tool and by_tool.column == column.name else names.unit_of(column.name)
    return replace(column, spec=replace(column.spec, unit=column.spec.unit or known))
