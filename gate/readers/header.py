"""Finding a sheet's header below whatever title people put above it."""

import re
from collections.abc import Sequence

import pyarrow as pa

from gate.base.cell_words import RESULT_WORDS
from gate.base.names import field_of
from gate.base.problems import UnreadableError
from gate.readers.records import as_strings

HEADER_SEARCH_ROWS = 50


def known_names(row: Sequence[str]) -> int:
    return len({field_of(cell) for cell in row} - {None})


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The first row that names two fields, or failing that, the first that is about as full as the fullest."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    # One short of the fullest: pandas leaves the header of its index blank.
    full = max(max(filled) - 1, min(max(filled), 2))
    first_full = next(position for position, cells in enumerate(filled) if cells >= full)
    # Rows below a full one are data, where "pass" or "critical" is a value, unless one names the id too.
    for position, row in enumerate(rows):
        if known_names(row) >= 2 and (position <= first_full or "id" in map(field_of, row)):
            return position
    return first_full


def missing_header(data: pa.Table) -> UnreadableError | None:
    """A first row of results must not serve as names, which messages quote: it may hold a leaked answer."""
    if {"id", "question"} & set(map(field_of, data.column_names)):
        return None
    # "Pass" is a fair heading too, so it takes an id such as "q1" beside it.
    numbered = any(sign.isdigit() for name in data.column_names for sign in name)
    for name, column in zip(data.column_names, data.columns, strict=True):
        below = as_strings(column[:HEADER_SEARCH_ROWS]).drop_null().to_pylist()
        if (kind := _kind(name)) and kind in map(_kind, below) and (numbered or not field_of(name)):
            return UnreadableError("its first row holds results, and no row names the columns", "Add a header row.")
    return None


def _kind(cell: str) -> str | None:
    word = cell.strip().lower()
    if re.fullmatch(r"[-+]?[\d.,]*\d", word):
        return "number"
    # Ids such as "q1" and "q2" are of one kind.
    return "result" if word in RESULT_WORDS else re.sub(r"\d+", "#", word) if re.search(r"\d", word) else None
