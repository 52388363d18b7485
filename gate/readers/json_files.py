"""JSON and JSON Lines: where the rows are, and whose they are."""

import io
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa

from gate.base.name_hints import suggests_a_disclosure, suggests_an_error
from gate.base.names import SIDES, fact_name, field_of, unmarked
from gate.base.problems import UnreadableError
from gate.readers import json_blocks, tools
from gate.readers.json_layouts import as_a_whole, find_rows
from gate.readers.json_text import objects, parse_json, parse_lines
from gate.readers.records import facts_of, table_of
from gate.readers.table import Part, Table, file_of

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
            rows = json_blocks.read_items(data, start, end, sample)
            return _enveloped(around, {"results": rows}) if around else Table(rows, "JSON")
    return None


def _read_document(document: Any) -> Table:
    if isinstance(document, list):
        return tools.read_rows(objects(document), "JSON") or Table(_table(document), "JSON")
    if table := tools.read_document(document):
        return table
    if whole := as_a_whole(document):
        layout, (rows, rest) = whole
        return _enveloped(rest, {"results": _table(rows)}, f"JSON ({layout})")
    if table := tools.read_rows(iter([document]), "JSON Lines"):
        return table
    # An object that holds a list of rows is never itself a row, but a lone question has lists of its own.
    lists = find_rows(document)[0]
    is_one_question = "question" in map(field_of, document) and "results" not in lists
    return _enveloped(document, {}) if lists and not is_one_question else Table(table_of([document]), "JSON Lines")


def _table(rows: list[Any]) -> pa.Table:
    return table_of(list(objects(rows)))


def _enveloped(document: dict[str, Any], already_read: dict[str, pa.Table], format: str = "JSON") -> Table:
    found, rest = find_rows(document, has_rows=bool(already_read))
    lists = {name: _table(rows) for name, rows in found.items()} | already_read
    beside = facts_of(rest)
    facts = _run_facts(rest, beside)
    # A total such as "leaks_found" or "errors" needs a role as a column of that name would.
    alarms = {
        f"run.{name.removeprefix('run.')}": text
        for name, text in beside.items()
        if suggests_a_disclosure(name) or suggests_an_error(name)
    }
    tables = []
    for name, data in sorted(lists.items(), key=lambda item: item[0] != "results"):
        for column, text in alarms.items() if data.num_columns else ():
            data = data.append_column(column, pa.repeat(text, len(data)))
        tables.append(Table(data, format, facts, part=Part("list", name) if len(lists) > 1 else None))
    return file_of(tables)


def _run_facts(document: dict[str, Any], beside: dict[str, str]) -> dict[str, str]:
    run = document.get("run") or {}
    if not isinstance(run, dict):
        raise UnreadableError('its "run" is not an object', 'Write it as {"dataset_version": "...", ...}.')
    outside = {name: value for name, value in beside.items() if not name.startswith("run.")}
    # Outside "run" only known facts count: anything else, such as a list of failures, may quote answers.
    lifted = {name: name.partition(".")[2] for name in outside if not _sides_of(name) and "." in name}
    named = {lifted[name] if fact_name(lifted.get(name, "")) else name: value for name, value in outside.items()}
    known = {name: value for name, value in (named | outside).items() if name in named and _is_a_fact(name)}
    return known | facts_of(run)


def _sides_of(name: str) -> list[str]:
    return [own for side in SIDES if (own := unmarked(name, side))]


def _is_a_fact(name: str) -> bool:
    return any(map(fact_name, [name, *_sides_of(name)]))
