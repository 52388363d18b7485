"""Python records, as JSON and workbook parsers give them, to Arrow columns."""

import ast
import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from types import NoneType
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from gate.base.limits import MAX_NESTING
from gate.base.problems import UnreadableError
from gate.readers import varying_keys
from gate.readers.table import check_size, too_deep

_NO_KEYS: dict[str, Any] = {}
_PLAIN_TYPES = (
    ({str}, pa.string()),
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
)


def cell_text(value: object) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def parse_cell(cell: str) -> object:
    """A list or an object written as JSON, or by Python as pandas saves it. None if it is neither."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.literal_eval(_Literals().visit(ast.parse(cell.strip(), mode="eval")))
    return None


class _Literals(ast.NodeTransformer):
    """pandas prints nan and np.float64(0.5) inside a cell, and one of those must not hide the rest of it."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(None) if node.id in ("nan", "inf") else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return ast.Constant({"True_": True, "False_": False}.get(node.attr, node.attr))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        wrapped: ast.expr = self.visit(node.args[0]) if len(node.args) == 1 else ast.Constant(ast.unparse(node))
        return wrapped


def as_json(value: Any, depth: int = 0) -> Any:
    """A cell may hold any object, and the readers expect what JSON can."""
    if depth > MAX_NESTING:
        raise too_deep()
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {as_json(str(key)): as_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [as_json(item, depth + 1) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value).encode(errors="replace").decode()


def column_of(values: Sequence[object]) -> pa.Array:
    """Values of one plain type keep it. Any mix becomes text, where Arrow's inference would turn true into 1.0."""
    kinds = set(map(type, values)) - {NoneType}
    for allowed, arrow_type in _PLAIN_TYPES:
        if kinds <= allowed:
            # An integer too large for its type stays whole as text.
            with suppress(OverflowError, pa.ArrowInvalid):
                return pa.array(values, arrow_type)
    return pa.array(list(map(cell_text, values)), pa.string())


def table_of(records: Sequence[Mapping[str, Any]], most_rare_keys: int = varying_keys.MOST_RARE_KEYS) -> pa.Table:
    """One column per dotted key. Lists become JSON text, and so do objects whose keys differ from row to row."""
    names, columns = [], []
    for name, values in _leaves(records, most_rare_keys):
        names.append(name)
        check_size(len(records), len(names))
        columns.append(column_of(values))
    return pa.table(columns, names=names)


def facts_of(document: Mapping[str, Any]) -> dict[str, str]:
    texts = ((name, cell_text(value)) for name, (value,) in _leaves([document], 0))
    return {name: text.strip() for name, text in texts if text and text.strip()}


def _leaves(
    records: Sequence[Mapping[str, Any]], most_rare_keys: int, path: tuple[str, ...] = ()
) -> Iterator[tuple[str, list[Any]]]:
    if len(path) >= MAX_NESTING:
        raise too_deep()
    keys = dict.fromkeys(chain.from_iterable(records))
    check_size(len(records), len(keys))
    for key in keys:
        values = [record.get(key) for record in records]
        if dict in map(type, values):
            objects = [value if type(value) is dict else _NO_KEYS for value in values]
            if rare := varying_keys.rare_keys(objects, most_rare_keys):
                objects = varying_keys.without(rare, objects)
            else:
                values = [None if type(value) is dict else value for value in values]
            yield from _leaves(objects, most_rare_keys, (*path, key))
            if values.count(None) == len(values):
                continue
        yield ".".join((*path, key)), values


def stack(tables: Sequence[pa.Table]) -> pa.Table:
    """The rows of several tables, matched by column name. A column whose type varies becomes text."""
    if all(table.schema == tables[0].schema for table in tables):
        return pa.concat_tables(tables)
    types: dict[str, set[pa.DataType]] = {}
    for table in tables:
        if len(set(table.column_names)) < table.num_columns:
            raise UnreadableError("two of its columns have the same name", "Give each column its own name.")
        for column in table.schema:
            types.setdefault(column.name, set()).add(column.type)
    check_size(sum(map(len, tables)), len(types))
    mixed = {name for name, found in types.items() if len(found) > 1}
    aligned = [
        pa.table({name: as_strings(table[name]) if name in mixed else table[name] for name in table.column_names})
        for table in tables
    ]
    return pa.concat_tables(aligned, promote_options="default")


def as_strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, spelled as `cell_text` spells it."""
    kind = column.type
    if pa.types.is_nested(kind):
        return pa.chunked_array(
            [pa.array(list(map(cell_text, column.to_pylist(maps_as_pydicts="lossy"))), pa.string())]
        )
    if pa.types.is_duration(kind):
        nanoseconds = column.cast(pa.duration("ns")).cast(pa.int64()).cast(pa.float64(), safe=False)
        return pc.binary_join_element_wise(as_strings(pc.divide(nanoseconds, 1e6)), "ms", " ")
    if pa.types.is_floating(kind):
        wide = column.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less(pc.abs(wide), 2.0**53))
        integers = pc.if_else(whole, wide, None).cast(pa.int64()).cast(pa.string())
        # Cast from its own width, a float32 keeps the digits that were written.
        return pc.if_else(pc.is_nan(wide), None, pc.coalesce(integers, column.cast(pa.string())))
    return column.cast(pa.string())


def with_plain_types(table: pa.Table) -> pa.Table:
    """Numbers, flags and lists stay, and the rest becomes text. What cannot, such as an image, is left out."""
    names, columns = [], []
    stays = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_nested)
    for name, column in zip(table.column_names, table.columns, strict=True):
        with suppress(pa.ArrowException, ValueError, OverflowError):
            if isinstance(column.type, pa.BaseExtensionType):
                column = pa.chunked_array([column_of(column.to_pylist())])
            columns.append(column if any(test(column.type) for test in stays) else as_strings(column))
            names.append(name)
    return pa.table(columns, names=names)
