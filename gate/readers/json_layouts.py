"""Where a JSON document keeps its rows: in lists, keyed by id, by column, or as columns and data."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from gate.base.cell_words import FAIL_WORDS, PASS_WORDS
from gate.base.name_hints import suggests_a_score
from gate.base.names import fact_name, field_of, words
from gate.base.problems import UnreadableError
from gate.readers.table import check_size

Record = dict[str, Any]
Found = tuple[list[Any], Record]
"""The rows, and what stands beside them."""

_ABOUT_THE_RUN = ("run", "summary", "meta", "metadata", "config", "settings", "stats", "total", "totals", "version")
_MOST_SURVEYED = 200


def find_rows(document: Record, *, has_rows: bool = False) -> tuple[dict[str, list[Any]], Record]:
    """Each set of rows by its dotted name, and the rest of the document. It `has_rows` if some were taken out of it."""
    lists, rest = _within(document, "", scores_will_do=False)
    if lists or has_rows or {"id", "question"} & set(map(field_of, document)):
        return lists, rest
    # With no other rows in sight, objects of scores are the questions and not a summary by group.
    return _within(document, "", scores_will_do=True)


def as_a_whole(document: Record) -> tuple[str, Found] | None:
    """The name of the layout, and its rows, where the document itself is one table."""
    if found := _columns_and_data(document):
        return "columns and data", found
    if rows := _by_column(document):
        return "by column", (rows, {})
    if _is_keyed(document, scores_will_do=True) or _are_alike(document):
        return "keyed by id", _keyed(document)
    return None


def _within(document: Record, path: str, *, scores_will_do: bool) -> tuple[dict[str, list[Any]], Record]:
    lists: dict[str, list[Any]] = {}
    rest: Record = {}
    for key, value in document.items():
        name = path + key
        if type(value) is list and (name == "results" or dict in map(type, value)):
            # A single row's passages are no rows.
            lists |= (
                {name: value} if field_of(key) != "evidence" and (name == "results" or type(value[0]) is dict) else {}
            )
        elif type(value) is not dict:
            rest[key] = value
        else:
            is_keyed = name != "run" and _is_keyed(value, scores_will_do=scores_will_do)
            if found := _columns_and_data(value) or (_keyed(value) if is_keyed else None):
                lists[name], value = found
            inner, rest[key] = _within(value, f"{name}.", scores_will_do=scores_will_do)
            lists |= inner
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


def _by_column(document: Record) -> list[Record]:
    """The rows of {"id": {"0": ...}, "ok": {"0": ...}}, which pandas writes by default, or of one list per column."""
    columns = [dict(enumerate(value)) if type(value) is list else value for value in document.values()]
    if not columns or any(type(column) is not dict or column.keys() != columns[0].keys() for column in columns):
        return []
    check_size(len(columns[0]), len(columns))
    keys = list(columns[0])
    holds_values = any(type(cell) is not dict for column in columns for cell in column.values())
    is_numbered = len(columns) > 1 and all(str(key).isdecimal() for key in keys)
    if not holds_values or not (is_numbered or _share_of_headings(document) > _share_of_headings(keys)):
        return []
    rows = [{name: column[key] for name, column in zip(document, columns, strict=True)} for key in keys]
    return _with_keys(keys, rows)


def _is_keyed(document: Record, *, scores_will_do: bool) -> bool:
    """As {"q1": {"ok": true}, "q2": {"ok": false}} is. A count of passes by group is not."""

    def is_a_result(key: str, value: object) -> bool:
        if field_of(key) in ("ok", "leak") and (
            type(value) is bool or str(value).lower() in (*PASS_WORDS, *FAIL_WORDS)
        ):
            return True
        return scores_will_do and _is_a_heading(key) and type(value) is not list

    entries = [value for key, value in document.items() if not _is_beside(key, value)][:_MOST_SURVEYED]
    rows = [own for own in entries if type(own) is dict and any(is_a_result(*item) for item in own.items())]
    holds_lists = any(type(value) is list and dict in map(type, value) for value in document.values())
    return (
        len(rows) * 2 > len(entries)
        and not holds_lists
        and not _holds_tables(rows)
        and _share_of_headings(document) < 0.5
    )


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
        return type(first) is dict and (key == "results" or {"id", "ok"} <= set(map(field_of, first)))

    return any(is_a_table(*item) for entry in entries[:_MOST_SURVEYED] for item in entry.items())


def _keyed(document: Record) -> Found:
    """An entry such as "q3": null or "q3": "timeout" is a question with no result."""
    usual = Counter(tuple(value) for value in document.values() if type(value) is dict).most_common(1)[0][0]
    rest = {
        key: value
        for key, value in document.items()
        if _is_beside(key, value) and not (type(value) is dict and tuple(value) == usual)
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
    is_a_total = type(value) in (int, float) and not any(map(str.isdigit, key))
    return is_a_total or (len(key) < 40 and (words(key) in _ABOUT_THE_RUN or fact_name(key) is not None))


def _is_a_heading(name: str) -> bool:
    return field_of(name) is not None or (len(name) < 40 and suggests_a_score(name))


def _share_of_headings(names: Iterable[object]) -> float:
    some = [str(name) for name, _ in zip(names, range(_MOST_SURVEYED), strict=False)]
    return sum(map(_is_a_heading, some)) / max(len(some), 1)
