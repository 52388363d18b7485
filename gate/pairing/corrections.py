"""The values that reviews speak of, and the runs as they stand after them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from gate.base.display import count
from gate.base.measures import LEAK, OK, Measure
from gate.base.problems import Problem, unaccounted
from gate.base.scales import SHARES, Scale, scale_of
from gate.runs.cells import Mask
from gate.runs.flags import UNKNOWN
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run, results_of


@dataclass(frozen=True, eq=False)
class Cells:
    """One entry for each review and each trial that it applies to. Results are 1 and 0, and a gap is NaN."""

    measures: Sequence[Measure]
    review: NDArray[np.intp]
    is_candidate: Mask
    row: NDArray[np.intp]
    question: NDArray[np.int64]
    field: NDArray[np.int64]
    """A place in `measures`."""
    judged: NDArray[np.float64]
    value: NDArray[np.float64]

    @classmethod
    def together(cls, parts: Sequence["Cells"]) -> "Cells":
        arrays = {own.name: np.concatenate([getattr(part, own.name) for part in parts]) for own in fields(cls)[1:]}
        found = cls(parts[0].measures, **arrays)
        return found.where(np.argsort(found.review, kind="stable"))

    def __len__(self) -> int:
        return len(self.review)

    @property
    def is_corrected(self) -> Mask:
        return np.not_equal(self.judged, self.value)

    @property
    def answer(self) -> NDArray[np.intp]:
        """A number for each trial of each run."""
        return self.row * 2 + self.is_candidate

    def where(self, chosen: np.ndarray) -> "Cells":
        return replace(self, **{own.name: getattr(self, own.name)[chosen] for own in fields(self)[1:]})

    def is_of(self, *measures: Measure) -> Mask:
        return np.array([own in measures for own in self.measures], bool)[self.field]

    def of(self, *measures: Measure) -> "Cells":
        return self.where(self.is_of(*measures))

    def on(self, side: str) -> "Cells":
        return self.where(self.is_candidate == (side == "candidate"))

    def last_for_each(self) -> "Cells":
        """The last review of a value counts, except that a leak, once confirmed, stays."""
        cell, is_a_leak = self.answer * len(self.measures) + self.field, self.is_of(LEAK) & (self.value == 1)
        order = np.argsort(cell * 2 + is_a_leak, kind="stable")
        return self.where(order[np.diff(cell[order], append=-1) != 0])


def corrected(run: Run, found: Cells, plan: ReadingPlan) -> Run:
    run = _with_mentions_settled(run, found.of(LEAK).row)
    # Agreeing with a pass must not outlast a later correction of the score that it rested on.
    changed = found.where(found.is_corrected)
    edits = {measure: (own.row, own.value) for measure in found.measures if len(own := changed.of(measure))}
    if not edits:
        return run
    scores = {measure: own.edited(*edits[measure]) if measure in edits else own for measure, own in run.scores.items()}
    ok, leaks = results_of(run.table, run.columns, scores, plan), run.leaks
    if ok is not None and OK in edits:
        ok[edits[OK][0]] = edits[OK][1]
    if LEAK in edits and (leaks.flags is not None or edits[LEAK][1].any()):
        flags = np.full(len(run), UNKNOWN, np.int8) if leaks.flags is None else leaks.flags.copy()
        flags[edits[LEAK][0]] = edits[LEAK][1]
        leaks = replace(leaks, flags=flags)
    return replace(run, ok=ok, scores=scores, leaks=leaks)


def _with_mentions_settled(run: Run, rows: NDArray[np.intp]) -> Run:
    """A reviewer has read these answers, and said whether each leaked."""
    if not (len(rows) and run.leaks.mentioned):
        return run
    is_open = ~np.isin(np.arange(len(run)), rows)
    left = {name: own & is_open for name, own in run.leaks.mentioned.items() if (own & is_open).any()}
    return replace(run, leaks=replace(run.leaks, mentioned=left))


def unproven_leak(run: Run, rows: Mask) -> Problem:
    return replace(
        unaccounted(
            "unproven_leak",
            run.name,
            f"{count(int(rows.sum()), 'answer')} cannot be compared with one that a reviewer saw leak",
            "Record the answers in a column that the policy reads, or read these and review them with leak false.",
        ),
        count=int(rows.sum()),
        examples=tuple(run.name_rows(rows)),
    )


def correctable(run: Run) -> dict[str, Measure]:
    """By the name that a review gives it. A score that a test on `ok` reads is corrected there."""
    scores = {
        measure.name: measure
        for measure in run.scores
        if measure.table == "scores" and not set(run.columns.names_of(measure.key)) & set(run.columns.names_of("ok"))
    }
    shadowed = {own.key: own for name, own in scores.items() if name in ("ok", "leak")}
    return scores | shadowed | {"leak": LEAK} | ({} if run.ok is None else {"ok": OK})


def judged_values(run: Run, measure: Measure) -> NDArray[np.float64]:
    if measure.table:
        return run.scores[measure].numbers.astype(float)
    flags = run.ok if measure == OK else run.leak
    return np.full(len(run), np.nan) if flags is None else np.where(flags >= 0, flags, np.nan)


def scale_for(measure: Measure, runs: Mapping[str, Run]) -> Scale:
    if not measure.table:
        return SHARES
    numbers = np.concatenate([run.scores[measure].numbers for run in runs.values()])
    # Where the judge's own scores belie the heading, agreeing with them must still be possible.
    return scale_of(measure.heading, runs["base"].scores[measure].known).holding(numbers)


def has_a_pass_mark(run: Run, plan: ReadingPlan) -> bool:
    """Its results follow from numbers and a bound that the policy may move."""
    is_bounded = any(own.spec.test in ("at_least", "at_most") for own in run.columns.found.get("ok", ()))
    return is_bounded or any(mark is not None for mark in plan.scores.values())
