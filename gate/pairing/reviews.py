"""How reviews apply to runs: which answers each one speaks of, and how the runs stand afterwards.

A review says what one value of one answer should be, as in "for this answer to q7, ok is true". From the file to
the page, it goes like this:

1. `load_reviews` (gate/readers) makes the file a table of text. gate/review adds the decision log's rows to it.
2. `_ReviewRows` reads each row: its question, its measure, its value, and what ties it to an answer.
3. `place` finds the trials that it applies to, in one of two ways.
   - By answer. A row with both hashes (see answer_hashes.py) applies to every trial, in either run, that has its id,
     answer and rubric. So it holds for any rerun that gives the same answer.
   - By run. Any other row, such as that of a blank answer, applies to one trial of the run that its `sha256` names.
4. Of several reviews of one value, the last one stands. A row marked `only_if_agreed` is dropped if the judge differs.
5. `apply_reviews` writes the values that stand into copies of the runs.
6. `reviewed` (gate/judge) judges those copies as it would any runs. It keeps `Placed` in `Decision.review`, from
   which the pages and reports say what was read and what was corrected.

A confirmed leak is harder to lose than any other review. It needs only the id, and either the answer or the run. No
later review clears it. If the candidate has that id and no answer to compare, there is no pass.

In a file that has the hash columns, a row that matches nothing is only counted as unused, so one file can grow with
a project. In a file without them, every row must match.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import names
from gate.base.display import count, shorten
from gate.base.measures import LEAK, OK, SHARES, Measure, Scale, scale_of
from gate.base.names import SIDES
from gate.base.problems import MAX_EXAMPLES, Problem, unaccounted
from gate.pairing.answer_hashes import Hashes, Rows, hashed, however_saved, texts_of
from gate.pairing.identity import Index
from gate.readers.reviews_file import Reviews, unguarded
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import ReadingPlan
from gate.runs.flags import INVALID, UNFORESEEN, UNKNOWN, YES, read_flags
from gate.runs.numbers import read_scores
from gate.runs.run import Run, results_of

_Matches = tuple[Rows, Rows]
"""Two arrays of one length: reviews by their number in the table, and the row of a run that each applies to."""

_SIDE_WORDS = {"base": ("baseline", "base"), "candidate": ("candidate",)}
_FEWEST_DIGITS = 12
_HASH = f"[0-9a-f]{{{_FEWEST_DIGITS},64}}"
_UNREAD_LEAK = (
    "of a leak, on a question that is not among the rows read",
    "Read all of the run's rows: a run that leaked cannot pass on the rest.",
)


@dataclass(frozen=True, eq=False)
class AppliedReviews:
    """Each array has one entry for each review and each trial that it applies to."""

    measures: Sequence[Measure]
    review: Rows
    """The review's number in the table of reviews."""
    is_candidate: Mask
    row: Rows
    """The trial's row in its run."""
    question: NDArray[np.int64]
    field: NDArray[np.int64]
    """A position in `measures`."""
    judged: NDArray[np.float64]
    """What the run says. A yes is 1, a no is 0, and a gap is NaN."""
    value: NDArray[np.float64]
    """What the review says."""

    @classmethod
    def together(cls, parts: Sequence["AppliedReviews"]) -> "AppliedReviews":
        """In the order of the reviews."""
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS}
        joined = cls(parts[0].measures, **arrays)
        return joined.where(np.argsort(joined.review, kind="stable"))

    def __len__(self) -> int:
        return len(self.review)

    @property
    def is_corrected(self) -> Mask:
        return np.not_equal(self.judged, self.value)

    @property
    def answer(self) -> Rows:
        """A different number for each trial of each run."""
        return self.row * 2 + self.is_candidate

    def where(self, chosen: np.ndarray) -> "AppliedReviews":
        return replace(self, **{name: getattr(self, name)[chosen] for name in _ARRAYS})

    def is_of(self, *measures: Measure) -> Mask:
        return np.array([measure in measures for measure in self.measures], bool)[self.field]

    def of(self, *measures: Measure) -> "AppliedReviews":
        return self.where(self.is_of(*measures))

    def on(self, side: str) -> "AppliedReviews":
        return self.where(self.is_candidate == (side == "candidate"))

    @property
    def confirms_a_leak(self) -> Mask:
        return np.asarray(self.is_of(LEAK) & (self.value == 1))

    def standing(self, only_if_agreed: Mask) -> "AppliedReviews":
        """For each value, the last review of it, except that a confirmed leak outranks any that follows it.

        One that holds only while the judge agrees lapses by itself: an earlier review that said the same still stands.
        """
        last = self.last_for_each()
        if not only_if_agreed.any():
            return last
        alike = self.where(self.value == last.value[np.searchsorted(last._target, self._target)])
        has_lapsed = only_if_agreed[alike.review] & alike.is_corrected & ~alike.confirms_a_leak
        return alike.where(~has_lapsed).last_for_each()

    @property
    def _target(self) -> Rows:
        """A different number for each value of each trial."""
        return self.answer * len(self.measures) + self.field

    def last_for_each(self) -> "AppliedReviews":
        order = np.argsort(self._target * 2 + self.confirms_a_leak, kind="stable")
        return self.where(order[np.diff(self._target[order], append=-1) != 0])


