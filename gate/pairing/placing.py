"""Which trials each review speaks of: those with its answer, or those of its own run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import names
from gate.base.display import count, shorten
from gate.base.measures import LEAK, OK, Measure
from gate.base.names import SIDES
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.pairing.answer_hashes import Rows, Texts, hashed, texts_of
from gate.pairing.corrections import Cells, correctable, judged_values, scale_for
from gate.readers.reviews_file import Reviews, unguarded
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.flags import INVALID, UNFORESEEN, YES, read_flags
from gate.runs.numbers import read_scores
from gate.runs.run import Run

Matches = tuple[Rows, Rows]
"""Reviews by their numbers, each with a row of a run."""

_SIDES = {"baseline": "base", "base": "base", "candidate": "candidate"}
_FEWEST_DIGITS = 12
_HASH = f"[0-9a-f]{{{_FEWEST_DIGITS},64}}"


@dataclass(frozen=True, eq=False)
class Placed:
    every: Cells
    """In the order of the reviews, with those that a later one overruled."""
    standing: Cells
    of_the_candidate: Mask
    """The reviews that were made on this very run."""
    unused: int
    unproven: Mask
    """The candidate's rows on whose question an answer once leaked, and that have no answer to compare with it."""
    problems: list[Problem]

    @classmethod
    def nowhere(cls) -> "Placed":
        """For runs that cannot be read, which is the problem to fix first."""
        numbers, none = np.zeros(0, np.int64), np.zeros(0, bool)
        found = Cells((), numbers, none, numbers, numbers, numbers, np.zeros(0), np.zeros(0))
        return cls(found, found, none, 0, none, [])


def place(reviews: Reviews, runs: Mapping[str, Run], hashes: Mapping[str, str], texts: Texts) -> Placed:
    return _Placing(reviews, runs, hashes, texts).placed()


