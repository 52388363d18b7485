"""JSON text to Python values, and many rows of it straight to a table.

Many rows are read block by block. Arrow reads each block that fits the types of the first rows, and the Python parser
takes any block that does not. On 100,000 rows, Arrow saves two fifths of the time for JSON Lines, and a fifth for an
array. It never infers types: it would turn a date-like id into a timestamp, and has no bound on columns or nesting.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import jiter
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from gate.base.limits import MAX_JSON_VALUES, MAX_NESTING
from gate.base.problems import UnreadableError
from gate.readers.records import Record, flatten, rare_keys, stack, table_of
from gate.readers.table import check_size, too_deep, too_many

BLOCK_BYTES = 4 * 1024**2

_BLOCK_CELLS = 2_000
_SAMPLE_LINES = 200
_SAMPLE_BYTES = 32 * 1024
_LINE_END = re.compile(rb"(\n)")
_BETWEEN_OBJECTS = re.compile(rb"\}\s*(,)\s*\{")
# An escaped backslash and a whole pair are matched too, so that neither is taken for a lone half.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_DEEP = re.compile(rb'(?:\[\s*|\{\s*"[^"]*"\s*:\s*){%d}' % (MAX_NESTING + 1))

_Span = tuple[int, int]


class MiscutError(Exception):
    """A piece of an array is not JSON: it was cut inside a row, or the file is broken."""


def parse_json(data: bytes, line: int = 1) -> Any:
    """`line` is where `data` starts in its file."""
    if len(data) > MAX_JSON_VALUES and sum(map(data.count, b",{[")) > MAX_JSON_VALUES:
        raise too_many(MAX_JSON_VALUES, "values in one JSON document")
    with suppress(ValueError):
        return _parse(data)
    # JavaScript writes half a surrogate pair where it has cut a string inside an emoji.
    mended = _SURROGATES.sub(lambda escape: escape[1] or rb"\ufffd", data)
    try:
        # The blank lines make the parser count as the file does.
        return _parse(b"\n" * (line - 1) + mended)
    except ValueError as error:
        remedy = "It may be cut off. Export it again, as UTF-8."
        if _DEEP.search(data):
            raise too_deep() from None
        with suppress(ValueError):
            _parse(mended, unique_keys=False)
            remedy = "Keep each key once."
        raise UnreadableError(f"it is not valid JSON ({str(error)[:200]})", remedy) from None


def _parse(data: bytes, *, unique_keys: bool = True) -> Any:
    # Tools write a bare NaN. A repeated key is refused: its last value could hide a leak in its first.
    return jiter.from_json(data, allow_inf_nan=True, catch_duplicate_keys=unique_keys, cache_mode="keys")


def parse_lines(data: bytes, first_line: int = 1) -> Iterator[Record]:
    lines = enumerate(io.BytesIO(data), first_line)
    return objects(parse_json(line.rstrip(), number) for number, line in lines if not line.isspace())


def objects(rows: Iterable[Any]) -> Iterator[Record]:
    for row in rows:
        if type(row) is not dict:
            raise UnreadableError("one of its rows is not a JSON object", 'Write each row as {"id": ..., "ok": ...}.')
        yield row


def read_lines(data: bytes) -> pa.Table:
    head = data[: data.find(b"\n", 8 * _SAMPLE_BYTES) + 1 or None]
    row_type, width = _row_type(list(islice(parse_lines(head), _SAMPLE_LINES)) or [next(parse_lines(data))])
    # Lines are counted only up to a block that Python parses, whose messages name the line.
    line, counted = 1, 0

    def by_arrow(span: _Span) -> pa.Table | None:
        fits = _is_dense(data, span, width)
        return _parse_block(pa.py_buffer(data)[span[0] : span[1]], pa.schema(row_type)) if fits else None

    def by_python(span: _Span) -> pa.Table:
        nonlocal line, counted
        line, counted = line + data.count(b"\n", counted, span[0]), span[0]
        return table_of(list(parse_lines(data[span[0] : span[1]], line)))

    return _read_blocks(list(_spans(data, 0, len(data), _LINE_END, BLOCK_BYTES)), by_arrow, by_python)


def read_array(data: bytes, start: int, end: int, first_rows: list[Record]) -> pa.Table:
    """The rows between an array's brackets.

    The text is cut at "},{". A cut inside a row leaves a piece that is not JSON, which raises `MiscutError`.
    """
    row_type, width = _row_type(first_rows)
    schema = pa.schema({"rows": pa.list_(row_type)})

    def by_arrow(span: _Span) -> pa.Table | None:
        fits = _is_dense(data, span, width)
        table = _parse_block(pa.py_buffer(b'{"rows":[%b]}' % data[span[0] : span[1]]), schema) if fits else None
        if table is None or len(table) != 1:
            return None
        rows = table["rows"][0].values
        return None if rows.null_count else pa.Table.from_struct_array(rows)

    spans = list(_spans(data, start, end, _BETWEEN_OBJECTS, BLOCK_BYTES))
    return _read_blocks(spans, by_arrow, lambda span: table_of(_rows_in(data, span)))


def read_cells(texts: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """Cells of JSON, or as Python prints it, with only the keys that `kind` has. None if any does not fit."""
    is_pythons = pc.invert(pc.match_substring_regex(texts, r'["\\]'))
    if pc.any(is_pythons).as_py():
        texts = pc.if_else(is_pythons, pc.replace_substring(texts, "'", '"'), texts)
    schema, blocks = pa.schema({"cell": kind}), []
    for start in range(0, len(texts), _BLOCK_CELLS):
        cells = texts[start : start + _BLOCK_CELLS].cast(pa.large_binary()).to_pylist()
        block = _parse_block(pa.py_buffer(b'{"cell":%b}' % b'}\n{"cell":'.join(cells)), schema, "ignore")
        if block is None or len(block) != len(cells):
            return None
        blocks += block["cell"].chunks
    return pa.chunked_array(blocks, kind).combine_chunks()


def first_rows_of(data: bytes, start: int, end: int) -> list[Record]:
    items = _rows_in(data, next(_spans(data, start, end, _BETWEEN_OBJECTS, _SAMPLE_BYTES), (start, start)))
    if not items:
        raise MiscutError
    return items


def parse_piece(piece: bytes) -> Any:
    try:
        return parse_json(piece)
    except UnreadableError:
        raise MiscutError from None


def _rows_in(data: bytes, span: _Span) -> list[Record]:
    return list(objects(parse_piece(b"[%b]" % data[span[0] : span[1]])))


def _spans(data: bytes, start: int, end: int, separator: re.Pattern[bytes], size: int) -> Iterator[_Span]:
    while start < end:
        cut = separator.search(data, start + size, end)
        yield start, cut.start(1) if cut else end
        start = cut.end(1) if cut else end


def _read_blocks(
    spans: list[_Span], by_arrow: Callable[[_Span], pa.Table | None], by_python: Callable[[_Span], pa.Table]
) -> pa.Table:
    """With long answers, parsing is a third of the work of a check. The threads spread it over the cores."""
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


def _is_dense(data: bytes, span: _Span, width: int) -> bool:
    """Arrow fills every column for every row, so short rows under many columns would take far more than their text."""
    return width < 20 or data.count(b"{", *span) * width < 8 * (span[1] - span[0])


def _parse_block(block: pa.Buffer, schema: pa.Schema, other_keys: str = "error") -> pa.Table | None:
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=block.size + 1)
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior=other_keys)
    with suppress(pa.ArrowInvalid):
        table = pyarrow.json.read_json(pa.BufferReader(block), reading, parsing)
        table.validate(full=True)
        return table
    return None


def _row_type(sample: list[Record]) -> tuple[pa.DataType, int]:
    width = table_of(sample).num_columns  # Applies the limits before Arrow allocates anything.
    return _type_of(sample), width


def _type_of(values: list[Any], depth: int = 0) -> pa.DataType:
    """The type to try for these values. Where it is wrong, Arrow refuses the block."""
    kinds = {type(value) for value in values if value is not None}
    if depth >= MAX_NESTING:
        return pa.string()
    if kinds == {dict}:
        return _type_of_objects(list(filter(None, values)), depth)
    if kinds == {list}:
        entries = list(chain.from_iterable(filter(None, values)))
        return pa.list_(pa.string() if dict in map(type, entries) else _type_of(entries, depth + 1))
    if kinds == {int}:
        return pa.int64()
    if float in kinds:
        return pa.float64()
    return pa.bool_() if kinds == {bool} else pa.string()


def _type_of_objects(records: list[Record], depth: int) -> pa.DataType:
    if depth and rare_keys(records):
        return pa.string()
    keys = dict.fromkeys(chain.from_iterable(records))
    return pa.struct({key: _type_of([record.get(key) for record in records], depth + 1) for key in keys})
