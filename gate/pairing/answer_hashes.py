"""What a review knows an answer by: the hash of its text, and that of all that it was judged against."""

from binascii import hexlify
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import names
from gate.base.chunks import take
from gate.pairing.identity import Index
from gate.readers.records import cell_text
from gate.runs import cells
from gate.runs.columns import Columns, find_columns
from gate.runs.run import Run

Rows = NDArray[np.intp]

_PIECE = 1_000


@dataclass(frozen=True, eq=False)
class Texts:
    """Of some rows of the runs, null where there is none."""

    index: Index
    question_set: Run | None

    def rubrics(self, run: Run, rows: Rows) -> pa.ChunkedArray:
        versions = (own[0] for name, own in run.facts.items() if names.frozen_condition(name) == "rubric_version")
        always = [self._about(field, run, rows).fill_null("") for field in ("question", "expected")]
        where_held = [texts_of(run.columns, "user", rows), _passages(texts_of(run.columns, "evidence", rows))]
        version = next(versions, "").strip()
        return pc.binary_join_element_wise(*always, version, *where_held, "\n", null_handling="skip")

    def _about(self, field: str, run: Run, rows: Rows) -> pa.ChunkedArray:
        # To ignore a column is not to change what was asked.
        columns = run.columns if field in run.columns.found else find_columns(run.table, {})
        own, listed = texts_of(columns, field, rows), self.question_set
        if not own.null_count or listed is None or listed not in self.index.questions:
            return own
        places = np.full(len(self.index.ids), -1)
        places[self.index.questions[listed]] = np.arange(len(listed))
        wanted = places[self.index.questions[run][rows]]
        return pc.coalesce(own, pc.if_else(wanted >= 0, texts_of(listed.columns, field, wanted.clip(0)), None))


def texts_of(columns: Columns, field: str, rows: Rows) -> pa.ChunkedArray:
    if (column := columns.one(field)) is None:
        return pa.chunked_array([pa.nulls(len(rows), pa.string())])
    is_whole = np.array_equal(rows, np.arange(len(column.values))) if len(rows) == len(column.values) else False
    return cells.text(column.values if is_whole else take(column.values, rows)).cast(pa.string())


def hashed(texts: pa.ChunkedArray) -> pa.Array:
    # In pieces, whose copies as Python objects stay in the processor's cache.
    pieces = (texts[start : start + _PIECE].cast(pa.binary()) for start in range(0, len(texts), _PIECE))
    digests = [sha256(own or b"").digest() for piece in pieces for own in piece.to_numpy()]
    digits = pa.Array.from_buffers(pa.binary(64), len(texts), [None, pa.py_buffer(hexlify(b"".join(digests)))])
    found = digits.cast(pa.binary()).cast(pa.string())
    return pc.if_else(cells.mask(texts.is_valid()), found, None) if texts.null_count else found


def _passages(evidence: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(pc.starts_with(evidence, "[")).as_py():
        return evidence
    codes, distinct = cells.distinct(evidence)
    listed = ((cell, cells.as_list(cell or "")) for cell in distinct.to_pylist())
    joined = [cell if items is None else "\n".join(map(_passage, items)) or None for cell, items in listed]
    return pa.chunked_array([pa.array(joined, pa.string()).take(codes)])


def _passage(item: Any) -> str:
    """Its id or else its text, and not its score, which moves from run to run."""
    if isinstance(item, dict):
        ids = [item[key] for key in item if names.words(str(key)).rpartition("_")[2] == "id"]
        texts = [own for own in item.values() if isinstance(own, str)]
        item = item.get("id", ids[0]) if ids else max(texts, key=len, default=item)
    return (cell_text(item) or "").strip()
