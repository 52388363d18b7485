"""Which of a table's columns holds each field. Between two plausible ones, nothing is guessed."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from gate import cells, names
from gate.column_spec import ColumnSpec
from gate.readers.records import cell_text
from gate.readers.table import Table

_PREVIEW_ROWS = 200


@dataclass(frozen=True, eq=False)
class Column:
    spec: ColumnSpec
    values: pa.ChunkedArray


@dataclass(frozen=True, eq=False)
class Columns:
    found: Mapping[str, Column]
    rivals: Mapping[str, list[Column]]
    """Fields that several columns claim."""
    absent: Mapping[str, str]
    """Fields that the policy maps to a column that this table lacks."""
    mapped: frozenset[str]
    """Fields that are read where the policy says."""

    @property
    def in_use(self) -> set[str | None]:
        """The names of the columns that some field is read from."""
        return {column.spec.column for column in self.found.values()}

    def names_of(self, field: str) -> list[str]:
        """The columns that a field is read from."""
        return [self.found[field].spec.column or ""] if field in self.found else []

    def only(self, fields: Container[str]) -> "Columns":
        return Columns(
            {field: column for field, column in self.found.items() if field in fields},
            {field: columns for field, columns in self.rivals.items() if field in fields},
            {field: name for field, name in self.absent.items() if field in fields},
            frozenset(field for field in self.mapped if field in fields),
        )


def find_columns(table: Table, mapping: Mapping[str, ColumnSpec]) -> Columns:
    found, rivals, absent = {}, {}, {}
    for field in names.FIELDS:
        choices = _mapped(table, mapping[field]) if field in mapping else []
        if field in mapping and not choices:
            absent[field] = mapping[field].column or ""
        # One policy serves files of several layouts, but two runs are never scored by different columns.
        if not choices and not (field == "ok" and absent.get(field)):
            choices = _mapped(table, table.fields[field]) if field in table.fields else _obvious(table, field)
        if not choices:
            continue
        first = choices[0]
        # Among texts the first will do, unless the question has to serve as the identity.
        any_will_do = field in names.TEXT_FIELDS and (field != "question" or "id" in found)
        if any_will_do or all(_same(field, first, other) for other in choices[1:]):
            found[field] = _with_unit(first, table) if field == "latency" else first
        else:
            rivals[field] = choices
    return Columns(found, rivals, absent, frozenset(mapping.keys() - absent.keys()))


def lookup(data: pa.Table, name: str) -> list[pa.ChunkedArray]:
    """The columns that a name typed by a user stands for: exactly, as retyped, without its place, or in a list."""
    retyped = names.words(name)
    for wanted, spelling in ((name, str), (retyped, names.words), (retyped, lambda own: names.words(names.bare(own)))):
        matches = [data.column(i) for i, own in enumerate(data.column_names) if wanted and spelling(own) == wanted]
        if matches:
            return matches
    for own, column in zip(data.column_names, data.columns, strict=True):
        path = name.removeprefix(f"{own}.").split(".")
        if name.startswith(f"{own}.") and path[0].isdecimal():
            codes, values = cells.distinct(column)
            items = [cell_text(_item(cells.as_list(cell or ""), path)) for cell in values.to_pylist()]
            return [pa.chunked_array([pa.array(items, pa.string()).take(codes)])]
    return []


def preview(column: pa.ChunkedArray, most: int = 4) -> list[str]:
    """A few of a column's real values."""
    return list(cells.text(column.slice(0, _PREVIEW_ROWS)).drop_null().unique().to_pylist()[:most])


def _item(value: Any, path: list[str]) -> Any:
    for step in path:
        if isinstance(value, list):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _mapped(table: Table, spec: ColumnSpec) -> list[Column]:
    if spec.column is None:
        return [Column(spec, pa.chunked_array([pa.arange(1, table.data.num_rows + 1)]))]
    return [Column(spec, values) for values in lookup(table.data, spec.column)]


def _obvious(table: Table, field: str) -> list[Column]:
    named = [
        (name, Column(ColumnSpec(name), values))
        for name, values in zip(table.data.column_names, table.data.columns, strict=True)
        # What a tool keeps among its inputs, such as a dataset's "correct" option, was there before any answer.
        if names.field_of(name) == field and not (field == "ok" and table.fields and names.bare(name) != name)
    ]
    own = [column for name, column in named if names.is_own_name(name, field)]
    if not own or field not in ("critical", "leak"):
        return own or [column for _, column in named]
    # The field's own name outranks the others, but not on a row that only one of those marks.
    others = [column for _, column in named if column not in own]
    return own + [other for other in others if (_marked(field, other) & ~_marked(field, own[0])).any()]


def _marked(field: str, column: Column) -> cells.Mask:
    return np.asarray(cells.flags(column.values, field, column.spec) == cells.YES)


def _same(field: str, first: Column, other: Column) -> bool:
    if field in names.FLAG_FIELDS:
        return np.array_equal(
            cells.flags(first.values, field, first.spec), cells.flags(other.values, field, other.spec)
        )
    units = {names.unit_of(column.spec.column or "") for column in (first, other)}
    return len(units) == 1 and bool(cells.text(first.values).equals(cells.text(other.values)))


def _with_unit(column: Column, table: Table) -> Column:
    spec, by_tool = column.spec, table.fields.get("latency")
    known = by_tool.unit if by_tool and by_tool.column == spec.column else names.unit_of(spec.column or "")
    return Column(replace(spec, unit=spec.unit or known), column.values)
