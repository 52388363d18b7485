"""The paired table: every question once, with both runs' trials of it.

`Paired` has an entry for each question, and each `Side` an entry for each trial. `Paired.measures` adds the trials
up, and gives a `MeasurePair` for each measure: its values in both runs, question by question.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.display import name_ids
from gate.base.measures import LATENCY, OK, SHARES, Measure, Scale, Values, scale_of
from gate.base.numbers import ExactNumbers, quick_places
from gate.base.problems import Problem
from gate.base.worked_out import EVERY_TRIAL
from gate.pairing.identity import first_sorted
from gate.pairing.leaving_out import Uncompared
from gate.readers.table import Table
from gate.runs.cells import Codes, Mask
from gate.runs.flags import YES, Flags
from gate.runs.run import Run
from gate.runs.withholding import Withholding

Counts = NDArray[np.int64]

# Far above the rounding of a float sum, and far below any difference that a file means.
_CLOSE = 1e-9


@dataclass(frozen=True, eq=False)
class OneRun:
    """One measure in one run."""

    written: Values
    question: Codes
    """For each trial."""
    trials: Counts
    """For each question."""

    @cached_property
    def values(self) -> Values:
        """In the measure's own unit."""
        return self.written.in_unit("ms")

    @property
    def with_withheld_values(self) -> "OneRun":
        return replace(self, written=self.written.withheld) if self.written.withheld else self

    @property
    def is_yes_no(self) -> bool:
        """Yes or no, with no gap. Such values are counted, and need no exact decimals."""
        return bool(self.written.numbers.dtype == bool)

    @cached_property
    def totals(self) -> NDArray[Any]:
        """Over each question's trials; NaN where any has no value."""
        if not self.is_yes_no:
            return np.bincount(self.question, self.values.numbers, len(self.trials))
        # A label makes up to twelve such measures. Counted in the smallest signed type, two labels take about a quarter
        # less memory to check.
        counts = np.bincount(self.question[self.values.numbers], minlength=len(self.trials))
        return counts.astype(np.min_scalar_type(-counts.max(initial=0) - 1))

    @cached_property
    def means(self) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):
            return np.asarray(self.totals / self.trials)