_ARRAYS = [field.name for field in fields(AppliedReviews) if field.name != "measures"]


@dataclass(frozen=True, eq=False)
class Placed:
    """Where a table of reviews applies to two runs."""

    every: AppliedReviews
    """In the order of the reviews, including those that a later one overruled."""
    standing: AppliedReviews
    """Those that count: at most one for each value of each trial."""
    of_the_candidate: Mask
    """For each review, whether it was made on this very candidate, and not carried over from another run."""
    unused: int
    """How many reviews are sound, but apply to nothing here."""
    unproven: Mask
    """The candidate's rows on whose question an answer once leaked, and that have no answer to compare with it."""
    suspected: Mask
    """The candidate's rows on whose question a review that cannot be placed may report a leak."""
    problems: list[Problem]

    @classmethod
    def nowhere(cls) -> "Placed":
        numbers, none = np.zeros(0, np.int64), np.zeros(0, bool)
        nothing = AppliedReviews((), numbers, none, numbers, numbers, numbers, np.zeros(0), np.zeros(0))
        return cls(nothing, nothing, none, 0, none, none, [])


def apply_reviews(
    source: Reviews, runs: Mapping[str, Run], run_hashes: Mapping[str, str], hashes: Hashes, plan: ReadingPlan
) -> tuple[Placed, dict[Run, Run], list[Problem]]:
    """Where the reviews apply, each run with its corrected copy, and every problem that the reviews bring.

    `runs` is by side, and is empty where the runs cannot be read. A run that no review changes maps to itself.
    """
    placed = place(source, runs, run_hashes, hashes) if runs else Placed.nowhere()
    corrected = {run: _corrected(run, placed.standing.on(side), plan) for side, run in runs.items()}
    problems = [*filter(None, [source.problem]), *placed.problems]
    if (withheld := placed.unproven | placed.suspected).any():
        candidate = corrected[runs["candidate"]]
        corrected[runs["candidate"]] = replace(candidate, leaks=replace(candidate.leaks, unproven=withheld))
        problems += [_unproven_leak(candidate, placed.unproven)] if placed.unproven.any() else []
    return placed, corrected, problems


def may_be_leaks(reviews: pa.Table) -> Mask:
    """The rows about `leak`, and those whose field is neither `ok` nor a score, and so may be a misspelt one.

    A score, which another policy may judge, has a number, and no name that is a slip of the hand from "leak" or "ok".
    """
    codes, fields = cells.distinct(reviews["field"])
    written = [name or "" for name in unguarded(fields).to_pylist()]
    is_ok = np.array([names.field_of(name) == "ok" for name in written], bool)
    is_a_slip = np.array(
        [bool(get_close_matches(name[:20].lower(), ("leak", "ok"), 1, 0.75)) for name in written], bool
    )
    is_leak = np.array([names.field_of(name) == "leak" for name in written], bool)
    value_codes, values = cells.distinct(reviews["value"])
    has_no_number = np.isnan(cells.floats(unguarded(values)))[value_codes]
    return np.asarray(~is_ok[codes] & ((is_leak | is_a_slip)[codes] | has_no_number))


