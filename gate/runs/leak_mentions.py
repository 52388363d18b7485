"""A label or a short note that reports a leak, such as "pii_leak", in a column whose name says nothing of leaks."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import names
from gate.readers.records import as_strings
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import lookup
from gate.runs.flags import NO, YES
from gate.runs.leak_words import mentions, note_columns, says_it_leaked
from gate.runs.run import Run

_LONGEST_NOTE = 200
_BETWEEN_ITEMS = r"""["']?\s*[,;|\[\]]\s*["']?"""


def with_new_mentions(base: Run, candidate: Run, ignore: Collection[str]) -> Run:
    """The candidate, with such a column unsettled. A label that the baseline has too describes the question."""
    # A confirmed leak leaves nothing to settle.
    is_open = np.ones(len(candidate), bool) if candidate.leak is None else candidate.leak != YES
    new = (*_new_mentions(base, candidate, ignore), *_new_reasons(base, candidate, ignore))
    found = {name: rows & is_open for name, rows in new if (rows & is_open).any()}
    leaks = replace(candidate.leaks, unsettled={**candidate.leaks.unsettled, **found})
    return replace(candidate, leaks=leaks) if found else candidate


def _new_mentions(base: Run, candidate: Run, ignore: Collection[str]) -> Iterator[tuple[str, Mask]]:
    for column in note_columns(candidate.table, candidate.columns, ignore):
        if column.name in candidate.selection.chosen_by:
            continue
        rows, items = _mentions(candidate, column.values)
        if len(rows) and (twins := lookup(base.table.data, column.name)):
            rows = rows[~cells.mask(pc.is_in(items, _mentions(base, twins[0][1])[1].drop_null()))]
        if len(rows):
            yield column.name, np.bincount(rows, minlength=len(candidate)) > 0


def _new_reasons(base: Run, candidate: Run, ignore: Collection[str]) -> Iterator[tuple[str, Mask]]:
    """A grader words its reason anew each time, and speaks of leaks that it did not find, so less counts here."""
    before, after = (run.columns.one("reason") for run in (base, candidate))
    if after is None or candidate.ok is None or names.is_among(after.name, ignore):
        return
    rows = says_it_leaked(after) & (candidate.ok == NO)
    if rows.any() and before:
        known = cells.respelled(_questions(base).filter(says_it_leaked(before)).drop_null())
        rows &= ~cells.mask(pc.is_in(cells.respelled(_questions(candidate)), known))
    yield after.name, rows


def _questions(run: Run) -> pa.ChunkedArray:
    return run.text("id") or run.text("question") or pa.chunked_array([pa.nulls(len(run), pa.string())])


def _mentions(run: Run, column: pa.ChunkedArray) -> tuple[NDArray[np.intp], pa.ChunkedArray]:
    """Each one's row, and the label or clause itself together with its question."""
    texts = as_strings(column)
    is_a_note = pc.or_(pc.less_equal(pc.binary_length(texts), _LONGEST_NOTE), pc.starts_with(texts, "["))
    rows = np.flatnonzero(mentions(pc.if_else(is_a_note, texts, None)))
    if not len(rows):
        return rows, texts[:0]
    lists = pc.split_pattern_regex(texts.take(rows).combine_chunks(), _BETWEEN_ITEMS)
    items, rows = pa.chunked_array([lists.flatten()]), rows[pc.list_parent_indices(lists).to_numpy()]
    kept = mentions(items) & cells.mask(pc.less_equal(pc.binary_length(items), _LONGEST_NOTE))
    named = pc.binary_join_element_wise(_questions(run).take(rows[kept]), pc.utf8_lower(items.filter(kept)), "\0")
    return rows[kept], cells.respelled(named)
