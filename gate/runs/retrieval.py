"""Whether the right passages were found: a run's ranked ids against the relevant ones, measured as trec_eval does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import names
from gate.base.limits import MAX_DENOMINATOR
from gate.base.measures import Values
from gate.base.worked_out import AtK
from gate.readers.records import cell_text
from gate.runs import cells
from gate.runs.cells import Codes, Mask
from gate.runs.id_lists import IdLists, Rows

Floats = NDArray[np.float64]

_NDCG_PLACES = 12


@dataclass(frozen=True, eq=False)
class Relevant:
    """The ids that each question should find. `keys` and `grades` have an entry for each pair of question and id."""

    ids: pa.Array
    """Each id once."""
    keys: Rows
    """Sorted. A key is a question's number times `len(ids)`, plus the id's position."""
    grades: Floats
    """All above zero."""
    questions: int
    disagreeing: Sequence[Mask] = ()
    """For each file that was asked, the rows that list other ids or grades."""

    @cached_property
    def counts(self) -> Rows:
        return np.bincount(self._question, minlength=self.questions)

    def of_question(self, question: int) -> dict[str, float]:
        """Each id with its grade."""
        entries = slice(*np.searchsorted(self._question, [question, question + 1]))
        ids = self.ids.take(self.keys[entries] - question * len(self.ids)).to_pylist()
        return dict(zip(ids, self.grades[entries].tolist(), strict=True))

    def grades_of(self, keys: Rows) -> Floats:
        """Zero where a key is not relevant."""
        places = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, -1)[places] == keys, np.append(self.grades, 0)[places], 0)

    def best_gain(self, k: int) -> Floats:
        """For each question, the discounted gain of the best list there could be."""
        order = np.lexsort((-self.grades, self._question))
        ranks = np.arange(len(order)) - (np.cumsum(self.counts) - self.counts)[self._question] + 1
        return _discounted(self._question, ranks, self.grades[order], k, self.questions)

    @cached_property
    def _question(self) -> Rows:
        return self.keys // max(len(self.ids), 1)


def agreed_relevant(files: Sequence[tuple[IdLists, Codes]], questions: int) -> Relevant:
    """As the first row to speak of each question has them.

    A file is its lists and each row's question. Neither the order of a list nor a repeated id counts.
    """
    encoded = pc.dictionary_encode(pa.concat_arrays([lists.ids for lists, _ in files]))
    width = max(len(encoded.dictionary), 1)
    by_file = np.split(encoded.indices.fill_null(-1).to_numpy(), np.cumsum([len(lists.row) for lists, _ in files])[:-1])
    entries = [_distinct(lists, codes, width) for (lists, _), codes in zip(files, by_file, strict=True)]
    is_open, keys, grades = np.ones(questions, bool), [], []
    for (lists, question), (row, code, grade) in zip(files, entries, strict=True):
        speaking = np.flatnonzero(~lists.gaps & is_open[question])
        is_first = np.zeros(len(lists), bool)
        is_first[speaking[np.unique(question[speaking], return_index=True)[1]]] = True
        is_open[question[speaking]] = False
        keys.append((question[row].astype(np.int64) * width + code)[is_first[row]])
        grades.append(grade[is_first[row]])
    order = np.argsort(np.concatenate(keys))
    relevant = Relevant(encoded.dictionary, np.concatenate(keys)[order], np.concatenate(grades)[order], questions)
    differing = []
    for (lists, question), (row, code, grade) in zip(files, entries, strict=True):
        agrees = relevant.grades_of(question[row].astype(np.int64) * width + code) == grade
        listed, agreed = (np.bincount(rows, minlength=len(lists)) for rows in (row, row[agrees]))
        differing.append(~lists.gaps & ((listed != agreed) | (listed != relevant.counts[question])))
    return replace(relevant, disagreeing=differing)


@dataclass(frozen=True)
class _Hits:
    """An entry for each relevant id that a row retrieved, in the order of the rows and then of the ranks."""

    row: Rows
    rank: Rows
    grade: Floats


@dataclass(frozen=True, eq=False)
class Retrieval:
    """What one run retrieved. Its arrays have an entry for each of the run's rows."""

    retrieved: IdLists
    question: Codes
    failed: Mask
    """The calls that failed. Whatever they list, they are gaps."""
    relevant: Relevant | None
    """None where no file says what is relevant."""

    @classmethod
    def of(cls, retrieved: IdLists, question: Codes, failed: Mask, relevant: Relevant | None) -> "Retrieval":
        """With the ids looked up at once, so that each run's can be in a thread."""
        retrieval = cls(retrieved, question, failed, relevant)
        if relevant is not None:
            retrieval.found()
        return retrieval

    @cached_property
    def wanted(self) -> Rows:
        """How many ids are relevant."""
        return np.zeros(len(self.question), np.int64) if self.relevant is None else self.relevant.counts[self.question]

    @cached_property
    def gaps(self) -> Mask:
        return self.retrieved.gaps | self.failed

    @cached_property
    def is_measured(self) -> Mask:
        return ~self.gaps & (self.wanted > 0)

    def found(self, k: float = np.inf) -> Rows:
        """How many relevant ids are among the first `k`."""
        return np.bincount(self._hits.row[self._hits.rank <= k], minlength=len(self.question))

    @cached_property
    def first_rank(self) -> Rows:
        """Of the first relevant id, or 0 where there is none."""
        ranks = np.zeros(len(self.question), np.int64)
        # The last write wins.
        ranks[self._hits.row[::-1]] = self._hits.rank[::-1]
        return ranks

    def values(self, measure: AtK, skipped: Mask | bool = False) -> Values:
        """A question with nothing to find is exempt, and so are the `skipped` rows."""
        with np.errstate(invalid="ignore", divide="ignore"):
            numbers = np.where(self.is_measured, self._numbers(measure), np.nan)
        are_ratios = measure.kind != "ndcg" and bool(self.wanted.max(initial=0) <= MAX_DENOMINATOR)
        exempt = (self.wanted == 0) | skipped
        return replace(Values.of(numbers), exempt=exempt, is_worked_out=True, are_ratios=are_ratios)

    def _numbers(self, measure: AtK) -> Floats:
        kind, k = measure
        if kind == "mrr":
            return np.where((self.first_rank > 0) & (self.first_rank <= k), 1 / self.first_rank, 0)
        if kind == "ndcg":
            assert self.relevant is not None
            gain = _discounted(self._hits.row, self._hits.rank, self._hits.grade, k, len(self.question))
            return np.round(gain / self.relevant.best_gain(k)[self.question], _NDCG_PLACES)
        found = self.found(k)
        if kind == "hit":
            return (found > 0).astype(np.float64)
        return found / (self.wanted if kind == "recall" else k)

    @cached_property
    def _hits(self) -> _Hits:
        """A repeated id counts at its first rank, and still takes up its later places."""
        lists, relevant = self.retrieved, self.relevant
        assert relevant is not None
        positions = pc.index_in(lists.ids, relevant.ids, skip_nulls=True)
        entries, codes = np.flatnonzero(cells.mask(positions.is_valid())), positions.drop_null().to_numpy()
        rows, width = lists.row[entries], len(relevant.ids)
        grades = relevant.grades_of(self.question[rows].astype(np.int64) * width + codes)
        hits = np.flatnonzero(grades)
        first = hits[np.sort(np.unique(rows[hits] * width + codes[hits], return_index=True)[1])]
        return _Hits(rows[first], entries[first] - lists.starts[rows[first]] + 1, grades[first])


