"""Results that stand inside cells: objects become columns, and lists of rows become tables of their own."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.cell_words import FAIL_WORDS, PASS_WORDS, RESULT_WORDS
from gate.base.name_hints import suggests_a_disclosure
from gate.base.names import TEXT_FIELDS, field_of
from gate.readers.records import as_json, as_strings, parse_cell, table_of
from gate.readers.table import Part, Table, check_size
from gate.readers.tools.results import Record

OUTER_ROWS = "outer rows"

_NAME_KEYS = ("name", "metric", "key", "check", "evaluator", "criterion", "type", "label")
_NAMES_A_LEAK = r"""(?i)(?:leak\w*|pii\w*|泄.)['"]\s*:"""
_KEY = re.compile(r"""["']([^"']{1,100})["']\s*:""")
_LONE_RESULT = rf"""(?i)^\[["']?(-?[\d.]+(?:e-?\d+)?|{"|".join(map(re.escape, RESULT_WORDS))})["']?\]$"""
_CELLS_SURVEYED = 200


def with_inner_tables(table: Table) -> list[Table]:
    """The table, then any that its rows hold."""
    known_to_a_tool = table.accounted | {spec.column for spec in table.fields.values()}
    data, unpacked, inner = table.data, set(), []
    for position, (name, column) in enumerate(zip(table.data.column_names, table.data.columns, strict=True)):
        if name not in known_to_a_tool and (results := _lone_results(name, column)):
            data = data.set_column(position, name, results)
        is_answer = "answer" in table.fields and table.fields["answer"].column == name
        if (name in known_to_a_tool and not is_answer) or not (
            parsed := _parsed("answer" if is_answer else name, column)
        ):
            continue
        objects = [{name: _as_object(value)} for value in parsed]
        columns = table_of(objects)
        check_size(len(data), data.num_columns + columns.num_columns)
        for key in (key for key in columns.column_names if key != name and key not in data.column_names):
            data = data.append_column(key, columns[key])
            unpacked.add(key)
        lists = (value for value, found in zip(parsed, objects, strict=True) if not found[name] and type(value) is list)
        rows = [item for items in lists for item in items if type(item) is dict]
        if _are_results(rows, table):
            part = Part("list", name, inner=True)
            inner.append(Table(table_of(rows), table.format, table.facts, encoding=table.encoding, part=part))
    outer = replace(table, data=data, unpacked=frozenset(unpacked))
    if inner and table.part is None:
        outer = replace(outer, part=Part("list", OUTER_ROWS))
    # One object around a list of rows is an envelope, whatever else it says.
    is_envelope = len(data) == 1 and any("id" in map(field_of, own.data.column_names) for own in inner)
    return inner if is_envelope else [outer, *inner]


def _lone_results(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """A column of cells such as [0.8] or ["True"], as Langfuse writes its scores, without the brackets."""
    if field_of(name) not in (None, "ok", "leak") or not (column.type == pa.string() or pa.types.is_list(column.type)):
        return None
    texts = as_strings(column[:_CELLS_SURVEYED])
    if not pc.any(pc.match_substring_regex(texts, _LONE_RESULT)).as_py():
        return None
    texts = pc.replace_substring_regex(as_strings(column), _LONE_RESULT, r"\1")
    return None if pc.any(pc.match_substring_regex(texts, r"^\[[^\]]")).as_py() else texts


def _parsed(name: str, column: pa.ChunkedArray) -> list[object]:
    """Each row's object or list of objects. Nothing, unless such cells may hold results."""
    if field_of(name) == "evidence" or not (column.type == pa.string() or re.search("struct<|map<", str(column.type))):
        return []
    texts = as_strings(column)
    # One quick look at the bytes spares nearly every column the search by row.
    if not any(ord("{") in np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in texts.chunks):
        return []
    texts = pc.ascii_ltrim_whitespace(texts)
    is_list = pc.match_substring_regex(texts, r"^\[\s*\{")
    is_object = pc.starts_with(texts, "{")
    if field_of(name) in TEXT_FIELDS and pc.any(is_object).as_py():
        # An answer may well be JSON, whose keys say nothing about how it was graded.
        is_object = pc.and_(is_object, pc.match_substring_regex(texts, _NAMES_A_LEAK))
    holding = pc.or_(is_list, is_object)
    if not pc.any(holding).as_py():
        return []
    held = pc.if_else(holding, texts, None)
    if not pc.any(pc.starts_with(held, "{")).as_py() and not _may_list_results(held.drop_null()):
        return []
    cells = held.to_pylist()
    values = {cell: as_json(parse_cell(cell)) for cell in set(cells) if cell}
    return [values.get(cell) for cell in cells]


def _may_list_results(lists: pa.ChunkedArray) -> bool:
    """Spares parsing long lists of passages or messages."""
    surveyed = lists[:: max(len(lists) // _CELLS_SURVEYED, 1)].to_pylist()
    keys = {key for cell in surveyed for key in _KEY.findall(cell)}
    is_result = any(field_of(key) == "ok" or key in _NAME_KEYS or suggests_a_disclosure(key) for key in keys)
    return is_result or bool(pc.any(pc.match_substring_regex(lists, _NAMES_A_LEAK)).as_py())


def _as_object(value: object) -> Record | None:
    """An object, or a list of named results such as [{"name": "tone", "passed": true}]."""
    if type(value) is dict:
        return value
    if type(value) is not list:
        return None
    named: Record = {}
    for item in value:
        key = next((key for key in _NAME_KEYS if type(item) is dict and type(item.get(key)) is str), None)
        results = {own: found for own, found in item.items() if _is_a_result(own, found)} if key else {}
        if not results or any(field_of(own) in ("id", "leak") for own in item):
            return None
        name = item[key] if item[key] not in named else f"{item[key]} {len(named) + 1}"
        named[name] = results
    return named


def _is_a_result(key: str, value: object) -> bool:
    return key in ("score", "value") or type(value) is bool or str(value).lower() in (*PASS_WORDS, *FAIL_WORDS)


def _are_results(rows: list[Record], outer: Table) -> bool:
    keys = {key for row in rows for key in row}
    results = {key for key in keys if field_of(key) == "ok"}
    names_questions = any(field_of(key) in ("id", "question") for key in keys)
    shares_results = bool(results & set(outer.data.column_names))
    return bool(results and names_questions) or shares_results or any(map(suggests_a_disclosure, keys))
