"""A table of reviews, read against two runs: what each row names, and the rows that make no sense."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import names
from gate.base.display import count, shorten
from gate.base.measures import LEAK, OK, Measure
from gate.base.names import SIDES
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.pairing.answer_hashes import Rows
from gate.pairing.corrections import correctable
from gate.pairing.identity import Index
from gate.readers.reviews_file import Reviews, unguarded
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.flags import read_flags
from gate.runs.numbers import read_scores
from gate.runs.run import Run

_SIDES = {"baseline": "base", "base": "base", "candidate": "candidate"}
FEWEST_DIGITS = 12
_HASH = f"[0-9a-f]{{{FEWEST_DIGITS},64}}"


class ReviewRows:
    """Each array has an entry for every row. A question or a field that the runs lack is -1."""

    def __init__(self, reviews: Reviews, runs: Mapping[str, Run], hashes: Mapping[str, str], index: Index) -> None:
        self._reviews, self._hashes, self._index = reviews, hashes, index
        table = reviews.table
        self.ids = table["id"], unguarded(table["id"])
        places = pc.index_in(self.ids[0], self._index.ids)
        if places.null_count:
            places = pc.coalesce(places, pc.index_in(self.ids[1], self._index.ids))
        self.answers, self.rubrics = (
            pc.ascii_lower(unguarded(table[own])).combine_chunks() for own in ("answer_sha256", "rubric_sha256")
        )
        self._names = {name: own for run in runs.values() for name, own in correctable(run).items()}
        self.measures = list(self._names.values())
        codes, fields = cells.distinct(table["field"])
        self.fields = np.array([self._field(own or "") for own in unguarded(fields).to_pylist()], int)[codes]
        self.values = self._read_values()
        # A leak whose value cannot be read must be placed too, so that it is asked about.
        self.is_leak = self.is_of(LEAK) & (self.values != 0)
        self.has_answer, self._has_rubric = _is_hash(self.answers), _is_hash(self.rubrics)
        self.follows = self.has_answer & (self._has_rubric | self.is_leak)
        self.questions = self._with_numeric_ids(places.fill_null(-1).to_numpy().astype(np.int64))
        self.must_match = np.arange(len(table)) < reviews.of_one_run
        self.of_run = self._own_runs()
        self.is_unfit = np.zeros(len(table), bool)
        self.problems: list[Problem] = []
        self._refuse_strangers()
        self._ask_about_mistakes()

    def is_of(self, measure: Measure) -> Mask:
        is_judged = measure in self.measures
        return self.fields == self.measures.index(measure) if is_judged else np.zeros(len(self.fields), bool)

    def among(self, numbers: Rows) -> Mask:
        found = np.zeros(len(self.questions), bool)
        found[numbers] = True
        return found

    def refuse(self, rows: Mask, message: str, remedy: str) -> None:
        self._report(rows & ~self.is_unfit, message, remedy, fatal=True)
        self.is_unfit |= rows

    def _with_numeric_ids(self, questions: NDArray[np.int64]) -> NDArray[np.int64]:
        """A spreadsheet writes 007 as 7. The answer's hash shows whether it is that question."""
        lost = np.flatnonzero((questions < 0) & self.follows)
        numbers = cells.floats(self.ids[1].take(lost))
        if np.isfinite(numbers).any():
            held = pa.array(cells.floats(pa.chunked_array([self._index.ids])))
            questions[lost] = pc.index_in(pa.array(numbers, mask=np.isnan(numbers)), held).fill_null(-1).to_numpy()
        return questions

    def _field(self, written: str) -> int:
        if written not in self._names and names.field_of(written) in ("ok", "leak"):
            written = names.field_of(written) or written
        alike = [
            code
            for code, (name, own) in enumerate(self._names.items())
            if names.fold(written) in (names.fold(name), names.fold(own.key))
        ]
        return list(self._names).index(written) if written in self._names else alike[0] if len(alike) == 1 else -1

    def _read_values(self) -> NDArray[np.float64]:
        codes, written = cells.distinct(self._reviews.table["value"])
        found = read_scores(written := unguarded(written), comma_locale=False)[codes]
        for measure in (OK, LEAK):
            flags = read_flags(written, measure.name)[codes]
            found = np.where(self.is_of(measure), np.where(flags >= 0, flags, np.nan), found)
        return found

    def _own_runs(self) -> dict[str, Mask]:
        """In a standing file, a candidate may have become the baseline, so the side only tells twins apart."""
        codes, digests = cells.distinct(self._reviews.table["sha256"])
        written = [(own or "").lower() for own in unguarded(digests).to_pylist()]
        found = {
            side: np.array([bool(re.fullmatch(_HASH, own)) and digest.startswith(own) for own in written], bool)[codes]
            for side, digest in self._hashes.items()
        }
        goes_by_side = self.must_match | (len(set(self._hashes.values())) == 1)
        others = zip(SIDES, SIDES[::-1], strict=True)
        return {side: found[side] & ~(goes_by_side & self._names_side(other)) for side, other in others}

    def _names_side(self, side: str) -> Mask:
        return cells.is_one_of(self._reviews.table["side"], (word for word, own in _SIDES.items() if own == side))

    def _refuse_strangers(self) -> None:
        sides = {side: self._names_side(side) for side in SIDES}
        self.refuse(
            self.must_match & ~sides["base"] & ~sides["candidate"], "of neither side", "Write baseline or candidate."
        )
        for side, named in sides.items():
            whose = f"this {names.ROLE_WORDS[side]}'s hash starts with {self._hashes[side][:FEWEST_DIGITS]}"
            remedy = "Take those rows out: a review with no answer_sha256 holds only for the run that was read."
            self.refuse(self.must_match & named & ~self.of_run[side], f"of another run ({whose})", remedy)
        self.refuse(self.must_match & (self.fields < 0), "of a field that is not judged", self._fields_on_offer)

    @property
    def _fields_on_offer(self) -> str:
        return f"Correct one of: {shorten(', '.join(self._names), 200)}."

    def _ask_about_mistakes(self) -> None:
        """A row that no run could ever match is no review of another answer. What can be read of it still applies."""
        table, is_ours = self._reviews.table, (self.questions >= 0) & ~self.must_match
        is_malformed = is_filled(self.answers) & ~self.has_answer | is_filled(self.rubrics) & ~self._has_rubric
        rest = np.flatnonzero(is_ours & ~self.follows)
        is_malformed[rest] |= ~_is_hash(pc.ascii_lower(unguarded(table["sha256"].take(rest))))
        remedy = "Give answer_sha256 and rubric_sha256, or the run's sha256, with 12 or more digits each."
        self._report(is_ours & is_malformed, "cannot be placed, for a hash that is missing or was rewritten", remedy)
        unknown = np.flatnonzero(is_ours & (self.fields < 0))
        # A score may be one that another policy judges, but only a result or a leak is written in words.
        is_in_words = np.isnan(cells.floats(unguarded(table["value"].take(unknown)))) & ~cells.is_one_of(
            table["field"].take(unknown), ["ok"]
        )
        self._report(self.among(unknown[is_in_words]), "cannot be placed, for an unknown field", self._fields_on_offer)

    def _report(self, rows: Mask, message: str, remedy: str, *, fatal: bool = False) -> None:
        if not len(numbers := np.flatnonzero(rows)):
            return
        examples = tuple(f"row {own + 1} ({shorten(self.ids[0][own].as_py(), 40)})" for own in numbers[:MAX_EXAMPLES])
        said = f"{count(len(numbers), 'review')} {message}"
        found = Problem("invalid_review", self._reviews.name, said, remedy, len(numbers), examples)
        self.problems.append(replace(found, fatal=fatal, stops_pass=not fatal))


def is_filled(texts: pa.Array) -> Mask:
    return cells.mask(pc.not_equal(texts, ""))


def _is_hash(texts: pa.Array) -> Mask:
    return cells.mask(pc.match_substring_regex(texts, f"^{_HASH}$"))