def _distinct(lists: IdLists, codes: NDArray[np.int32], width: int) -> tuple[Rows, Rows, Floats]:
    """The row, id and grade of each relevant id. One that a row lists twice has the higher of its grades."""
    grades = lists.every_grade()
    kept = np.flatnonzero((codes >= 0) & (grades > 0))
    kept = kept[np.argsort(-grades[kept], kind="stable")]
    keys, first = np.unique(lists.row[kept] * width + codes[kept], return_index=True)
    return keys // width, keys % width, grades[kept[first]]


def _discounted(owner: Rows, ranks: Rows, grades: Floats, k: int, size: int) -> Floats:
    """For each owner, the sum over the first `k` ranks of grade / log2(rank + 1)."""
    first = ranks <= k
    return np.asarray(np.bincount(owner[first], grades[first] / np.log2(ranks[first] + 1), size), np.float64)


def passage_key(passage: Any) -> str:
    """What tells a passage apart: its id or else its text, and not its score, which moves from run to run."""
    if isinstance(passage, dict):
        ids = [passage[key] for key in passage if names.words(str(key)).rpartition("_")[2] == "id"]
        texts = [value for value in passage.values() if isinstance(value, str)]
        passage = passage.get("id", ids[0]) if ids else max(texts, key=len, default=passage)
    return (cell_text(passage) or "").strip()