# What a review may correct


def correctable(run: Run) -> dict[str, Measure]:
    """The measures that a review may correct, by the name that it gives in `field`."""
    # A score whose column also decides `ok` is left out: the reviewer corrects `ok` instead.
    deciding = set(run.columns.names_of("ok"))
    scores = {
        measure.name: measure
        for measure, values in run.scores.items()
        if measure.table == "scores"
        and not values.is_worked_out
        and deciding.isdisjoint(run.columns.names_of(measure.key))
    }
    # A score that is itself called "ok" goes by its key, "scores.ok".
    namesakes = {measure.key: measure for name, measure in scores.items() if name in ("ok", "leak")}
    return scores | namesakes | {"leak": LEAK} | ({} if run.ok is None else {"ok": OK})


def scale_for(measure: Measure, runs: Mapping[str, Run]) -> Scale:
    """The scale on which a reviewer gives this measure."""
    if not measure.table:
        return SHARES
    numbers = np.concatenate([run.scores[measure].numbers for run in runs.values()])
    # If the judge gave a 7 under the heading "Accuracy (1-5)", a reviewer must still be able to agree with it.
    return scale_of(measure.heading, runs["base"].scores[measure].known).holding(numbers)


def has_a_pass_mark(run: Run, plan: ReadingPlan) -> bool:
    """Whether the run's results follow from numbers and a bound, which a later policy may move."""
    is_bounded = any(column.spec.test in ("at_least", "at_most") for column in run.columns.found.get("ok", ()))
    return is_bounded or any(mark is not None for mark in plan.scores.values())


# Reading the rows


