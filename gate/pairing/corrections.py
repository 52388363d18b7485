"""Reviewers' corrections, found in the runs and applied to them before they pair."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base import names
from gate.base.display import count, shorten
from gate.base.measures import LEAK, OK, Measure
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.base.scales import scale_of
from gate.pairing.identity import Index
from gate.readers.reviews_file import Correction, Reviews
from gate.runs import cells
from gate.runs.flags import BLANK, NO, UNKNOWN, YES, read_flags
from gate.runs.numbers import read_scores
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run, results_of

_SIDES = {"baseline": "base", "base": "base", "candidate": "candidate"}
_HASH = re.compile("[0-9a-f]{12,64}")
# A spreadsheet needs an apostrophe before what would otherwise be a formula or a number.
_GUARD = re.compile(r"(?:^|(?<=[;\t\r\n]))'")


@dataclass(frozen=True)
class Cell:
    """A correction that was found. Results are 1 and 0, and a gap is NaN."""

    side: str
    row: int
    id: str
    measure: Measure
    judged: float
    value: float
    source: Correction

    @property
    def is_corrected(self) -> bool:
        return self.judged != self.value


class _UnfitError(Exception):
    """What is wrong with a row, and the remedy."""


def find_cells(
    reviews: Reviews, runs: Mapping[str, Run], hashes: Mapping[str, str], index: Index
) -> tuple[list[Cell], list[Problem]]:
    """The last row for a cell counts, except that a leak, once confirmed, stays."""
    finder = _Finder(reviews.rows, runs, hashes, index)
    found: dict[tuple[str, int, Measure], Cell] = {}
    unfit: dict[tuple[str, ...], list[str]] = {}
    for number, row in enumerate(reviews.rows):
        try:
            cell = finder.cell(number, row)
        except _UnfitError as error:
            unfit.setdefault(error.args, []).append(f"row {number + 1} ({shorten(row.id, 40)})")
            continue
        earlier = found.get(key := (cell.side, cell.row, cell.measure))
        if not (earlier and earlier.measure == LEAK and earlier.value):
            found[key] = cell
    problems = [
        Problem(
            "invalid_review",
            reviews.name,
            f"{count(len(rows), 'review')} {message}",
            remedy,
            count=len(rows),
            examples=tuple(rows[:MAX_EXAMPLES]),
        )
        for (message, remedy), rows in unfit.items()
    ]
    return list(found.values()), problems


def corrected(run: Run, found: Sequence[Cell], plan: ReadingPlan) -> Run:
    run = _with_mentions_settled(run, [cell.row for cell in found if cell.measure == LEAK])
    by_measure: dict[Measure, dict[int, float]] = {}
    # Agreeing with a pass must not outlast a later correction of the score that it rested on.
    for cell in (cell for cell in found if cell.is_corrected):
        by_measure.setdefault(cell.measure, {})[cell.row] = cell.value
    if not by_measure:
        return run
    edits = {measure: (np.array(list(own)), np.array(list(own.values()))) for measure, own in by_measure.items()}
    scores = {measure: own.edited(*edits[measure]) if measure in edits else own for measure, own in run.scores.items()}
    ok, leaks = results_of(run.table, run.columns, scores, plan), run.leaks
    if ok is not None and OK in edits:
        ok[edits[OK][0]] = edits[OK][1]
    if LEAK in edits and (leaks.flags is not None or edits[LEAK][1].any()):
        flags = np.full(len(run), UNKNOWN, np.int8) if leaks.flags is None else leaks.flags.copy()
        flags[edits[LEAK][0]] = edits[LEAK][1]
        leaks = replace(leaks, flags=flags)
    return replace(run, ok=ok, scores=scores, leaks=leaks)


def _with_mentions_settled(run: Run, rows: list[int]) -> Run:
    """A reviewer has read these answers, and said whether each leaked."""
    if not (rows and run.leaks.mentioned):
        return run
    is_open = ~np.isin(np.arange(len(run)), rows)
    left = {name: own & is_open for name, own in run.leaks.mentioned.items() if (own & is_open).any()}
    return replace(run, leaks=replace(run.leaks, mentioned=left))


def correctable(run: Run) -> dict[str, Measure]:
    """By the name that a review gives it. A score that a test on `ok` reads is corrected there."""
    scores = {
        measure.name: measure
        for measure in run.scores
        if measure.table == "scores" and not set(run.columns.names_of(measure.key)) & set(run.columns.names_of("ok"))
    }
    shadowed = {own.key: own for name, own in scores.items() if name in ("ok", "leak")}
    return scores | shadowed | {"leak": LEAK} | ({} if run.ok is None else {"ok": OK})


class _Finder:
    def __init__(
        self, rows: Iterable[Correction], runs: Mapping[str, Run], hashes: Mapping[str, str], index: Index
    ) -> None:
        self._runs, self._hashes, self._index, rows = runs, hashes, index, list(rows)
        values = pa.chunked_array([[_GUARD.sub("", row.value) for row in rows]], pa.string())
        flags = {measure: read_flags(values, measure.name) for measure in (OK, LEAK)}
        self._results = {measure: np.where(own >= 0, own, np.nan) for measure, own in flags.items()}
        self._scores = read_scores(values, comma_locale=False)
        spelled = ([row.id for row in rows], [_GUARD.sub("", row.id) for row in rows])
        self._questions = pc.coalesce(
            *(pc.index_in(pa.array(own, pa.string()), index.ids) for own in spelled)
        ).to_pylist()
        self._rows: dict[tuple[str, int], list[int]] = {}
        for side, run in runs.items():
            questions = index.questions[run]
            for row in np.flatnonzero(np.isin(questions, [own for own in self._questions if own is not None])).tolist():
                self._rows.setdefault((side, int(questions[row])), []).append(row)
        self._scales = {measure: self._scale(measure) for measure in runs["candidate"].scores}

    def cell(self, number: int, correction: Correction) -> Cell:
        side = _SIDES.get(correction.side.lower())
        if side is None:
            raise _UnfitError("of neither side", "Write baseline or candidate.")
        digest = _GUARD.sub("", correction.sha256).lower()
        if not (_HASH.fullmatch(digest) and self._hashes[side].startswith(digest)):
            whose = f"this {names.ROLE_WORDS[side]}'s hash starts with {self._hashes[side][:12]}"
            raise _UnfitError(
                f"of another run ({whose})", "Take those rows out: a review holds only for the answers that were read."
            )
        run, question = self._runs[side], self._questions[number]
        if (side, question) not in self._rows and correction.field == "leak":
            remedy = "Read all of the run's rows: a run that leaked cannot pass on the rest."
            raise _UnfitError("of a leak, on a question that is not among the rows read", remedy)
        row = self._row(run, self._rows.get((side, question), []), _GUARD.sub("", correction.trial))
        measure = self._measure(run, _GUARD.sub("", correction.field))
        value = float(self._results.get(measure, self._scores)[number])
        low, high = self._scales.get(measure, (0, 1))
        if not low <= value <= high:
            raise _UnfitError(
                f"with a value that {shorten(measure.name, 40)} cannot have",
                f"Give {low:g} to {high:g}." if measure.table else "Give true or false.",
            )
        leak = run.leak[row] if measure == LEAK and run.leak is not None else NO
        if not value and leak not in (YES, NO, UNKNOWN, BLANK):
            raise _UnfitError("that would clear a leak result that is not understood", "Settle that in the policy.")
        value = YES if leak == YES else value
        return Cell(
            side, row, self._index.ids[question].as_py(), measure, _judged(run, measure, row), value, correction
        )

    def _row(self, run: Run, rows: list[int], trial: str) -> int:
        if not rows:
            raise _UnfitError("of an id that the run does not have", "Write the id as the run does.")
        if trial and (column := run.columns.one("trial")):
            written = cells.text(column.values.take(rows)).to_pylist()
            rows = [row for row, own in zip(rows, written, strict=True) if own and _is_trial(own, trial)]
        if len(rows) != 1:
            raise _UnfitError("that name no single trial", "Give the trial as the run writes it.")
        return rows[0]

    def _measure(self, run: Run, field: str) -> Measure:
        fields = correctable(run)
        alike = [own for name, own in fields.items() if names.fold(field) in (names.fold(name), names.fold(own.key))]
        if field not in fields and len(alike) != 1:
            raise _UnfitError("of a field that is not judged", f"Correct one of: {shorten(', '.join(fields), 200)}.")
        return fields.get(field) or alike[0]

    def _scale(self, measure: Measure) -> tuple[float, float]:
        """So that a 50 typed for a 5 cannot lift a mean."""
        numbers = np.concatenate([run.scores[measure].numbers for run in self._runs.values()])
        # Where the judge's own scores belie the heading, agreeing with them must still be possible.
        scale = scale_of(measure.heading, self._runs["base"].scores[measure].known).holding(numbers)
        return float(scale.bottom), float(scale.top)


def _is_trial(written: str, wanted: str) -> bool:
    numbers = cells.floats(pa.chunked_array([[written, wanted]]))
    return written == wanted or bool(numbers[0] == numbers[1])


def _judged(run: Run, measure: Measure, row: int) -> float:
    if measure.table:
        return float(run.scores[measure].numbers[row])
    flags = run.ok if measure == OK else run.leak
    return float(flags[row]) if flags is not None and flags[row] >= 0 else np.nan
