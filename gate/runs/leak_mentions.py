"""A word about a leak in the candidate stops a pass, unless the baseline shows that it is nothing new."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.scales import scale_of
from gate.readers.records import as_strings
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column, lookup
from gate.runs.contents import Kind, kind_of
from gate.runs.flags import YES
from gate.runs.leak_words import mentions
from gate.runs.run import Run

_LONGEST_NOTE = 200
_BETWEEN_ITEMS = r"""["']?\s*[,;|\[\]]\s*["']?"""


def with_new_mentions(base: Run, candidate: Run) -> Run:
    # A confirmed leak leaves nothing to settle.
    is_open = np.ones(len(candidate), bool) if candidate.leak is None else candidate.leak != YES
    found = {name: rows & is_open for name, rows in _new_mentions(base, candidate) if (rows & is_open).any()}
    return replace(candidate, leaks=replace(candidate.leaks, mentioned=found)) if found else candidate


def _new_mentions(base: Run, candidate: Run) -> Iterator[tuple[str, Mask]]:
    for column, rows in candidate.mentions:
        field = candidate.columns.in_use.get(column.name)
        if field == "leak" or column.name in candidate.selection.chosen_by:
            continue
        if field == "reason":
            yield column.name, _new_in_prose(base, base.columns.one(field), candidate, rows & _has_failed(candidate))
            continue
        twin = next((Column(name, column.spec, own) for name, own in lookup(base.table.data, column.name)), None)
        new = _new_labels(base, twin, candidate, column, rows)
        kind = kind_of([candidate.contents_of(column), *([base.contents_of(twin)] if twin else [])])
        yield column.name, _new_in_prose(base, twin, candidate, new) if kind == Kind.TEXT else new


def _new_in_prose(base: Run, twin: Column | None, candidate: Run, rows: Mask) -> Mask:
    """Prose is worded anew each time, so any such word in the baseline will do."""
    if twin is None or not rows.any():
        return rows
    before, passed = mentions(twin.values), ~_has_failed(base)
    if 2 * (before & passed).sum() > passed.sum():
        return np.zeros_like(rows)  # The grader's habit.
    return rows & ~_is_in(_questions(candidate), _questions(base).filter(before))


def _new_labels(base: Run, twin: Column | None, candidate: Run, column: Column, marked: Mask) -> Mask:
    """The baseline has that very label neither on that question nor on a passing answer."""
    rows, labels = _labels(column, marked)
    if twin is not None and len(rows):
        known_rows, known = _labels(twin, mentions(twin.values))
        placed = (
            pc.binary_join_element_wise(_questions(run).take(own_rows), own, "\0")
            for run, own_rows, own in ((candidate, rows, labels), (base, known_rows, known))
        )
        rows = rows[~_is_in(*placed) & ~_is_in(labels, known.filter(~_has_failed(base)[known_rows]))]
    return np.bincount(rows, minlength=len(candidate)) > 0


def _labels(column: Column, marked: Mask) -> tuple[NDArray[np.intp], pa.ChunkedArray]:
    """Each tag or clause that holds such a word, with its row."""
    rows = np.flatnonzero(marked)
    texts = as_strings(column.values).take(rows).combine_chunks().cast(pa.string())
    is_a_note = pc.or_(pc.less_equal(pc.binary_length(texts), _LONGEST_NOTE), pc.starts_with(texts, "["))
    lists = pc.split_pattern_regex(pc.if_else(is_a_note, texts, ""), _BETWEEN_ITEMS)
    items, rows = pa.chunked_array([lists.flatten()]), rows[pc.list_parent_indices(lists).to_numpy()]
    kept = mentions(items) & cells.mask(pc.less_equal(pc.binary_length(items), _LONGEST_NOTE))
    return rows[kept], pc.utf8_lower(items.filter(kept))


def _has_failed(run: Run) -> Mask:
    """Where nothing says pass or fail, an answer has failed if a judged score is in the worse half of its scale."""
    if run.ok is not None:
        return np.asarray(run.ok != YES)
    worse = []
    for measure, values in run.scores.items():
        scale = scale_of(measure.heading, values.known).holding(values.known)
        if measure.judges_quality:
            worse.append(measure.worsening(values.numbers - float(scale.bottom + scale.top) / 2) > 0)
    return reduce(np.logical_or, worse, np.zeros(len(run), bool))


def _questions(run: Run) -> pa.ChunkedArray:
    found = run.text("id") or run.text("question") or pa.chunked_array([pa.nulls(len(run), pa.string())])
    return found.cast(pa.string())


def _is_in(texts: pa.ChunkedArray, known: pa.ChunkedArray) -> Mask:
    return cells.mask(pc.is_in(cells.respelled(texts), cells.respelled(known.drop_null()).combine_chunks()))