class _Placing:
    def __init__(self, reviews: Reviews, runs: Mapping[str, Run], hashes: Mapping[str, str], texts: Texts) -> None:
        self._reviews, self._runs, self._hashes, self._texts, self._index = reviews, runs, hashes, texts, texts.index
        table = reviews.table
        self._ids = table["id"], unguarded(table["id"])
        places = pc.index_in(self._ids[0], self._index.ids)
        if places.null_count:
            places = pc.coalesce(places, pc.index_in(self._ids[1], self._index.ids))
        self._questions = places.fill_null(-1).to_numpy().astype(np.int64)
        self._answers, self._rubrics = (
            pc.ascii_lower(unguarded(table[own])).combine_chunks() for own in ("answer_sha256", "rubric_sha256")
        )
        self._names = {name: own for run in runs.values() for name, own in correctable(run).items()}
        self._measures = list(self._names.values())
        codes, fields = cells.distinct(table["field"])
        self._fields = np.array([self._field(own or "") for own in unguarded(fields).to_pylist()], int)[codes]
        self._values = self._read_values()
        # A leak whose value cannot be read must be placed too, so that it is asked about.
        self._is_leak = self._is_of(LEAK) & (self._values != 0)
        self._has_answer, self._has_rubric = _is_hash(self._answers), _is_hash(self._rubrics)
        self._of_run = self._own_runs()
        self._is_unfit = np.zeros(len(table), bool)
        self._problems: list[Problem] = []

    def placed(self) -> Placed:
        follows = self._has_answer & (self._has_rubric | self._is_leak)
        if not self._reviews.is_standing:
            self._refuse_strangers()
        is_malformed = _is_filled(self._answers) & ~self._has_answer | _is_filled(self._rubrics) & ~self._has_rubric
        remedy = "Restore its 12 or more digits: a spreadsheet may have taken it for a number."
        self._refuse(is_malformed & (self._questions >= 0), "with a hash that is none", remedy, fatal=False)
        by_answer = self._by_answer(follows & (self._fields >= 0) & (self._questions >= 0))
        self._refuse_unread_leaks()
        parts = []
        for side, run in self._runs.items():
            tied = self._of_run[side] & (~follows | self._is_leak)
            tied[by_answer[side][0]] = False
            numbers, rows = map(np.concatenate, zip(by_answer[side], self._by_run(run, tied), strict=True))
            parts.append(self._cells(side, numbers, rows))
        every = Cells.together(parts)
        self._refuse_values(every)
        every = every.where(~self._is_unfit[every.review])
        last = every.last_for_each()
        only_if_agreed = read_flags(self._reviews.table["only_if_agreed"]) == YES
        lapsed = last.is_corrected & only_if_agreed[last.review]
        standing, is_used = last.where(~lapsed), self._is_unfit.copy()
        is_used[every.review] = True
        is_used[last.review[lapsed]] = False
        is_used[standing.review] = True
        unproven = self._unproven(standing)
        return Placed(every, standing, self._of_run["candidate"], int((~is_used).sum()), unproven, self._problems)

    def _field(self, written: str) -> int:
        alike = [
            code
            for code, (name, own) in enumerate(self._names.items())
            if names.fold(written) in (names.fold(name), names.fold(own.key))
        ]
        return list(self._names).index(written) if written in self._names else alike[0] if len(alike) == 1 else -1

    def _is_of(self, measure: Measure) -> Mask:
        is_judged = measure in self._measures
        return self._fields == self._measures.index(measure) if is_judged else np.zeros(len(self._fields), bool)

    def _read_values(self) -> NDArray[np.float64]:
        codes, written = cells.distinct(self._reviews.table["value"])
        found = read_scores(written := unguarded(written), comma_locale=False)[codes]
        for measure in (OK, LEAK):
            flags = read_flags(written, measure.name)[codes]
            found = np.where(self._is_of(measure), np.where(flags >= 0, flags, np.nan), found)
        return found

    def _own_runs(self) -> dict[str, Mask]:
        """In a standing file, a candidate may have become the baseline, so the side only tells twins apart."""
        codes, digests = cells.distinct(self._reviews.table["sha256"])
        written = [(own or "").lower() for own in unguarded(digests).to_pylist()]
        found = {
            side: np.array([bool(re.fullmatch(_HASH, own)) and digest.startswith(own) for own in written], bool)[codes]
            for side, digest in self._hashes.items()
        }
        if self._reviews.is_standing and len(set(self._hashes.values())) > 1:
            return found
        return {side: found[side] & ~self._names_side(other) for side, other in zip(SIDES, SIDES[::-1], strict=True)}

    def _names_side(self, side: str) -> Mask:
        return cells.is_one_of(self._reviews.table["side"], (word for word, own in _SIDES.items() if own == side))

    def _by_answer(self, wanted: Mask) -> dict[str, Matches]:
        """Both runs are hashed together, since they share most questions and many answers."""
        rows = {side: self._rows_asked(run, wanted) for side, run in self._runs.items()}
        answers = _joined([texts_of(self._runs[side].columns, "answer", own) for side, own in rows.items()])
        questions = np.concatenate([self._index.questions[self._runs[side]][own] for side, own in rows.items()])
        numbers, places = self._with_answer(np.flatnonzero(wanted), questions, hashed(answers))
        rubrics = _joined([self._texts.rubrics(self._runs[side], own) for side, own in rows.items()])
        fits = _start_with(hashed(rubrics.take(places)), self._rubrics.take(numbers)) & ~self._is_leak[numbers]
        found = [(numbers[fits], places[fits])]
        if len(leaks := np.flatnonzero(wanted & self._is_leak)):
            asked = np.flatnonzero(np.isin(questions, self._questions[leaks]))
            for digests in _however_saved(answers.take(asked)):
                numbers, places = self._with_answer(leaks, questions[asked], digests)
                found.append((numbers, asked[places]))
        numbers, places = map(np.concatenate, zip(*found, strict=True))
        every_row, in_base = np.concatenate(list(rows.values())), places < len(rows["base"])
        return {
            side: (numbers[own], every_row[places[own]]) for side, own in zip(SIDES, (in_base, ~in_base), strict=True)
        }

    def _with_answer(self, numbers: Rows, questions: np.ndarray, digests: pa.Array) -> Matches:
        wanted = self._answers.take(numbers)
        held = pc.binary_slice(digests.cast(pa.binary()), 0, _FEWEST_DIGITS).dictionary_encode()
        codes = pc.index_in(pc.binary_slice(wanted.cast(pa.binary()), 0, _FEWEST_DIGITS), held.dictionary)
        size = len(held.dictionary) + 2
        left, right = _equal_keys(
            self._questions[numbers] * size + codes.fill_null(size - 1).to_numpy(),
            questions.astype(np.int64) * size + held.indices.fill_null(size - 2).to_numpy(),
        )
        fits = _start_with(digests.take(right), wanted.take(left))
        return numbers[left[fits]], right[fits]

    def _by_run(self, run: Run, tied: Mask) -> Matches:
        numbers, asked = np.flatnonzero(tied & (self._fields >= 0)), self._rows_asked(run, tied)
        left, right = _equal_keys(self._questions[numbers], self._index.questions[run][asked])
        numbers, rows = numbers[left], asked[right]
        wanted, written = unguarded(self._reviews.table["trial"].take(numbers)), texts_of(run.columns, "trial", rows)
        fits = ~_is_filled(wanted) | cells.mask(pc.equal(wanted, written)) | (run.columns.one("trial") is None)
        fits |= cells.floats(wanted) == cells.floats(written)
        trials = np.bincount(numbers[fits], minlength=len(tied))[numbers]
        if self._reviews.is_standing:
            fits |= self._is_leak[numbers] & (trials == 0)
        is_vague = (trials > 1) & ~self._is_leak[numbers] if self._reviews.is_standing else trials != 1
        self._refuse(
            self._among(numbers[is_vague]), "that name no single trial", "Give the trial as the run writes it."
        )
        lacking = tied & ~self._among(numbers)
        unread = "of a leak, on a question that is not among the rows read"
        self._refuse(
            lacking & self._is_leak, unread, "Read all of the run's rows: a run that leaked cannot pass on the rest."
        )
        if not self._reviews.is_standing:
            self._refuse(lacking, "of an id that the run does not have", "Write the id as the run does.")
        return numbers[fits], rows[fits]

    def _cells(self, side: str, numbers: Rows, rows: Rows) -> Cells:
        run, fields = self._runs[side], self._fields[numbers]
        judged, applies = np.full(len(rows), np.nan), np.zeros(len(rows), bool)
        for measure in correctable(run).values():
            own = fields == self._measures.index(measure)
            judged[own], applies[own] = judged_values(run, measure)[rows[own]], True
        values = self._values[numbers]
        # No review clears a leak that the run reports.
        values[self._is_of(LEAK)[numbers] & (judged == YES) & (values == 0)] = YES
        is_candidate, questions = np.full(len(rows), side == "candidate"), self._questions[numbers]
        return Cells(self._measures, numbers, is_candidate, rows, questions, fields, judged, values).where(applies)

    def _unproven(self, standing: Cells) -> Mask:
        run, leaks = self._runs["candidate"], self._is_leak & (self._questions >= 0) & ~self._of_run["candidate"]
        found, asked = np.zeros(len(run), bool), self._rows_asked(run, leaks)
        blank = asked[cells.mask(texts_of(run.columns, "answer", asked).is_null())]
        left, right = _equal_keys(self._questions[numbers := np.flatnonzero(leaks)], self._index.questions[run][blank])
        numbers, rows = numbers[left], blank[right]
        # With no answer on either side, only the rubric shows that it is this project's question.
        rubrics = hashed(self._texts.rubrics(run, rows))
        is_ours = _start_with(rubrics, self._rubrics.take(numbers)) & ~self._of_run["base"][numbers]
        is_open = self._has_answer[numbers] | (is_ours & (len(rows) > 0 and run.text("answer") is None))
        found[rows[is_open & ~self._is_unfit[numbers]]] = True
        found[standing.of(LEAK).on("candidate").row] = False
        return found

    def _refuse_strangers(self) -> None:
        sides = {side: self._names_side(side) for side in SIDES}
        self._refuse(~sides["base"] & ~sides["candidate"], "of neither side", "Write baseline or candidate.")
        for side, named in sides.items():
            whose = f"this {names.ROLE_WORDS[side]}'s hash starts with {self._hashes[side][:_FEWEST_DIGITS]}"
            remedy = "Take those rows out: a review with no answer_sha256 holds only for the run that was read."
            self._refuse(named & ~self._of_run[side], f"of another run ({whose})", remedy)
        remedy = f"Correct one of: {shorten(', '.join(self._names), 200)}."
        self._refuse(self._fields < 0, "of a field that is not judged", remedy)

    def _refuse_unread_leaks(self) -> None:
        leaks = np.flatnonzero(self._is_leak & self._has_answer)
        for aside in (own for own in self._runs["candidate"].aside if own.left_out.why == "narrowed" and len(leaks)):
            rows = np.arange(len(aside.left_out.table.data))
            ids = pc.coalesce(*(texts_of(aside.columns, field, rows) for field in ("id", "question")))
            wanted = self._ids[1].take(leaks)
            codes = [pc.index_in(own, wanted.combine_chunks()).fill_null(-1).to_numpy() for own in (wanted, ids)]
            left, right = _equal_keys(*codes)
            answers = texts_of(aside.columns, "answer", right)
            fits = [_start_with(own, self._answers.take(leaks[left])) for own in _however_saved(answers)]
            found = leaks[left[np.any([*fits, cells.mask(answers.is_null())], axis=0)]]
            remedy = "Read all of the run's rows: a run that leaked cannot pass on the rest."
            self._refuse(self._among(found), "of a leak, on a question that is not among the rows read", remedy)

    def _refuse_values(self, found: Cells) -> None:
        """So that a 50 typed for a 5 cannot lift a mean."""
        for measure in self._measures:
            own, scale = found.of(measure), scale_for(measure, self._runs)
            # A scale that no heading states may start at 0, though the judge never gave one.
            low = scale.bottom if scale.is_stated else min(float(scale.bottom), 0.0)
            fits = (own.value >= float(low)) & (own.value <= float(scale.top))
            remedy = f"Give {scale}." if measure.table else "Give true or false."
            self._refuse(
                self._among(own.review[~fits]), f"with a value that {shorten(measure.name, 40)} cannot have", remedy
            )
        for side, run in self._runs.items():
            if run.leak is not None:
                own = found.of(LEAK).on(side)
                clears = (own.value == 0) & np.isin(run.leak[own.row], (INVALID, UNFORESEEN))
                message = "that would clear a leak result that is not understood"
                self._refuse(self._among(own.review[clears]), message, "Settle that in the policy.")

    def _refuse(self, rows: Mask, message: str, remedy: str, *, fatal: bool = True) -> None:
        if not len(numbers := np.flatnonzero(rows & ~self._is_unfit)):
            return
        self._is_unfit[numbers] = True
        examples = tuple(f"row {own + 1} ({shorten(self._ids[0][own].as_py(), 40)})" for own in numbers[:MAX_EXAMPLES])
        said = f"{count(len(numbers), 'review')} {message}"
        self._problems.append(
            Problem(
                "invalid_review",
                self._reviews.name,
                said,
                remedy,
                len(numbers),
                examples,
                fatal=fatal,
                stops_pass=not fatal,
            )
        )

    def _rows_asked(self, run: Run, wanted: Mask) -> Rows:
        is_asked = np.zeros(len(self._index.ids) + 1, bool)
        is_asked[self._questions[wanted]] = True
        return np.flatnonzero(is_asked[self._index.questions[run]])

    def _among(self, numbers: Rows) -> Mask:
        found = np.zeros(len(self._questions), bool)
        found[numbers] = True
        return found