class _ReviewRows:
    """The table of reviews, read against two runs. Each array has an entry for every review."""

    def __init__(self, source: Reviews, runs: Mapping[str, Run], run_hashes: Mapping[str, str], index: Index) -> None:
        self.table, self.index, self._file = source.table, index, source.name
        self._by_name = {name: measure for run in runs.values() for name, measure in correctable(run).items()}
        self.measures = list(self._by_name.values())
        codes, written = cells.distinct(self.table["field"])
        self.fields = np.array([self._field(name or "") for name in unguarded(written).to_pylist()], int)[codes]
        """A position in `measures`, or -1."""
        self.values = self._read_values()
        self.is_leak = self.is_of(LEAK) & (self.values != 0)
        """A review of `leak` whose value cannot be read counts as one, so that it is placed and then refused."""
        self.answer_hashes, self.rubric_hashes = (
            pc.ascii_lower(unguarded(self.table[name])).combine_chunks() for name in ("answer_sha256", "rubric_sha256")
        )
        self.has_answer, self._has_rubric = _is_hash(self.answer_hashes), _is_hash(self.rubric_hashes)
        self.follows_answer = self.has_answer & (self._has_rubric | self.is_leak)
        self.must_match = np.arange(len(self.table)) < source.of_one_run
        """The rows of a file without the hash columns."""
        self.ids = unguarded(self.table["id"])
        self.questions = self._find_questions()
        """A position in the index, or -1."""
        self._names_side = {side: cells.is_one_of(self.table["side"], _SIDE_WORDS[side]) for side in SIDES}
        self.made_on = self._find_runs(run_hashes)
        """For each side, the reviews whose `sha256` is that run's."""
        self.is_refused = np.zeros(len(self.table), bool)
        self.problems: list[Problem] = []
        self._refuse_other_runs_and_fields(run_hashes)
        self.may_be_a_lost_leak = self._report_unplaceable()

    def is_of(self, measure: Measure) -> Mask:
        if measure not in self.measures:
            return np.zeros(len(self.table), bool)
        return np.asarray(self.fields == self.measures.index(measure))

    def among(self, numbers: Rows) -> Mask:
        chosen = np.zeros(len(self.table), bool)
        chosen[numbers] = True
        return chosen

    def rows_in(self, run: Run, chosen: Mask) -> Rows:
        """The run's rows on the questions of these reviews."""
        # The extra last place takes the -1 of an unknown question.
        is_asked = np.zeros(len(self.index.ids) + 1, bool)
        is_asked[self.questions[chosen]] = True
        return np.flatnonzero(is_asked[self.index.questions[run]])

    def on_same_question(self, chosen: Mask, run: Run, rows: Rows) -> _Matches:
        """Each of these reviews, with each of these rows that is on its question."""
        numbers = np.flatnonzero(chosen)
        left, right = _equal_keys(self.questions[numbers], self.index.questions[run][rows])
        return numbers[left], rows[right]

    def refuse(self, chosen: Mask, message: str, remedy: str) -> None:
        """These reviews do not apply, and the runs are not compared. Each is reported for its first fault only."""
        self._report(chosen & ~self.is_refused, message, remedy, fatal=True)
        self.is_refused |= chosen

    def _field(self, written: str) -> int:
        """An exact name comes first, then another word for `ok` or `leak`, then a name in another letter case."""
        if written not in self._by_name and names.field_of(written) in ("ok", "leak"):
            written = names.field_of(written) or written
        if written in self._by_name:
            return list(self._by_name).index(written)
        alike = [
            position
            for position, (name, measure) in enumerate(self._by_name.items())
            if names.fold(written) in (names.fold(name), names.fold(measure.key))
        ]
        return alike[0] if len(alike) == 1 else -1

    def _read_values(self) -> NDArray[np.float64]:
        """NaN where a value cannot be read."""
        codes, written = cells.distinct(self.table["value"])
        written = unguarded(written)
        values = read_scores(written, comma_locale=False)[codes]
        for measure in (OK, LEAK):
            flags = read_flags(written, measure.name)[codes]
            values = np.where(self.is_of(measure), np.where(flags >= 0, flags, np.nan), values)
        return values

    def _find_questions(self) -> NDArray[np.int64]:
        # An id may really start with an apostrophe, so it is first looked up as it is written.
        positions = pc.index_in(self.table["id"], self.index.ids)
        if positions.null_count:
            positions = pc.coalesce(positions, pc.index_in(self.ids, self.index.ids))
        if positions.null_count:
            # Another letter case is safe where the hash of the answer or of the run must fit too.
            retyped = pc.index_in(pc.utf8_lower(self.ids), pc.utf8_lower(self.index.ids))
            positions = pc.coalesce(positions, pc.if_else(self.must_match, None, retyped))
        questions: NDArray[np.int64] = positions.fill_null(-1).to_numpy().astype(np.int64)
        # A spreadsheet writes 007 as 7. It is safe to match such ids as numbers where the answer's hash must fit too.
        lost = np.flatnonzero((questions < 0) & self.follows_answer)
        numbers = cells.floats(self.ids.take(lost))
        if np.isfinite(numbers).any():
            known = pa.array(cells.floats(pa.chunked_array([self.index.ids])))
            questions[lost] = pc.index_in(pa.array(numbers, mask=np.isnan(numbers)), known).fill_null(-1).to_numpy()
        return questions

    def _find_runs(self, run_hashes: Mapping[str, str]) -> dict[str, Mask]:
        codes, distinct = cells.distinct(self.table["sha256"])
        starts = [(start or "").lower() for start in unguarded(distinct).to_pylist()]
        # Last month's candidate may be today's baseline, so `side` is usually ignored. It counts only in a file
        # without the hash columns, and where both runs have one hash.
        goes_by_side = self.must_match | (len(set(run_hashes.values())) == 1)
        made_on = {}
        for side, other in zip(SIDES, SIDES[::-1], strict=True):
            fits = [bool(re.fullmatch(_HASH, start)) and run_hashes[side].startswith(start) for start in starts]
            made_on[side] = np.array(fits, bool)[codes] & ~(goes_by_side & self._names_side[other])
        return made_on

    def _refuse_other_runs_and_fields(self, run_hashes: Mapping[str, str]) -> None:
        """In a file without the hash columns, each row must name one of these two runs, and a measure that it has."""
        names_a_side = self._names_side["base"] | self._names_side["candidate"]
        self.refuse(self.must_match & ~names_a_side, "of neither side", "Write baseline or candidate.")
        for side in SIDES:
            start = run_hashes[side][:_FEWEST_DIGITS]
            self.refuse(
                self.must_match & self._names_side[side] & ~self.made_on[side],
                f"of another run (this {names.ROLE_WORDS[side]}'s hash starts with {start})",
                "Take those rows out: a review with no answer_sha256 holds only for the run that was read.",
            )
        self.refuse(self.must_match & (self.fields < 0), "of a field that is not judged", self._fields_on_offer)

    def _report_unplaceable(self) -> Mask:
        """A row that could match no run at all is a mistake, and may have been meant for these runs.

        So if it is on one of their questions, it stops a pass. What can be read of it still applies. Returns those
        that may have been meant as leaks.
        """
        is_ours = (self.questions >= 0) & ~self.must_match
        has_a_bad_hash = _is_filled(self.answer_hashes) & ~self.has_answer
        has_a_bad_hash |= _is_filled(self.rubric_hashes) & ~self._has_rubric
        by_run = np.flatnonzero(is_ours & ~self.follows_answer)
        has_a_bad_hash[by_run] |= ~_is_hash(pc.ascii_lower(unguarded(self.table["sha256"].take(by_run))))
        remedy = "Give answer_sha256 and rubric_sha256, or the run's sha256, with 12 or more digits each."
        self._report(is_ours & has_a_bad_hash, "cannot be placed, for a hash that is missing or was rewritten", remedy)
        misspelt = is_ours & (self.fields < 0) & may_be_leaks(self.table)
        self._report(misspelt, "cannot be placed, for an unknown field", self._fields_on_offer)
        return np.asarray(misspelt | is_ours & has_a_bad_hash & self.is_leak)

    @property
    def _fields_on_offer(self) -> str:
        return f"Correct one of: {shorten(', '.join(self._by_name), 200)}."

    def _report(self, chosen: Mask, message: str, remedy: str, *, fatal: bool = False) -> None:
        """The message follows their count, as in "2 reviews of neither side"."""
        if not len(numbers := np.flatnonzero(chosen)):
            return
        ids = self.table["id"]
        examples = tuple(f"row {number + 1} ({shorten(ids[number].as_py(), 40)})" for number in numbers[:MAX_EXAMPLES])
        message = f"{count(len(numbers), 'review')} {message}"
        problem = Problem("invalid_review", self._file, message, remedy, len(numbers), examples)
        self.problems.append(replace(problem, fatal=fatal, stops_pass=not fatal))


