"""Cells as lists of ids: what was retrieved, best first, and what is relevant, perhaps with grades."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.cell_words import NO_VALUE_WORDS
from gate.base.limits import MAX_SCORE
from gate.readers.records import cell_text, has_value, parse_cell
from gate.runs import cells
from gate.runs.cells import Mask

Rows = NDArray[np.int64]

_SEPARATORS = ",;|\r\n，；"
_QUOTED_ID = r"""(?:"[^"'\\]*"|'[^"'\\]*')"""
_SIMPLE_LIST = rf"^\[\s*(?:{_QUOTED_ID},?\s*)*\]$"
"""As JSON, Python and NumPy write ids that need no escaping."""
_WHOLE_NUMBERS = r"^\[[-\d\s,]*\]$"
_STRUCTURED = r"(?s)^[\[{]|^\(.*\)$|^[\w.]+\(\[.*\)$"
"""With tuples, and such as array([3, 17])."""
_GRADE_KEYS = ("grade", "relevance", "relevant", "rel", "rating")


@dataclass(frozen=True, eq=False)
class IdLists:
    """A list for each row, end to end. `ids`, `row` and `grades` have an entry for each id."""

    ids: pa.Array
    row: Rows
    grades: NDArray[np.float64] | None
    """None where every id counts as 1."""
    gaps: Mask
    """The rows that say nothing. An empty list is no gap."""
    invalid: Mask
    """The rows that cannot be read as a list. They are gaps too."""
    unsplit: "_Part | None" = None
    """The cells of plain text that were split or shortened, each as one id."""

    def __len__(self) -> int:
        return len(self.gaps)

    @cached_property
    def starts(self) -> Rows:
        """Where each row's ids start, and where the last one's end."""
        return np.searchsorted(self.row, np.arange(len(self) + 1))

    @property
    def longest(self) -> int:
        return int(np.diff(self.starts).max(initial=0))

    def of_rows(self, rows: Rows | Sequence[int]) -> list[list[str | None]]:
        """A blank among the ids is None. It takes up a rank, and is relevant to nothing."""
        return list(pa.LargeListArray.from_arrays(self.starts, self.ids).take(pa.array(rows, pa.int64())).to_pylist())

    def keeping_whole(self, retrieved: Sequence["IdLists"]) -> "IdLists":
        """A cell such as "Refunds, returns" is one id after all, if a run retrieved an id that reads so."""
        if self.unsplit is None or not len(self.unsplit.row):
            return self
        known = pa.concat_arrays([lists.ids.filter(pc.is_in(lists.ids, self.unsplit.ids)) for lists in retrieved])
        whole = self.unsplit.keep(cells.mask(pc.is_in(self.unsplit.ids, known)))
        others = _Part(self.ids, self.row, self.grades).keep(~np.isin(self.row, whole.row))
        return _from_parts(len(self), [others, whole], self.gaps, self.invalid)

    def every_grade(self) -> NDArray[np.float64]:
        return np.ones(len(self.row)) if self.grades is None else self.grades


def read_id_lists(column: pa.ChunkedArray, key: str | None, *, graded: bool) -> IdLists:
    """`key` picks the id from each object of a list. With `graded`, a cell may also be an object of ids and grades."""
    if graded and pa.types.is_map(column.type) and (part := _from_map(column.combine_chunks())):
        return _from_parts(len(column), [part], cells.mask(column.is_null()))
    # An object in a list of relevant ids may have a grade beside its id, so it is read as text.
    if (lists := _as_arrow_lists(column, None if graded else key)) is not None:
        return _from_parts(len(column), [_Part.of(np.arange(len(column)), lists)], cells.mask(column.is_null()))
    return _from_texts(cells.text(column).cast(pa.large_string()).combine_chunks(), key, graded=graded)


def _from_texts(texts: pa.Array, key: str | None, *, graded: bool) -> IdLists:
    gaps = cells.mask(texts.is_null()) | _is_a_word_for_nothing(texts)
    simple, others = _split_by(_SIMPLE_LIST, texts, np.flatnonzero(~gaps))
    numbers, others = _split_by(_WHOLE_NUMBERS, texts, others)
    structured, plain = _split_by(_STRUCTURED, texts, others)
    # A yes or a no is no id. Nor is plain text where a program wrote lists: it is more likely the message of an error.
    are_strays = not graded and len(plain) * 2 < (~gaps).sum()
    strays, plain = _split_by("" if are_strays else "^(?i:true|false)$", texts, plain)
    by_arrow = _by_key(texts, structured, key) if key and not graded else None
    parsed, unparsed = (by_arrow, structured[:0]) if by_arrow else _parsed(texts, structured, key, graded=graded)
    # pandas saves 10 as 10.0 in a column that has blanks.
    widened, plain = _split_by(r"^\d+\.0$", texts, plain) if graded else (plain[:0], plain)
    parts = [
        _Part(pc.utf8_slice_codeunits(texts.take(widened), 0, -2), widened),
        _between_quotes(texts, simple),
        _separated(texts, numbers, "[], \t\r\n"),
        _separated(texts, plain, _SEPARATORS),
        parsed,
    ]
    invalid = np.zeros(len(texts), bool)
    invalid[strays] = invalid[unparsed] = True
    split = np.union1d(_split_by(f"[{_SEPARATORS}]", texts, plain)[0], widened)
    return replace(_from_parts(len(texts), parts, gaps, invalid), unsplit=_Part(texts.take(split), split))


def _split_by(pattern: str, texts: pa.Array, rows: Rows) -> tuple[Rows, Rows]:
    """The rows that match, and the others."""
    matches = cells.mask(pc.match_substring_regex(texts.take(rows), pattern))
    return rows[matches], rows[~matches]


@dataclass(frozen=True, eq=False)
class _Part:
    """The ids of the rows that are written in one way."""

    ids: pa.Array
    row: Rows
    grades: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, rows: Rows, lists: pa.Array, grades: NDArray[np.float64] | None = None) -> "_Part":
        sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
        ids = cells.text(pa.chunked_array([lists.flatten()])).combine_chunks().cast(pa.large_string())
        return cls(ids, np.repeat(rows, sizes), grades)

    def keep(self, entries: Mask) -> "_Part":
        return _Part(self.ids.filter(entries), self.row[entries], None if self.grades is None else self.grades[entries])


def _from_parts(rows: int, parts: list[_Part], gaps: Mask, invalid: Mask | None = None) -> IdLists:
    invalid = np.zeros(rows, bool) if invalid is None else invalid
    whole, *others = [part for part in parts if len(part.row)] or parts[:1]
    if others:
        whole = _joined([whole, *others])
    return IdLists(whole.ids, whole.row, whole.grades, gaps | invalid, invalid)


def _joined(parts: list[_Part]) -> _Part:
    row = np.concatenate([part.row for part in parts])
    grades = np.concatenate([np.ones(len(part.row)) if part.grades is None else part.grades for part in parts])
    order = np.argsort(row, kind="stable")
    return _Part(pa.concat_arrays([part.ids for part in parts]).take(order), row[order], grades[order])


def _as_arrow_lists(column: pa.ChunkedArray, key: str | None) -> pa.Array | None:
    """Where the file's format has lists of its own, and these hold ids, or objects with this key."""
    if not (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
        return None
    item = column.type.value_type
    has_the_key = key and pa.types.is_struct(item) and key in item.names
    if pa.types.is_nested(kind := item.field(key).type if has_the_key else item) or pa.types.is_boolean(kind):
        return None
    return _at_key(column.combine_chunks(), [key]) if key and has_the_key else column.combine_chunks()


def _at_key(lists: pa.Array, steps: list[str]) -> pa.Array | None:
    """Lists of objects as lists of what each holds at this path. None if one holds nothing there."""
    items = pc.struct_field(lists.flatten(), steps)
    return None if items.null_count else pa.LargeListArray.from_arrays(_offsets(lists), items)


def _offsets(lists: pa.Array) -> Rows:
    """Into `lists.flatten()`."""
    return np.append(0, np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy(), dtype=np.int64))


def _from_map(graded: pa.MapArray) -> _Part | None:
    """None unless every grade is a number."""
    lists = graded.cast(pa.list_(graded.type.field(0)))
    names, grades = lists.flatten().flatten()
    if grades.null_count or not (pa.types.is_integer(grades.type) or pa.types.is_floating(grades.type)):
        return None
    ids = pa.LargeListArray.from_arrays(_offsets(lists), names)
    numbers = np.asarray(grades, np.float64)
    return _Part.of(np.arange(len(graded)), ids, numbers) if (np.abs(numbers) < MAX_SCORE).all() else None


def _is_a_word_for_nothing(texts: pa.Array) -> Mask:
    short = pc.if_else(pc.less_equal(pc.binary_length(texts), max(map(len, NO_VALUE_WORDS))), texts, None)
    return cells.is_one_of(short.cast(pa.string()), NO_VALUE_WORDS)


def _between_quotes(texts: pa.Array, rows: Rows) -> _Part:
    """Parsing each list in Python takes over ten times as long."""
    pieces = pc.split_pattern(pc.replace_substring(texts.take(rows), "'", '"'), '"')
    return _Part.of(rows, pc.list_slice(pieces, 1, None, 2))


def _separated(texts: pa.Array, rows: Rows, separators: str) -> _Part:
    plain = texts.take(rows)
    for separator in separators[1:]:
        plain = pc.replace_substring(plain, separator, separators[0])
    part = _Part.of(rows, pc.split_pattern(plain, separators[0]))
    # People type "d1", "d2" too.
    part = replace(part, ids=pc.replace_substring_regex(part.ids, r"""^(?:"(.+)"|'(.+)')$""", r"\1\2"))
    return part.keep(cells.mask(part.ids.is_valid()))


def _by_key(texts: pa.Array, rows: Rows, key: str) -> _Part | None:
    """Lists of objects, six times as fast as in Python. None unless each object has an id under the key."""
    from gate.readers.json_text import read_cells  # Few checks get here, and every check would pay for the import.

    steps, written = key.split("."), texts.take(rows)
    for kind in (pa.string(), pa.int64()):
        item = reduce(lambda inner, step: pa.struct({step: inner}), reversed(steps), kind)
        lists = read_cells(written, pa.list_(item))
        if lists is not None and (ids := _at_key(lists, steps)) is not None:
            return _Part.of(rows, ids)
    return None


def _parsed(texts: pa.Array, rows: Rows, key: str | None, *, graded: bool) -> tuple[_Part, Rows]:
    """Also gives the rows that hold no list of ids."""
    by_row = [_graded_ids(cell, key, graded=graded) for cell in texts.take(rows).to_pylist()]
    lists = [pairs or [] for pairs in by_row]
    ids = pa.array([[name for name, _ in pairs] for pairs in lists], pa.large_list(pa.large_string()))
    grades = np.array([grade for _, grade in chain.from_iterable(lists)], float)
    return _Part.of(rows, ids, grades), rows[np.array([pairs is None for pairs in by_row], bool)]


def _graded_ids(cell: str, key: str | None, *, graded: bool) -> list[tuple[str | None, float]] | None:
    value = cells.as_list(cell) or parse_cell(cell)
    if isinstance(value, dict) and key in value:
        value = [value]
    if isinstance(value, dict):
        return _with_grades(value.items()) if graded else None
    # A set has no order, so it can only say what is relevant.
    if isinstance(value, list | tuple) or (graded and isinstance(value, set)):
        names = [_id_of(item, key) for item in value]
        if _NO_ID in names:
            return None
        return _with_grades(zip(names, map(_grade_of, value), strict=True)) if graded else [(name, 1) for name in names]
    return _unquoted(cell)


_NO_ID: Any = object()


def _id_of(item: object, key: str | None) -> str | None:
    if isinstance(item, dict):
        item = _at_path(item, key) if key else _NO_ID
    return cell_text(item) if item is None or type(item) in (str, int, float) else _NO_ID


def _grade_of(item: object) -> object:
    return next((item[key] for key in _GRADE_KEYS if key in item), 1) if isinstance(item, dict) else 1


def _at_path(record: dict[str, Any], key: str) -> object:
    """A key may lead into an object, as "metadata.source" does."""
    step, _, rest = key.partition(".")
    if key not in record and isinstance(record.get(step), dict):
        return _at_path(record[step], rest)
    return _NO_ID if record.get(key) is None else record[key]


def _with_grades(pairs: Iterable[tuple[object, object]]) -> list[tuple[str | None, float]] | None:
    """An id with a blank for its grade was not judged. Parquet and pandas write one for each id of the other rows."""
    try:
        graded = [(cell_text(name), float(grade)) for name, grade in pairs if has_value(grade)]  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return graded if all(abs(grade) < MAX_SCORE for _, grade in graded) else None


def _unquoted(cell: str) -> list[tuple[str | None, float]] | None:
    """As people type "[d1, d2]", and as NumPy prints "[3. 17.]". One that NumPy cut short with "..." is no list."""
    if not (match := re.fullmatch(r"""\[([^\[\]{}()"']*)\]""", cell)) or "..." in cell:
        return None
    are_numbers = re.fullmatch(r"[-.\d\s]*", match[1])
    names = (
        [number.removesuffix(".") for number in match[1].split()]
        if are_numbers
        else re.split(f"[{_SEPARATORS}]", match[1])
    )
    return [(name, 1.0) for name in names if name.strip()]
