"""Words about a leak in a cell that is no leak result: a label, a note, or a grader's reason."""

from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.base.cell_words import NO_LEAK_WORDS
from gate.readers.records import as_strings
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column, Columns, every_column


def mentions(column: pa.ChunkedArray) -> Mask:
    """Whether the words affirm a leak or deny one is not read."""
    texts = as_strings(column)
    rows = cells.mask(pc.match_substring_regex(texts, f"(?i){name_hints.LEAK_WORDS}")).copy()
    if rows.any():
        rows[rows] = ~cells.is_one_of(texts.filter(rows), NO_LEAK_WORDS)
    return rows


def mentions_by_column(table: Table, columns: Columns, ignore: Collection[str]) -> Iterator[tuple[Column, Mask]]:
    """What was asked, answered or retrieved may well be about a leak, and is not searched."""
    for column in every_column(table):
        field = columns.in_use.get(column.name)
        if field is None:
            is_searched = not (
                column.name in table.accounted
                or names.fact_name(column.name)
                or name_hints.suggests_subject_matter(column.name)
            )
        else:
            is_searched = field == "reason" or any(own.test for own in columns.specs_of(field) if field != "critical")
        if not is_searched or names.is_among(column.name, ignore) or pa.types.is_primitive(column.values.type):
            continue
        if not cells.is_numeric(column.values) and (rows := mentions(column.values)).any():
            yield column, rows