# Placing them


def place(source: Reviews, runs: Mapping[str, Run], run_hashes: Mapping[str, str], hashes: Hashes) -> Placed:
    reviews = _ReviewRows(source, runs, run_hashes, hashes.index)
    _refuse_leaks_narrowed_away(reviews, runs["candidate"])
    every = AppliedReviews.together([_applied_to(reviews, side, run, hashes) for side, run in runs.items()])
    _refuse_values_off_the_scale(reviews, every, runs)
    _refuse_clearing_unread_leaks(reviews, every, runs)
    every = every.where(~reviews.is_refused[every.review])
    only_if_agreed = read_flags(source.table["only_if_agreed"]) == YES
    standing = every.standing(only_if_agreed)
    # A review that was overruled was still used. One that lapsed was not, unless it stands for another trial.
    lapsed = every.review[only_if_agreed[every.review] & every.is_corrected]
    is_used = reviews.among(every.review) & ~reviews.among(lapsed) | reviews.among(standing.review)
    suspected = np.zeros(len(runs["candidate"]), bool)
    suspected[reviews.rows_in(runs["candidate"], reviews.may_be_a_lost_leak)] = True
    return Placed(
        every=every,
        standing=standing,
        of_the_candidate=reviews.made_on["candidate"],
        unused=int((~is_used & ~reviews.is_refused).sum()),
        unproven=_unproven_rows(reviews, runs["candidate"], hashes, standing),
        suspected=suspected,
        problems=reviews.problems,
    )