def _equal_keys(left: np.ndarray, right: np.ndarray) -> Matches:
    """Every pair of places that hold the same key."""
    order = np.argsort(right, kind="stable")
    starts, ends = np.searchsorted(right[order], left), np.searchsorted(right[order], left, "right")
    places = np.repeat(np.arange(len(left)), ends - starts)
    return places, order[np.arange(len(places)) + (ends - np.cumsum(ends - starts))[places]]


def _start_with(digests: pa.Array, starts: pa.Array) -> Mask:
    lengths, found = pc.binary_length(starts).to_numpy(), np.zeros(len(starts), bool)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        found |= cells.mask(pc.equal(pc.binary_slice(digests.cast(pa.binary()), 0, length), starts.cast(pa.binary())))
    return found


def _however_saved(answers: pa.ChunkedArray) -> list[pa.Array]:
    """Saving a file can change the line ends inside its cells, and a leak must outlast that."""
    plain = pc.replace_substring(answers, "\r\n", "\n")
    return [hashed(own) for own in (answers, plain, pc.replace_substring(plain, "\n", "\r\n"))]


def _joined(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for own in parts for chunk in own.chunks], pa.string())


def _is_filled(texts: pa.Array) -> Mask:
    return cells.mask(pc.not_equal(texts, ""))


def _is_hash(texts: pa.Array) -> Mask:
    return cells.mask(pc.match_substring_regex(texts, f"^{_HASH}$"))
