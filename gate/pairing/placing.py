"""Which trials each review speaks of: those with its answer, or those of its own run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.display import shorten
from gate.base.measures import LEAK
from gate.base.problems import Problem
from gate.pairing.answer_hashes import Hashes, Rows, hashed, however_saved, texts_of
from gate.pairing.corrections import Cells, correctable, judged_values, scale_for
from gate.pairing.review_rows import ReviewRows, is_filled
from gate.readers.reviews_file import Reviews, unguarded
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.flags import INVALID, UNFORESEEN, YES, read_flags
from gate.runs.run import Run

Matches = tuple[Rows, Rows]
"""Reviews by their numbers, each with a row of a run."""

_UNREAD_LEAK = (
    "of a leak, on a question that is not among the rows read",
    "Read all of the run's rows: a run that leaked cannot pass on the rest.",
)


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


def place(reviews: Reviews, runs: Mapping[str, Run], run_hashes: Mapping[str, str], hashes: Hashes) -> Placed:
    return _Placing(reviews, runs, run_hashes, hashes).placed()


class _Placing:
    def __init__(
        self, reviews: Reviews, runs: Mapping[str, Run], run_hashes: Mapping[str, str], hashes: Hashes
    ) -> None:
        self._reviews, self._runs, self._hashes, self._index = reviews, runs, hashes, hashes.index
        self._said = ReviewRows(reviews, runs, run_hashes, hashes.index)

    def placed(self) -> Placed:
        said = self._said
        self._refuse_unread_leaks()
        parts = []
        for side, run in self._runs.items():
            has_no_answers = "answer" not in run.columns.found
            tied = said.of_run[side] & (~said.follows | said.is_leak | has_no_answers)
            by_answer = self._by_answer(run)
            tied[by_answer[0]] = False
            numbers, rows = map(np.concatenate, zip(by_answer, self._by_run(run, tied), strict=True))
            parts.append(self._cells(side, numbers, rows))
        every = Cells.together(parts)
        self._refuse_values(every)
        every = every.where(~said.is_unfit[every.review])
        last = every.last_for_each()
        only_if_agreed = read_flags(self._reviews.table["only_if_agreed"]) == YES
        lapsed = last.is_corrected & only_if_agreed[last.review]
        standing, is_used = last.where(~lapsed), said.is_unfit.copy()
        is_used[every.review] = True
        is_used[last.review[lapsed]] = False
        is_used[standing.review] = True
        unproven = self._unproven(standing)
        return Placed(every, standing, said.of_run["candidate"], int((~is_used).sum()), unproven, said.problems)

    def _by_answer(self, run: Run) -> Matches:
        said = self._said
        wanted = said.follows & (said.fields >= 0) & (said.questions >= 0)
        corrections, leaks = wanted & ~said.is_leak, wanted & said.is_leak
        asked = self._rows_asked(run, corrections)
        numbers, rows = self._with_answer(corrections, run, asked, self._hashes.answers(run, asked))
        fits = _start_with(self._hashes.rubrics(run, rows), said.rubrics.take(numbers))
        asked = self._rows_asked(run, leaks)
        spellings = map(hashed, however_saved(texts_of(run.columns, "answer", asked)))
        found = [(numbers[fits], rows[fits]), *(self._with_answer(leaks, run, asked, own) for own in spellings)]
        return np.concatenate([own[0] for own in found]), np.concatenate([own[1] for own in found])

    def _with_answer(self, chosen: Mask, run: Run, rows: Rows, digests: pa.Array) -> Matches:
        numbers, questions = np.flatnonzero(chosen), self._index.questions[run][rows]
        wanted, asked = self._said.answers.take(numbers), self._said.questions[numbers]
        left, right = _equal_keys(_key(asked, wanted), _key(questions, digests))
        fits = (asked[left] == questions[right]) & _start_with(digests.take(right), wanted.take(left))
        return numbers[left[fits]], rows[right[fits]]

    def _by_run(self, run: Run, tied: Mask) -> Matches:
        said = self._said
        numbers, asked = np.flatnonzero(tied & (said.fields >= 0)), self._rows_asked(run, tied)
        left, right = _equal_keys(said.questions[numbers], self._index.questions[run][asked])
        numbers, rows = numbers[left], asked[right]
        wanted, written = unguarded(self._reviews.table["trial"].take(numbers)), texts_of(run.columns, "trial", rows)
        fits = ~is_filled(wanted) | cells.mask(pc.equal(wanted, written)) | (run.columns.one("trial") is None)
        fits |= cells.floats(wanted) == cells.floats(written)
        trials = np.bincount(numbers[fits], minlength=len(tied))[numbers]
        must_match, is_leak = said.must_match[numbers], said.is_leak[numbers]
        fits |= is_leak & (trials == 0)
        is_vague = np.where(must_match, trials != 1, (trials > 1) & ~is_leak)
        said.refuse(said.among(numbers[is_vague]), "that name no single trial", "Give the trial as the run writes it.")
        lacking = tied & ~said.among(numbers)
        said.refuse(lacking & said.is_leak, *_UNREAD_LEAK)
        said.refuse(lacking & said.must_match, "of an id that the run does not have", "Write the id as the run does.")
        return numbers[fits], rows[fits]

    def _cells(self, side: str, numbers: Rows, rows: Rows) -> Cells:
        said = self._said
        run, fields = self._runs[side], said.fields[numbers]
        judged, applies = np.full(len(rows), np.nan), np.zeros(len(rows), bool)
        for measure in correctable(run).values():
            own = fields == said.measures.index(measure)
            judged[own], applies[own] = judged_values(run, measure)[rows[own]], True
        values = said.values[numbers]
        # No review clears a leak that the run reports.
        values[said.is_of(LEAK)[numbers] & (judged == YES) & (values == 0)] = YES
        is_candidate, questions = np.full(len(rows), side == "candidate"), said.questions[numbers]
        return Cells(said.measures, numbers, is_candidate, rows, questions, fields, judged, values).where(applies)

    def _unproven(self, standing: Cells) -> Mask:
        said = self._said
        run, leaks = self._runs["candidate"], said.is_leak & (said.questions >= 0) & ~said.of_run["candidate"]
        found, asked = np.zeros(len(run), bool), self._rows_asked(run, leaks)
        blank = asked[cells.mask(texts_of(run.columns, "answer", asked).is_null())]
        left, right = _equal_keys(said.questions[numbers := np.flatnonzero(leaks)], self._index.questions[run][blank])
        numbers, rows = numbers[left], blank[right]
        # With no answer on either side, only the rubric shows that it is this project's question.
        rubrics = self._hashes.rubrics(run, rows)
        is_ours = _start_with(rubrics, said.rubrics.take(numbers)) & ~said.of_run["base"][numbers]
        is_open = said.has_answer[numbers] | (is_ours & (len(rows) > 0 and run.text("answer") is None))
        found[rows[is_open & ~said.is_unfit[numbers]]] = True
        found[standing.of(LEAK).on("candidate").row] = False
        return found

    def _refuse_unread_leaks(self) -> None:
        said = self._said
        leaks = np.flatnonzero(said.is_leak & said.has_answer)
        for aside in (own for own in self._runs["candidate"].aside if own.left_out.why == "narrowed" and len(leaks)):
            rows = np.arange(len(aside.left_out.table.data))
            ids = pc.coalesce(*(texts_of(aside.columns, field, rows) for field in ("id", "question")))
            wanted = said.ids[1].take(leaks)
            codes = [pc.index_in(own, wanted.combine_chunks()).fill_null(-1).to_numpy() for own in (wanted, ids)]
            left, right = _equal_keys(*codes)
            answers = texts_of(aside.columns, "answer", right)
            fits = [_start_with(own, said.answers.take(leaks[left])) for own in map(hashed, however_saved(answers))]
            found = leaks[left[np.any([*fits, cells.mask(answers.is_null())], axis=0)]]
            said.refuse(said.among(found), *_UNREAD_LEAK)

    def _refuse_values(self, found: Cells) -> None:
        """So that a 50 typed for a 5 cannot lift a mean."""
        said = self._said
        for measure in said.measures:
            own, scale = found.of(measure), scale_for(measure, self._runs)
            # A scale that no heading states may start at 0, though the judge never gave one.
            low = scale.bottom if scale.is_stated else min(float(scale.bottom), 0.0)
            fits = (own.value >= float(low)) & (own.value <= float(scale.top))
            remedy = f"Give {scale}." if measure.table else "Give true or false."
            said.refuse(
                said.among(own.review[~fits]),
                f"with a value that {shorten(measure.name, 40)} cannot have",
                remedy,
            )
        for side, run in self._runs.items():
            if run.leak is not None:
                own = found.of(LEAK).on(side)
                clears = (own.value == 0) & np.isin(run.leak[own.row], (INVALID, UNFORESEEN))
                message = "that would clear a leak result that is not understood"
                said.refuse(said.among(own.review[clears]), message, "Settle that in the policy.")

    def _rows_asked(self, run: Run, wanted: Mask) -> Rows:
        is_asked = np.zeros(len(self._index.ids) + 1, bool)
        is_asked[self._said.questions[wanted]] = True
        return np.flatnonzero(is_asked[self._index.questions[run]])


def _equal_keys(left: np.ndarray, right: np.ndarray) -> Matches:
    """Every pair of places that hold the same key."""
    # A search for keys in their order is several times as quick.
    asked, held = np.argsort(left), np.argsort(right)
    starts, ends = (np.searchsorted(right[held], left[asked], side) for side in ("left", "right"))
    places = np.repeat(np.arange(len(left)), ends - starts)
    return asked[places], held[np.arange(len(places)) + (ends - np.cumsum(ends - starts))[places]]


def _key(questions: np.ndarray, digests: pa.Array) -> np.ndarray:
    """Equal where both the question and the hash's first eight digits are, and seldom otherwise."""
    starts = pc.binary_slice(digests.fill_null("-" * 8).cast(pa.binary()), 0, 8).cast(pa.binary(8))
    return np.asarray(np.frombuffer(starts.buffers()[1], np.int64, len(starts)) + questions)


def _start_with(digests: pa.Array, starts: pa.Array) -> Mask:
    lengths, found = pc.binary_length(starts).to_numpy(), np.zeros(len(starts), bool)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        found |= cells.mask(pc.equal(pc.binary_slice(digests.cast(pa.binary()), 0, length), starts.cast(pa.binary())))
    return found