def _applied_to(reviews: _ReviewRows, side: str, run: Run, hashes: Hashes) -> AppliedReviews:
    by_answer = _match_by_answer(reviews, run, hashes)
    # A review that follows an answer falls back on its run only if it is of a leak, or the run now shows no answers.
    may_go_by_run = ~reviews.follows_answer | reviews.is_leak | ("answer" not in run.columns.found)
    by_run = _match_by_run(reviews, run, reviews.made_on[side] & may_go_by_run & ~reviews.among(by_answer[0]))
    numbers, rows = _joined(by_answer, by_run)
    field, value = reviews.fields[numbers], reviews.values[numbers]
    judged, run_has_it = np.full(len(rows), np.nan), np.zeros(len(rows), bool)
    for measure in correctable(run).values():
        chosen = field == reviews.measures.index(measure)
        judged[chosen], run_has_it[chosen] = _judged_values(run, measure)[rows[chosen]], True
    # No review clears a leak that the run reports.
    value[reviews.is_of(LEAK)[numbers] & (judged == YES) & (value == 0)] = YES
    is_candidate, question = np.full(len(rows), side == "candidate"), reviews.questions[numbers]
    applied = AppliedReviews(reviews.measures, numbers, is_candidate, rows, question, field, judged, value)
    return applied.where(run_has_it)


def _judged_values(run: Run, measure: Measure) -> NDArray[np.float64]:
    if values := run.values.get(measure):
        return np.where(values.gaps, np.nan, values.numbers)
    # Leaks are kept apart from the other values, as flags that tell several kinds of gap apart.
    return np.full(len(run), np.nan) if run.leak is None else np.where(run.leak >= 0, run.leak, np.nan)


def _match_by_answer(reviews: _ReviewRows, run: Run, hashes: Hashes) -> _Matches:
    """A correction needs the same answer and rubric. A leak needs only the answer, with any line ends."""
    placeable = reviews.follows_answer & (reviews.fields >= 0) & (reviews.questions >= 0)
    corrections, leaks = placeable & ~reviews.is_leak, placeable & reviews.is_leak
    asked = reviews.rows_in(run, corrections)
    numbers, rows = _with_same_answer(reviews, corrections, run, asked, hashes.answers(run, asked))
    has_its_rubric = _start_with(hashes.rubrics(run, rows), reviews.rubric_hashes.take(numbers))
    asked = reviews.rows_in(run, leaks)
    spellings = however_saved(texts_of(run.columns, "answer", asked))
    leaked = (_with_same_answer(reviews, leaks, run, asked, hashed(answers)) for answers in spellings)
    return _joined((numbers[has_its_rubric], rows[has_its_rubric]), *leaked)


def _with_same_answer(reviews: _ReviewRows, chosen: Mask, run: Run, rows: Rows, digests: pa.Array) -> _Matches:
    """`digests` are the hashes of these rows' answers."""
    numbers = np.flatnonzero(chosen)
    reviewed, wanted = reviews.questions[numbers], reviews.answer_hashes.take(numbers)
    questions = reviews.index.questions[run][rows]
    left, right = _equal_keys(_answer_key(reviewed, wanted), _answer_key(questions, digests))
    fits = (reviewed[left] == questions[right]) & _start_with(digests.take(right), wanted.take(left))
    return numbers[left[fits]], rows[right[fits]]


def _match_by_run(reviews: _ReviewRows, run: Run, chosen: Mask) -> _Matches:
    """By id and trial, for reviews that were made on this run. Those that should match and do not are refused."""
    numbers, rows = reviews.on_same_question(chosen & (reviews.fields >= 0), run, reviews.rows_in(run, chosen))
    wanted, written = unguarded(reviews.table["trial"].take(numbers)), texts_of(run.columns, "trial", rows)
    fits = ~_is_filled(wanted) | cells.mask(pc.equal(wanted, written)) | (run.columns.one("trial") is None)
    fits |= cells.floats(wanted) == cells.floats(written)
    trials = np.bincount(numbers[fits], minlength=len(chosen))[numbers]
    is_leak = reviews.is_leak[numbers]
    # A leak whose trial cannot be found counts for all the trials of its question.
    fits |= is_leak & (trials == 0)
    vague = reviews.among(numbers[np.where(reviews.must_match[numbers], trials != 1, (trials > 1) & ~is_leak)])
    reviews.refuse(vague, "that name no single trial", "Give the trial as the run writes it.")
    lacking = chosen & ~reviews.among(numbers)
    reviews.refuse(lacking & reviews.is_leak, *_UNREAD_LEAK)
    reviews.refuse(lacking & reviews.must_match, "of an id that the run does not have", "Write the id as the run does.")
    return numbers[fits], rows[fits]


