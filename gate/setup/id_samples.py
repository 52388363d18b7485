"""The ids in a few of a column's cells, and whether one column's turn up in another's lists."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from gate.runs import cells
from gate.runs.id_lists import Rows, read_id_lists
from gate.runs.run import Run
from gate.runs.withholding import Withholding, is_credential, is_label

Ids = Sequence[frozenset[str]]
"""For each question of a sample."""

_SAMPLE_SIZE = 200
_MOST_KEYS = 20
_LEAST_FOUND = 0.2
_SHIFTS = 10


def spread_over(rows: Rows) -> Rows:
    """A few of these, from all over. A fixed seed gives the same files the same proposal."""
    return np.sort(np.random.default_rng(0).choice(rows, min(len(rows), _SAMPLE_SIZE), replace=False))


def open_rows(run: Run, withholding: Withholding) -> Rows:
    """A sample of those that are not withheld."""
    return spread_over(np.flatnonzero(~withholding.unquoted(run.table)))


def ids_in(values: pa.ChunkedArray, rows: Rows, key: str | None = None, *, graded: bool = False) -> Ids:
    """With `graded`, a cell may also be an object of ids and grades."""
    lists = read_id_lists(cells.take(values, rows), key, graded=graded)
    ids: list[set[str]] = [set() for _ in rows]
    for row, name, grade in zip(lists.row, lists.ids.to_pylist(), lists.every_grade(), strict=True):
        if name and grade > 0:
            ids[row].add(name)
    return list(map(frozenset, ids))


def keys_in(values: pa.ChunkedArray, rows: Rows) -> list[str]:
    """Of lists of objects, the keys that may hold an id. One that only some objects have may be an answer's text."""
    lists = (cells.as_list(cell) for cell in cells.text(cells.take(values, rows)).drop_null().to_pylist())
    by_object = [list(_paths(item)) for items in lists for item in items or () if isinstance(item, dict)]
    shared = set.intersection(*map(set, by_object)) if by_object else set()
    return [key for key in by_object[0] if key in shared and _may_be_shown(key)][:_MOST_KEYS] if shared else []


def _paths(record: Mapping[str, object]) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from (f"{key}.{path}" for path in _paths(value))
        elif type(value) in (str, int):
            yield str(key)


def _may_be_shown(key: str) -> bool:
    return is_label(key) and not is_credential("", key)


def occur_in(wanted: Ids, lists: Ids) -> bool:
    """Whether a question's ids are in its list clearly more often than in other questions' lists.

    Small numbers, such as a difficulty of 2, are in many a list of ranks or ids by chance.
    """
    asked = [place for place, ids in enumerate(wanted) if ids]

    def found(shift: int) -> int:
        return sum(not wanted[place].isdisjoint(lists[(place + shift) % len(lists)]) for place in asked)

    if (in_its_list := found(0)) < max(2, len(asked) * _LEAST_FOUND):
        return False
    shifts = range(1, len(lists), math.ceil(len(lists) / _SHIFTS))
    by_chance = sum(map(found, shifts)) / len(shifts)
    return in_its_list > by_chance + 3 * math.sqrt(by_chance * (1 - by_chance / len(asked)))
