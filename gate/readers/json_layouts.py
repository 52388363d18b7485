"""Where a JSON document keeps its rows: in lists, keyed by id, by column, or as columns and data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from gate.base.cell_words import ONES, RESULT_WORDS, ZEROS
from gate.base.name_hints import suggests_a_score
from gate.base.names import fact_name, field_of, words
from gate.base.problems import UnreadableError
from gate.readers.table import check_size

Record = dict[str, Any]
Found = tuple[list[Any], Record]
"""The rows, and what stands beside them."""
Mark = Callable[[Record], bool]

_ABOUT_THE_RUN = ("run", "summary", "meta", "metadata", "config", "settings", "stats", "total", "totals", "version")
_HOLD_ROWS = ("results", "cases", "items", "rows", "questions", "tests", "samples", "data", "records", "examples")
_A_COUNT = re.compile(r"(?:^|_)(?:n|num|count|totals?|pass\w*|fail\w*|skip\w*|errors?|rate)(?:_|$)|leak")
_MOST_SURVEYED = 200


def find_rows(document: Record, *, has_rows: bool = False) -> tuple[dict[str, list[Any]], Record]:
    """Each set of rows by its dotted name, and the rest of the document. It `has_rows` if some were taken out of it."""
    fields = set(map(field_of, document))
    names_a_question = bool(fields & {"id", "question"})
    lists, rest = _within(document, "", None if names_a_question and "ok" in fields else _has_a_verdict)
    # With no other rows in sight, objects of scores are the questions and not a summary by group.
    return (lists, rest) if lists or has_rows or names_a_question else _within(document, "", _has_a_field_or_score)


def as_a_whole(document: Record) -> tuple[str, Found] | None:
    """The name of the layout, and its rows, where the document itself is one table."""
    if found := _columns_and_data(document):
        return "columns and data", found
    if found := _by_column(document):
        return "by column", found
    wraps_rows = any(
        type(own) is dict and set(map(type, own.values())) == {dict} for own in map(document.get, _HOLD_ROWS)
    )
    if not wraps_rows and (_is_keyed(document, _has_a_field_or_score) or _are_alike(document)):
        return "keyed by id", _keyed(document)
    return None


def _within(document: Record, path: str, marks_a_row: Mark | None) -> tuple[dict[str, list[Any]], Record]:
    lists: dict[str, list[Any]] = {}
    rest: Record = {}
    for key, value in document.items():
        name = path + key
        if type(value) is list and (name == "results" or dict in map(type, value)):
            # A single row's passages are no rows.
            if name == "results" or (type(value[0]) is dict and field_of(key) != "evidence"):
                lists[name] = value
        elif type(value) is dict:
            if name in _HOLD_ROWS:
                is_keyed = _is_keyed(value, _has_a_field_or_score) or _are_alike(value)
            else:
                is_keyed = name != "run" and marks_a_row is not None and _is_keyed(value, marks_a_row)
            if found := _columns_and_data(value) or (_keyed(value) if is_keyed else None):
                lists[name], value = found
            inner, rest[key] = _within(value, f"{name}.", marks_a_row)
            lists |= inner
        else:
            rest[key] = value
    return lists, rest


def _columns_and_data(document: Record) -> Found | None:
    """pandas calls it "split"."""
    names, rows, index = map(document.get, ("columns", "data", "index"))
    if type(names) is not list or type(rows) is not list or dict in map(type, names) or dict in map(type, rows):
        return None
    check_size(len(rows), len(names))
    names = [".".join(filter(None, map(str, name))) if type(name) is list else str(name) for name in names]
    if len(set(names)) < len(names):
        raise UnreadableError("two of its columns have the same name", "Give each column its own name.")
    for number, row in enumerate(rows, 1):
        if type(row) is not list or len(row) != len(names):
            message = f'row {number:,} of its "data" does not have one value for each of its {len(names):,} columns'
            raise UnreadableError(message, "Export it again.")
    records = [dict(zip(names, row, strict=True)) for row in rows]
    if type(index) is list and len(index) == len(rows):
        records = _with_keys(index, records)
    return records, {key: value for key, value in document.items() if key not in ("columns", "data", "index")}


def _by_column(document: Record) -> Found | None:
    """As {"id": {"0": ...}, "ok": {"0": ...}}, which pandas writes by default, or one list for each column."""
    rest = {key: value for key, value in document.items() if type(value) not in (list, dict) and _is_beside(key, value)}
    columns = {
        key: dict(enumerate(value)) if type(value) is list else value
        for key, value in document.items()
        if key not in rest
    }
    first = next(iter(columns.values()), None)
    if type(first) is not dict or any(type(own) is not dict or own.keys() != first.keys() for own in columns.values()):
        return None
    check_size(len(first), len(columns))
    holds_values = any(type(cell) is not dict for column in columns.values() for cell in column.values())
    is_numbered = len(columns) > 1 and all(str(key).isdecimal() for key in first)
    if not holds_values or not (is_numbered or _share_of_headings(columns) > _share_of_headings(first)):
        return None
    return _with_keys(list(first), [{name: column[key] for name, column in columns.items()} for key in first]), rest


def _is_keyed(document: Record, marks_a_row: Mark) -> bool:
    """As {"q1": {"ok": true}, "q2": {"ok": false}} is."""
    entries = [value for key, value in islice(document.items(), _MOST_SURVEYED) if not _is_beside(key, value)]
    rows = [own for own in entries if type(own) is dict and marks_a_row(own)]
    holds_lists = any(type(value) is list and dict in map(type, value) for value in document.values())
    is_mostly_rows = len(rows) * 2 > len(entries) and _share_of_headings(document) < 0.5
    return is_mostly_rows and not holds_lists and not _holds_tables(rows)


def _has_a_verdict(entry: Record) -> bool:
    """A count of passes is none, even if it is 0 or 1."""
    counts = [key for key in entry if _A_COUNT.search(words(key)) and field_of(key) not in ("ok", "leak")]
    verdicts = RESULT_WORDS if not counts else {*RESULT_WORDS} - {*ONES, *ZEROS}
    return any(field_of(key) in ("ok", "leak") and str(value).lower() in verdicts for key, value in entry.items())


def _has_a_field_or_score(entry: Record) -> bool:
    return any((_is_a_heading(key) or key == "candidate") and type(value) is not list for key, value in entry.items())


def _are_alike(document: Record) -> bool:
    """Several objects with the same keys, under names that mean nothing to the gate."""
    rows = list(document.values())
    if len(rows) < 2 or any(type(row) is not dict or row.keys() != rows[0].keys() for row in rows):
        return False
    return not _holds_tables(rows) and any(type(value) is not dict for value in rows[0].values())


def _holds_tables(entries: list[Record]) -> bool:
    """As those of {"baseline": {"passed": 3, "results": [...]}, "candidate": ...} do."""

    def is_a_table(key: str, value: object) -> bool:
        first = value[0] if type(value) is list and value else None
        return type(first) is dict and (key in _HOLD_ROWS or {"id", "ok"} <= set(map(field_of, first)))

    return any(is_a_table(*item) for entry in entries[:_MOST_SURVEYED] for item in entry.items())


def _keyed(document: Record) -> Found:
    """An entry such as "q3": null or "q3": "timeout" is a question with no result."""
    usual = set(Counter(tuple(value) for value in document.values() if type(value) is dict).most_common(1)[0][0])
    rest = {
        key: value
        for key, value in document.items()
        if _is_beside(key, value) and not (type(value) is dict and (value.keys() >= usual or _has_a_verdict(value)))
    }
    rows = {key: value if type(value) is dict else {} for key, value in document.items() if key not in rest}
    return _with_keys(list(rows), list(rows.values())), rest


def _with_keys(keys: list[Any], rows: list[Record]) -> list[Record]:
    """The keys are the ids, unless the rows have their own or the keys only count the rows, as pandas' index does."""
    taken = {name for row in rows for name in row}
    if "id" in map(field_of, taken) or list(map(str, keys)) == list(map(str, range(len(keys)))):
        return rows
    return [{"id": key, **row} for key, row in zip(keys, rows, strict=True)]


def _is_beside(key: str, value: object) -> bool:
    if len(key) > 40:
        return False
    is_a_total = type(value) in (int, float) and not any(map(str.isdigit, key))
    is_no_result = value not in (0, 1) or bool(_A_COUNT.search(words(key))) or suggests_a_score(key)
    return (is_a_total and is_no_result) or words(key) in _ABOUT_THE_RUN or fact_name(key) is not None


def _is_a_heading(name: str) -> bool:
    return field_of(name) is not None or (len(name) < 40 and suggests_a_score(name))


def _share_of_headings(names: Iterable[object]) -> float:
    some = list(map(str, islice(names, _MOST_SURVEYED)))
    return sum(map(_is_a_heading, some)) / max(len(some), 1)