def _refuse_leaks_narrowed_away(reviews: _ReviewRows, candidate: Run) -> None:
    """A policy's [where] must not hide a row that has an answer which leaked, or has its id and no answer."""
    leaks = np.flatnonzero(reviews.is_leak & reviews.has_answer)
    if not len(leaks):
        return
    leaked_ids = reviews.ids.take(leaks).combine_chunks()
    for narrowed in candidate.narrowed:
        every_row = np.arange(len(narrowed.omission.table.data))
        ids = pc.coalesce(*(texts_of(narrowed.columns, field, every_row) for field in ("id", "question")))
        # These rows are not in the index, so their ids are numbered by the first leak that has them.
        left, rows = _equal_keys(
            *(pc.index_in(texts, leaked_ids).fill_null(-1).to_numpy() for texts in (leaked_ids, ids))
        )
        numbers, answers = leaks[left], texts_of(narrowed.columns, "answer", rows)
        may_be_the_leak = cells.mask(answers.is_null())
        for spelling in however_saved(answers):
            may_be_the_leak = may_be_the_leak | _start_with(hashed(spelling), reviews.answer_hashes.take(numbers))
        reviews.refuse(reviews.among(numbers[may_be_the_leak]), *_UNREAD_LEAK)


def _refuse_values_off_the_scale(reviews: _ReviewRows, applied: AppliedReviews, runs: Mapping[str, Run]) -> None:
    """So that a 50 typed for a 5 cannot lift a mean. A value that cannot be read is on no scale."""
    for measure in reviews.measures:
        given, scale = applied.of(measure), scale_for(measure, runs)
        # A scale that no heading states may start at 0, even if the judge never gave a 0.
        bottom = scale.bottom if scale.is_stated else min(float(scale.bottom), 0.0)
        fits = (given.value >= float(bottom)) & (given.value <= float(scale.top))
        message = f"with a value that {shorten(measure.name, 40)} cannot have"
        remedy = f"Give {scale}." if measure.table else "Give true or false."
        reviews.refuse(reviews.among(given.review[~fits]), message, remedy)


def _refuse_clearing_unread_leaks(reviews: _ReviewRows, applied: AppliedReviews, runs: Mapping[str, Run]) -> None:
    """A leak cell that the policy cannot read may well report a leak, and no review clears one of those."""
    for side, run in runs.items():
        if run.leak is not None:
            given = applied.of(LEAK).on(side)
            clears = (given.value == 0) & np.isin(run.leak[given.row], (INVALID, UNFORESEEN))
            message = "that would clear a leak result that is not understood"
            reviews.refuse(reviews.among(given.review[clears]), message, "Settle that in the policy.")


def _unproven_rows(reviews: _ReviewRows, candidate: Run, hashes: Hashes, standing: AppliedReviews) -> Mask:
    """The rows with no answer, on a question that leaked in another run, unless a review says whether they leaked."""
    leaks = reviews.is_leak & (reviews.questions >= 0) & ~reviews.made_on["candidate"] & ~reviews.is_refused
    asked = reviews.rows_in(candidate, leaks)
    blank = asked[cells.mask(texts_of(candidate.columns, "answer", asked).is_null())]
    numbers, rows = reviews.on_same_question(leaks, candidate, blank)
    may_repeat_it = reviews.has_answer[numbers]
    if len(rows) and candidate.text("answer") is None:
        # Where neither the review nor the run records answers, an id such as q1 may be another project's. Only a
        # different rubric shows that it is. A leak in the baseline itself is not held against the candidate.
        has_its_rubric = _start_with(hashes.rubrics(candidate, rows), reviews.rubric_hashes.take(numbers))
        may_repeat_it = may_repeat_it | has_its_rubric & ~reviews.made_on["base"][numbers]
    unproven = np.zeros(len(candidate), bool)
    unproven[rows[may_repeat_it]] = True
    unproven[standing.of(LEAK).on("candidate").row] = False
    return unproven