@dataclass(frozen=True, eq=False)
class MeasurePair:
    """One measure in both runs, question by question."""

    measure: Measure
    base: OneRun
    candidate: OneRun

    @property
    def runs(self) -> tuple[OneRun, OneRun]:
        return self.base, self.candidate

    @cached_property
    def change(self) -> NDArray[np.float64]:
        return self.candidate.means - self.base.means

    @cached_property
    def moves(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The questions that changed, each with its difference of means."""
        gains = self.candidate.totals - self.base.totals
        if gains.dtype.kind == "f":
            # Without the last three digits that a float holds, so that the rounding of a sum is not taken for a change.
            places = min(quick_places(run.values.filled(0)) for run in self.runs) - 3
            gains = np.round(np.where(self.in_both, gains, 0), places)
        changed = np.flatnonzero(gains)
        return changed, gains[changed] / self.base.trials[changed]

    @cached_property
    def scale(self) -> Scale:
        return SHARES if self.measure.unit == "rate" else scale_of(self.measure.heading, self.base.values.known)

    @property
    def missing(self) -> Mask:
        """The questions that lack a value which they should have."""
        counts = (np.bincount(run.question[run.values.missing], minlength=len(run.trials)) for run in self.runs)
        return np.asarray(np.add(*counts) > 0)

    def sums(self, chosen: Mask, codes: Codes, count: int) -> Iterator[ExactNumbers]:
        """For the baseline and then the candidate, the exact total of the chosen questions that have each code."""
        for run in self.runs:
            if run.is_yes_no:
                # Whole numbers this small add exactly in a float.
                yield ExactNumbers([np.bincount(codes[chosen], run.totals[chosen], count).astype(np.int64)])
                continue
            decimals = run.values.decimals(every_digit=self.measure.table is not None)
            trials = np.flatnonzero(chosen[run.question])
            yield decimals.take(trials).summed(codes[run.question[trials]], count)

    @cached_property
    def in_both(self) -> Mask:
        return np.asarray(~np.isnan(self.candidate.totals - self.base.totals))

    @cached_property
    def worse(self) -> Mask:
        """By more than the measure's tolerance, exactly."""
        return self._beyond(self.measure.worsening(1))

    @cached_property
    def better(self) -> Mask:
        return self._beyond(-self.measure.worsening(1))

    @cached_property
    def slipped(self) -> Mask:
        """Worse, but within the measure's tolerance."""
        fell = np.zeros(len(self.base.trials), bool)
        if self.measure.tolerance:
            changed, differences = self.moves
            fell[changed[self.measure.worsening(differences) > 0]] = True
        return fell & ~self.worse

    def _beyond(self, sign: int) -> Mask:
        """The questions that rose (1) or fell (-1) by more than the tolerance."""
        tolerance, trials = self.measure.tolerance or Fraction(0), self.base.trials
        excess = sign * self.change - float(tolerance)
        beyond = excess > 0
        # Two floats order as their decimals do, and counts are exact.
        if not tolerance and (trials.max() == 1 or self.base.is_yes_no):
            return beyond
        # A sum or a difference of floats is rounded, so those that come close to the tolerance are worked out exactly.
        size = np.fmax.reduce(
            np.abs(np.concatenate([self.base.values.numbers, self.candidate.values.numbers])), initial=0
        )
        close = np.abs(excess) <= _CLOSE * size
        if close.any():
            base, candidate = self.sums(close, np.cumsum(close, dtype=np.int32) - 1, int(close.sum()))
            parts = math.lcm(base.unit.denominator, candidate.unit.denominator, tolerance.denominator)
            before, after = (sums.whole_numbers() * int(sums.unit * parts) for sums in (base, candidate))
            beyond[close] = sign * (after - before) > trials[close].astype(object) * int(tolerance * parts)
        return beyond


@dataclass(frozen=True, eq=False, kw_only=True)
class Side:
    """One run, with one entry per trial in each array."""

    role: Literal["base", "candidate"]
    question: Codes
    values: Mapping[Measure, Values]
    leak: Flags | None = None
    run: Run | None = None
    rows: Counts | None = None
    """Each trial's row in `run`, where they are not simply all its rows."""

    def __len__(self) -> int:
        return len(self.question)

    @cached_property
    def ok(self) -> Mask:
        """Gaps count against the candidate. Where there are no pass rates, no answer fails."""
        return self.against_the_candidate(OK) if OK in self.values else np.ones(len(self), bool)

    def against_the_candidate(self, measure: Measure) -> NDArray[Any]:
        """The numbers, with each gap filled in the baseline's favour."""
        return self.values[measure].filled(measure.best if self.role == "base" else measure.worst)

    @property
    def latency_unit(self) -> str:
        """The unit of its latency figures: "ms", or "" where the runs' column gives none."""
        return "" if LATENCY in self.values and not self.values[LATENCY].unit else "ms"

    def rows_of(self, trials: Counts) -> Counts:
        return trials if self.rows is None else self.rows[trials]

    def of_trials(self, of_all_rows: Values) -> Values:
        return of_all_rows if self.rows is None else of_all_rows.take(self.rows)

    def every_trial(self) -> Values:
        """For each trial, whether its question passed them all."""
        failures = np.bincount(self.question, ~self.ok)
        return replace(Values.of((failures == 0).astype(float)[self.question]), is_worked_out=True)

    def edited(self, measure: Measure, trials: NDArray[Any], number: object) -> "Side":
        side = replace(self, values={**self.values, measure: self.values[measure].edited(trials, number)})
        following = (
            other for other, values in self.values.items() if values.is_worked_out and other.name == EVERY_TRIAL
        )
        return replace(side, values={**side.values, **{other: side.every_trial() for other in following}})

    def keep(self, trials: Mask, renumbered: Codes) -> "Side":
        return replace(
            self,
            question=renumbered[self.question[trials]],
            values={measure: values.take(trials) for measure, values in self.values.items()},
            leak=None if self.leak is None else self.leak[trials],
            rows=self.rows_of(np.flatnonzero(trials)),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Paired:
    """One entry per question in each array."""

    ids: pa.Array
    group: Codes
    group_names: list[str]
    has_groups: bool
    critical: Mask | None
    base: Side
    candidate: Side
    unaccounted: tuple[Problem, ...] = ()
    """What the files hold that no pass may rest on, under any limits."""
    withholding: Withholding | None = None
    """None where no file stands behind the table."""
    uncompared: Uncompared = field(default_factory=Uncompared)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.base, self.candidate

    def with_side(self, side: Side) -> "Paired":
        return replace(self, base=side) if side.role == "base" else replace(self, candidate=side)

    def with_values(self, change: Callable[[Measure, Values], Values | None]) -> "Paired":
        """Both runs' values changed alike; a measure for which `change` gives None is dropped."""
        base, candidate = (
            replace(side, values={key: new for key, old in side.values.items() if (new := change(key, old))})
            for side in self.sides
        )
        return replace(self, base=base, candidate=candidate)

    def for_estimates(self) -> "Paired":
        """Only what the rules judge, with scores rounded to add up quickly. No verdict is ever taken from this."""

        def estimated(measure: Measure, values: Values) -> Values | None:
            if measure.table:
                return values.rounded(side.values[measure] for side in self.sides)
            return values if measure.is_judged else None

        return self.with_values(estimated)

    def count(self, side: Side, trials: Mask) -> Counts:
        """For each question, how many of these trials it has."""
        return np.bincount(side.question[trials], minlength=len(self))

    def having(self, side: Side, trials: Mask) -> Mask:
        """The questions with any of these trials."""
        return self.count(side, trials) > 0

    @cached_property
    def trials(self) -> Counts:
        return np.bincount(self.base.question, minlength=len(self))

    @property
    def has_pass_rates(self) -> bool:
        return OK in self.base.values

    @property
    def names_winners(self) -> bool:
        """Whether a result is a win against the other run, and not a pass."""
        return self.candidate.run is not None and self.candidate.run.names_winners

    @cached_property
    def base_passes(self) -> Counts:
        return self.results.base.totals.astype(np.int64)

    @cached_property
    def candidate_passes(self) -> Counts:
        return self.results.candidate.totals.astype(np.int64)

    @cached_property
    def gain(self) -> Counts:
        """Passes won or lost, out of `trials`."""
        return self.candidate_passes - self.base_passes

    @cached_property
    def results(self) -> MeasurePair:
        """Pass or fail, as `Side.ok` has it. It exists even where the runs have no pass rates."""
        base, candidate = (OneRun(Values.of(side.ok), side.question, self.trials) for side in self.sides)
        return MeasurePair(OK, base, candidate)

    @cached_property
    def measures(self) -> dict[Measure, MeasurePair]:
        """All that both runs have: the pass rate and latency, then those that the policy names, and then the rest."""

        def pair(measure: Measure) -> MeasurePair:
            return MeasurePair(
                measure, *(OneRun(side.values[measure], side.question, self.trials) for side in self.sides)
            )

        shared = (measure for measure in self.base.values if measure in self.candidate.values)
        return {measure: self.results if measure.counts_passes else pair(measure) for measure in shared}

    @property
    def judges_questions(self) -> bool:
        """Whether anything says that a question regressed."""
        return self.has_pass_rates or bool(self._deciding)

    @cached_property
    def regressed(self) -> Mask:
        return reduce(np.logical_or, (pair.worse for pair in self._deciding), self.gain < 0)

    @cached_property
    def fixed(self) -> Mask:
        return reduce(np.logical_or, (pair.better for pair in self._deciding), self.gain > 0) & ~self.regressed

    @property
    def _deciding(self) -> list[MeasurePair]:
        """The scores by which a single question can regress."""
        return [pair for measure, pair in self.measures.items() if measure.tolerance is not None]

    @cached_property
    def secret(self) -> Mask:
        """The questions that leaked in either run, or may have."""
        return self.leaked(self.base) | self.leaked(self.candidate) | self._with_any(Withholding.rows)

    @cached_property
    def unquoted(self) -> Mask:
        """The questions of which no text is shown. Those that are not `secret` keep their numbers and labels."""
        return self.secret | self._with_any(Withholding.unquoted)

    def _with_any(self, rows_in: Callable[[Withholding, Table], Mask]) -> Mask:
        questions = np.zeros(len(self), bool)
        for side in self.sides:
            if side.run and self.withholding and (rows := rows_in(self.withholding, side.run.table)).any():
                questions |= self.having(side, rows[side.rows_of(np.arange(len(side)))])
        return questions

    @cached_property
    def slipped(self) -> Mask:
        """Worse in a judged score, but within its tolerance or on the same side of its pass mark."""
        scores = (pair for measure, pair in self.measures.items() if measure.table == "scores")
        worse = reduce(np.logical_or, (pair.worse | pair.slipped for pair in scores), np.zeros(len(self), bool))
        return worse & ~self.regressed

    def leaked(self, side: Side) -> Mask:
        return np.zeros(len(self), bool) if side.leak is None else self.having(side, side.leak == YES)

    def sorted_ids(self, questions: Mask) -> list[str]:
        return list(self.ids.filter(questions).sort().to_pylist())

    def name(self, questions: Mask, most: int = 3) -> str:
        """The first few ids, for a sentence."""
        ids = self.ids.filter(questions)
        return name_ids(first_sorted(ids, most), len(ids), most)

    def id_order(self, questions: Counts) -> Counts:
        """The order that sorts these questions by id."""
        return np.asarray(pc.sort_indices(self.ids.take(questions)), np.int64)

    def keep(self, questions: Mask) -> "Paired":
        renumbered = (np.cumsum(questions) - 1).astype(np.int32)
        used, group = np.unique(self.group[questions], return_inverse=True)
        base, candidate = (side.keep(questions[side.question], renumbered) for side in self.sides)
        return replace(
            self,
            ids=self.ids.filter(questions),
            group=group.astype(np.int32),
            group_names=[self.group_names[code] for code in used],
            critical=None if self.critical is None else self.critical[questions],
            base=base,
            candidate=candidate,
        )
