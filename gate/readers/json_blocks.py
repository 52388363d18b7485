"""Many JSON rows, read block by block.

Arrow reads each block that fits the first rows' types; the Python parser takes any block that doesn't.
Arrow never infers: it would turn a date-like id into a timestamp, and has no bound on columns or nesting.
"""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from gate.base.limits import MAX_NESTING
from gate.base.problems import UnreadableError
from gate.readers.json_text import objects, parse_json, parse_lines
from gate.readers.records import stack, table_of
from gate.readers.table import check_size, flatten
from gate.readers.varying_keys import rare_keys

BLOCK_BYTES = 4 * 1024**2

_SAMPLE_LINES = 200
_SAMPLE_BYTES = 32 * 1024
_LINE_END = re.compile(rb"(\n)")
_BETWEEN_OBJECTS = re.compile(rb"\}\s*(,)\s*\{")

ByteRange = tuple[int, int]


class MiscutError(Exception):
    """A piece of an array is not JSON: it was cut inside a row, or the file is broken."""


def read_lines(data: bytes) -> pa.Table:
    head = data[: data.find(b"\n", 8 * _SAMPLE_BYTES) + 1 or None]
    row_type, width = _row_type(list(islice(parse_lines(head), _SAMPLE_LINES)) or [next(parse_lines(data))])
    line, counted = 1, 0

    def by_arrow(span: ByteRange) -> pa.Table | None:
        fits = _is_dense(data, span, width)
        return _parse(pa.py_buffer(data)[span[0] : span[1]], pa.schema(row_type)) if fits else None

    def by_python(span: ByteRange) -> pa.Table:
        nonlocal line, counted
        line, counted = line + data.count(b"\n", counted, span[0]), span[0]
        return table_of(list(parse_lines(data[span[0] : span[1]], line)))

    return _read_blocks(list(_spans(data, 0, len(data), _LINE_END, BLOCK_BYTES)), by_arrow, by_python)


def read_items(data: bytes, start: int, end: int, sample: list[dict[str, Any]]) -> pa.Table:
    """The rows between an array's brackets. A cut at "},{" fell between two rows if the piece before it parses."""
    row_type, width = _row_type(sample)
    schema = pa.schema({"rows": pa.list_(row_type)})

    def by_arrow(span: ByteRange) -> pa.Table | None:
        fits = _is_dense(data, span, width)
        table = _parse(pa.py_buffer(b'{"rows":[%b]}' % data[span[0] : span[1]]), schema) if fits else None
        if table is None or len(table) != 1:
            return None
        rows = table["rows"][0].values
        return None if rows.null_count else pa.Table.from_struct_array(rows)

    spans = list(_spans(data, start, end, _BETWEEN_OBJECTS, BLOCK_BYTES))
    return _read_blocks(spans, by_arrow, lambda span: table_of(_items(data, span)))


def first_items(data: bytes, start: int, end: int) -> list[dict[str, Any]]:
    items = _items(data, next(_spans(data, start, end, _BETWEEN_OBJECTS, _SAMPLE_BYTES), (start, start)))
    if not items:
        raise MiscutError
    return items


def parse_piece(piece: bytes) -> Any:
    try:
        return parse_json(piece)
    except UnreadableError:
        raise MiscutError from None


def _items(data: bytes, span: ByteRange) -> list[dict[str, Any]]:
    return list(objects(parse_piece(b"[%b]" % data[span[0] : span[1]])))


def _spans(data: bytes, start: int, end: int, separator: re.Pattern[bytes], size: int) -> Iterator[ByteRange]:
    while start < end:
        cut = separator.search(data, start + size, end)
        yield start, cut.start(1) if cut else end
        start = cut.end(1) if cut else end


def _read_blocks(
    spans: list[ByteRange], by_arrow: Callable[[ByteRange], pa.Table | None], by_python: Callable[[ByteRange], pa.Table]
) -> pa.Table:
    tables, rows = [], 0
    pool = ThreadPoolExecutor(pa.cpu_count())
    try:
        for span, table in zip(spans, pool.map(by_arrow, spans), strict=True):
            tables.append(by_python(span) if table is None else flatten(table))
            rows += len(tables[-1])
            check_size(rows, tables[-1].num_columns)
    finally:
        pool.shutdown(cancel_futures=True)
    return stack(tables)


def _is_dense(data: bytes, span: ByteRange, width: int) -> bool:
    """Arrow fills every column for every row, so short rows under many columns would take far more than their text."""
    return width < 20 or data.count(b"{", *span) * width < 8 * (span[1] - span[0])


def _parse(block: pa.Buffer, schema: pa.Schema) -> pa.Table | None:
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=block.size + 1)
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
    with suppress(pa.ArrowInvalid):
        table = pyarrow.json.read_json(pa.BufferReader(block), reading, parsing)
        table.validate(full=True)
        return table
    return None


def _row_type(sample: list[dict[str, Any]]) -> tuple[pa.DataType, int]:
    width = table_of(sample).num_columns  # Applies the limits before Arrow allocates anything.
    return _type_of(sample), width


def _type_of(values: list[Any], depth: int = 0) -> pa.DataType:
    """The type to try for these values. Where it is wrong, Arrow refuses the block."""
    kinds = {type(value) for value in values if value is not None}
    if depth >= MAX_NESTING:
        return pa.string()
    if kinds == {dict}:
        filled = list(filter(None, values))
        if depth and rare_keys(filled):
            return pa.string()
        keys = dict.fromkeys(key for item in filled for key in item)
        return pa.struct({key: _type_of([item.get(key) for item in filled], depth + 1) for key in keys})
    if kinds == {list}:
        items = [item for value in filter(None, values) for item in value]
        return pa.list_(pa.string() if any(type(item) is dict for item in items) else _type_of(items, depth + 1))
    if kinds == {int}:
        return pa.int64()
    if float in kinds:
        return pa.float64()
    return pa.bool_() if kinds == {bool} else pa.string()