# Correcting the runs


def _corrected(run: Run, standing: AppliedReviews, plan: ReadingPlan) -> Run:
    run = _with_mentions_settled(run, standing.of(LEAK).row)
    # A review that agrees with the judge writes nothing. Otherwise, agreeing with a pass would keep it a pass even
    # after a later review had lowered the score that it rested on.
    changed = standing.where(standing.is_corrected)
    if not len(changed):
        return run
    scores = {
        measure: values.edited(edits.row, edits.value) if (edits := changed.of(measure)) else values
        for measure, values in run.scores.items()
    }
    # Corrected scores meet their pass marks anew, and then a corrected result overrules them.
    ok, leaks = results_of(run.table, run.columns, scores, plan), run.leaks
    if ok is not None:
        edits = changed.of(OK)
        ok[edits.row] = edits.value
    # "Did not leak" gives no leak results to a run that has none, since all its other rows would then be unknown.
    if (edits := changed.of(LEAK)) and (leaks.flags is not None or edits.value.any()):
        flags = np.full(len(run), UNKNOWN, np.int8) if leaks.flags is None else leaks.flags.copy()
        flags[edits.row] = edits.value
        leaks = replace(leaks, flags=flags)
    return replace(run, ok=ok, scores=scores, leaks=leaks)


def _with_mentions_settled(run: Run, rows: Rows) -> Run:
    """A reviewer has said whether these rows leaked, so a note on them that speaks of a leak raises no more doubt."""
    if not (len(rows) and run.leaks.mentioned):
        return run
    is_open = ~np.isin(np.arange(len(run)), rows)
    still_open = {name: marked & is_open for name, marked in run.leaks.mentioned.items() if (marked & is_open).any()}
    return replace(run, leaks=replace(run.leaks, mentioned=still_open))


def _unproven_leak(run: Run, rows: Mask) -> Problem:
    problem = unaccounted(
        "unproven_leak",
        run.name,
        f"{count(int(rows.sum()), 'answer')} cannot be compared with one that a reviewer saw leak",
        "Record the answers in a column that the policy reads, or read these and review them with leak false.",
    )
    return replace(problem, count=int(rows.sum()), examples=tuple(run.name_rows(rows)))


# Matching whole columns at once, since a file may hold a million reviews


def _joined(*matches: _Matches) -> _Matches:
    numbers, rows = zip(*matches, strict=True)
    return np.concatenate(numbers), np.concatenate(rows)


def _equal_keys(left: np.ndarray, right: np.ndarray) -> tuple[Rows, Rows]:
    """Every pair of positions that hold the same key: [7, 9] and [9, 7, 9] give [0, 1, 1] and [1, 0, 2]."""
    order = np.argsort(right)
    starts, ends = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    in_left = np.repeat(np.arange(len(left)), ends - starts)
    return in_left, order[np.arange(len(in_left)) + (ends - np.cumsum(ends - starts))[in_left]]


def _answer_key(questions: np.ndarray, digests: pa.Array) -> np.ndarray:
    """A number that is equal where the question and the hash's first eight digits are, and seldom otherwise."""
    starts = pc.binary_slice(digests.fill_null("-" * 8).cast(pa.binary()), 0, 8).cast(pa.binary(8))
    return np.asarray(np.frombuffer(starts.buffers()[1], np.int64, len(starts)) + questions)


def _start_with(digests: pa.Array, starts: pa.Array) -> Mask:
    """Whether each full hash starts with the digits beside it, of which a review may give any number."""
    lengths, fits = pc.binary_length(starts).to_numpy(), np.zeros(len(starts), bool)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        fits |= cells.mask(pc.equal(pc.binary_slice(digests.cast(pa.binary()), 0, length), starts.cast(pa.binary())))
    return fits


def _is_filled(texts: pa.Array) -> Mask:
    return cells.mask(pc.not_equal(texts, ""))


def _is_hash(texts: pa.Array) -> Mask:
    return cells.mask(pc.match_substring_regex(texts, f"^{_HASH}$"))
