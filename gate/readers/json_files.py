"""JSON and JSON Lines."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any

import jiter
import pyarrow as pa
import pyarrow.json

from gate.limits import MAX_NESTING
from gate.problems import UnreadableError
from gate.readers.records import facts_of, stack, table_of
from gate.readers.table import Table, flatten

_BLOCK_BYTES = 4 * 1024**2
_SAMPLE_LINES = 200


def parse_json(data: bytes, line: int | None = None) -> Any:
    try:
        # Tools write a bare NaN. A repeated key is refused: its last value could hide a leak in its first.
        return jiter.from_json(data, allow_inf_nan=True, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        cause = str(error) if line is None else str(error).replace(" line 1 ", f" line {line} ")
        raise UnreadableError(
            f"it is not valid JSON ({cause[:200]})", "It may be cut off. Export it again, whole and as UTF-8."
        ) from None


def read_json(data: bytes) -> Table:
    if _is_lines(data):
        return Table(_read_lines(data), "JSON Lines")
    document = parse_json(data)
    if isinstance(document, list):
        return Table(table_of(_objects(document)), "JSON")
    if not isinstance(document.get("results"), list):
        return Table(table_of([document]), "JSON Lines")
    run = document.get("run") or {}
    if not isinstance(run, dict):
        raise UnreadableError('its "run" is not an object', 'Write it as {"dataset_version": "...", ...}.')
    beside = {key: value for key, value in document.items() if key not in ("run", "results")}
    return Table(table_of(_objects(document["results"])), "JSON", facts=facts_of(beside | run))


def _is_lines(data: bytes) -> bool:
    """A whole object on the first line, and more after it."""
    lines = list(islice((line for line in io.BytesIO(data) if not line.isspace()), 2))
    return (
        len(lines) == 2
        and lines[0].lstrip().startswith(b"{")
        and lines[0].rstrip().endswith(b"}")
        and (lines[1].lstrip().startswith(b"{"))
    )


def _objects(rows: list[Any]) -> list[dict[str, Any]]:
    if set(map(type, rows)) - {dict}:
        raise UnreadableError("one of its rows is not a JSON object", 'Write each row as {"id": ..., "ok": ...}.')
    return rows


def parse_lines(data: bytes, first_line: int = 1, most: int | None = None) -> list[dict[str, Any]]:
    lines = islice(enumerate(io.BytesIO(data), first_line), most)
    return _objects([parse_json(line.rstrip(), number) for number, line in lines if not line.isspace()])


def _read_lines(data: bytes) -> pa.Table:
    """Arrow reads each block that fits the first lines' types; the Python parser takes any block that doesn't.

    Arrow never infers: it would turn a date-like id into a timestamp, and has no bound on columns or nesting.
    """
    sample = parse_lines(data, most=_SAMPLE_LINES)
    table_of(sample)  # Applies the limits before Arrow allocates anything.
    options = pyarrow.json.ParseOptions(
        explicit_schema=pa.schema(_type_of(sample) if sample else []), unexpected_field_behavior="error"
    )

    def read_fast(span: tuple[int, int]) -> pa.Table | None:
        block = pa.py_buffer(data)[span[0] : span[1]]
        reading = pyarrow.json.ReadOptions(use_threads=False, block_size=block.size + 1)
        with suppress(pa.ArrowInvalid):
            table = pyarrow.json.read_json(pa.BufferReader(block), reading, options)
            table.validate(full=True)
            return flatten(table)
        return None

    spans = list(_blocks(data))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        tables = list(pool.map(read_fast, spans))
    line, counted = 1, 0
    for position, (start, end) in enumerate(spans):
        if tables[position] is None:
            line, counted = line + data.count(b"\n", counted, start), start
            tables[position] = table_of(parse_lines(data[start:end], line))
    return stack(tables)


def _blocks(data: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        yield start, end
        start = end


def _type_of(values: list[Any], depth: int = 0) -> pa.DataType:
    """The type to try for these values. Where it is wrong, Arrow refuses the block."""
    kinds = {type(value) for value in values if value is not None}
    if depth >= MAX_NESTING:
        return pa.string()
    if kinds == {dict}:
        objects = list(filter(None, values))
        keys = dict.fromkeys(key for item in objects for key in item)
        return pa.struct({key: _type_of([item.get(key) for item in objects], depth + 1) for key in keys})
    if kinds == {list}:
        items = [item for value in filter(None, values) for item in value]
        return pa.list_(pa.string() if any(type(item) is dict for item in items) else _type_of(items, depth + 1))
    if kinds == {int}:
        return pa.int64()
    if float in kinds:
        return pa.float64()
    return pa.bool_() if kinds == {bool} else pa.string()
