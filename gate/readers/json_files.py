"""JSON and JSON Lines: where the rows are, and whose they are."""

import io
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa

from gate.names import SIDES, fact_name, field_of, unmarked
from gate.problems import UnreadableError
from gate.readers import json_blocks, tools
from gate.readers.json_text import objects, parse_json, parse_lines
from gate.readers.records import facts_of, table_of
from gate.readers.table import Table, check_size

_ARRAY_START = re.compile(rb'\A\s*\[|"results"\s*:\s*\[')
_HEAD_BYTES = 64 * 1024


def read_json(data: bytes) -> Table:
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if _is_lines(data):
        return tools.read_rows(parse_lines(data), "JSON Lines") or Table(json_blocks.read_lines(data), "JSON Lines")
    return _read_large(data) or _read_document(parse_json(data))


def _is_lines(data: bytes) -> bool:
    """A whole object on the first line, and more after it."""
    lines = list(islice((line for line in io.BytesIO(data) if not line.isspace()), 2))
    return (
        len(lines) == 2
        and lines[0].lstrip().startswith(b"{")
        and lines[0].rstrip().endswith(b"}")
        and (lines[1].lstrip().startswith(b"{"))
    )


def _read_large(data: bytes) -> Table | None:
    """A long array of plain rows, alone or under "results", without a Python object for each value."""
    opening = _ARRAY_START.search(data, 0, _HEAD_BYTES) if len(data) > json_blocks.BLOCK_BYTES else None
    if opening is None:
        return None
    start, end = opening.end(), data.rfind(b"]")
    with suppress(json_blocks.MiscutError):
        around = json_blocks.parse_piece(data[:start] + data[max(start, end) :])
        sample = json_blocks.first_items(data, start, end)
        if (around == [] or around.get("results") == []) and not tools.owns(sample[0]):
            facts = _run_facts(around, "results") if around else {}
            return Table(json_blocks.read_items(data, start, end, sample), "JSON", facts)
    return None


def _read_document(document: Any) -> Table:
    if isinstance(document, list):
        return tools.read_rows(objects(document), "JSON") or Table(_table(document), "JSON")
    if table := tools.read_document(document):
        return table
    if key := _rows_key(document):
        return Table(_table(document[key]), "JSON", _run_facts(document, key))
    if rows := _transposed(document):
        return Table(_table(rows), "JSON (by column)")
    return tools.read_rows(iter([document]), "JSON Lines") or Table(table_of([document]), "JSON Lines")


def _table(rows: list[Any]) -> pa.Table:
    return table_of(list(objects(rows)))


def _rows_key(document: dict[str, Any]) -> str | None:
    """ "results", or the only list of objects in a document that is not itself a row."""
    if isinstance(document.get("results"), list):
        return "results"
    lists = [key for key, value in document.items() if value and isinstance(value, list) and type(value[0]) is dict]
    return lists[0] if len(lists) == 1 and "ok" not in map(field_of, document) else None


def _transposed(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of {"id": {"0": ...}, "ok": {"0": ...}}, which pandas writes by default, or of one list per column."""
    columns = [dict(enumerate(value)) if isinstance(value, list) else value for value in document.values()]
    if len(columns) < 2 or any(type(column) is not dict or column.keys() != columns[0].keys() for column in columns):
        return []
    check_size(len(columns[0]), len(columns))
    if not all(str(row).isdecimal() for row in columns[0]):
        return []
    return [{name: column[row] for name, column in zip(document, columns, strict=True)} for row in columns[0]]


def _run_facts(document: dict[str, Any], rows_key: str) -> dict[str, str]:
    run = document.get("run") or {}
    if not isinstance(run, dict):
        raise UnreadableError('its "run" is not an object', 'Write it as {"dataset_version": "...", ...}.')
    beside = facts_of({key: value for key, value in document.items() if key not in ("run", rows_key)})
    # Outside "run" only known facts count: anything else, such as a list of failures, may quote answers.
    inner = {name.partition(".")[2]: value for name, value in beside.items() if not _sides_of(name)}
    known = {name: value for name, value in (inner | beside).items() if any(map(fact_name, [name, *_sides_of(name)]))}
    return known | facts_of(run)


def _sides_of(name: str) -> list[str]:
    return [own for side in SIDES if (own := unmarked(name, side))]
