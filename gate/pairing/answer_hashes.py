"""What a review knows an answer by: the hash of its text, and that of all that it was judged against."""

from binascii import hexlify
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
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

_PIECE, _DIGITS = 1_000, 64
_OF_NOTHING = sha256().hexdigest()


@dataclass(frozen=True, eq=False)
class Hashes:
    """Of the runs' rows, as digits. Each is worked out once, since every saved review places all of them again."""

    index: Index
    question_set: Run | None
    _known: dict[tuple[str, Run], NDArray[np.uint8]] = field(default_factory=dict, init=False, repr=False)

    def answers(self, run: Run, rows: Rows) -> pa.Array:
        """Null for a blank answer."""
        found = self._kept("answer", run, rows, partial(texts_of, run.columns, "answer"))
        return pc.if_else(pc.equal(found, _OF_NOTHING), None, found)

    def rubrics(self, run: Run, rows: Rows) -> pa.Array:
        return self._kept("rubric", run, rows, partial(self._rubric_texts, run))

    def _kept(self, kind: str, run: Run, rows: Rows, texts: Callable[[Rows], pa.ChunkedArray]) -> pa.Array:
        if (kind, run) not in self._known:
            self._known[kind, run] = np.zeros((len(run), _DIGITS), np.uint8)
        known, is_new = self._known[kind, run], np.zeros(len(run), bool)
        is_new[rows] = known[rows, 0] == 0
        if is_new.any():
            known[is_new] = _digits(texts(np.flatnonzero(is_new)))
        return _as_text(known[rows])

    def _rubric_texts(self, run: Run, rows: Rows) -> pa.ChunkedArray:
        versions = (own[0] for name, own in run.facts.items() if names.frozen_condition(name) == "rubric_version")
        always = [self._about(own, run, rows).fill_null("") for own in ("question", "expected")]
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


def however_saved(answers: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """Saving a file can change the line ends inside its cells, and a leak must outlast that."""
    plain = pc.replace_substring(answers, "\r\n", "\n")
    return [answers, plain, pc.replace_substring(plain, "\n", "\r\n")]


def hashed(texts: pa.ChunkedArray) -> pa.Array:
    return pc.if_else(cells.mask(texts.is_valid()), _as_text(_digits(texts)), None)


def _digits(texts: pa.ChunkedArray) -> NDArray[np.uint8]:
    # In pieces, whose copies as Python objects stay in the processor's cache.
    pieces = (texts[start : start + _PIECE].cast(pa.binary()) for start in range(0, len(texts), _PIECE))
    digests = [sha256(own or b"").digest() for piece in pieces for own in piece.to_numpy()]
    return np.frombuffer(hexlify(b"".join(digests)), np.uint8).reshape(-1, _DIGITS)


def _as_text(digits: NDArray[np.uint8]) -> pa.Array:
    found = pa.Array.from_buffers(pa.binary(_DIGITS), len(digits), [None, pa.py_buffer(digits.tobytes())])
    return found.cast(pa.binary()).cast(pa.string())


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
