"""One measure in both runs, question by question."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gate.base.decimals import Decimals, quick_places
from gate.base.measures import Measure, Values
from gate.base.scales import SHARES, Scale, scale_of
from gate.runs.cells import Codes, Mask

# Far above the rounding of a float sum, and far below any difference that a file means.
_CLOSE = 1e-9


@dataclass(frozen=True, eq=False)
class OneRun:
    written: Values
    question: Codes
    trials: NDArray[np.int64]

    @cached_property
    def values(self) -> Values:
        """In the measure's own unit."""
        return self.written.in_unit("ms")

    @property
    def with_withheld_values(self) -> "OneRun":
        return replace(self, written=self.written.withheld) if self.written.withheld else self

    @property
    def is_yes_no(self) -> bool:
        """With no gap. Such values are simply counted."""
        return bool(self.written.numbers.dtype == bool)

    @cached_property
    def totals(self) -> NDArray[Any]:
        """Over each question's trials; NaN where any has no value."""
        if not self.is_yes_no:
            return np.bincount(self.question, self.values.numbers, len(self.trials))
        # The smallest type, since a label makes up to twelve of these.
        counts = np.bincount(self.question[self.values.numbers], minlength=len(self.trials))
        return counts.astype(np.min_scalar_type(-counts.max(initial=0) - 1))

    @cached_property
    def means(self) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):
            return np.asarray(self.totals / self.trials)


@dataclass(frozen=True, eq=False)
class MeasurePair:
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
            # Three digits short of a float's, so that what a sum has rounded is no change.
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
        counts = (np.bincount(own.question[own.values.missing], minlength=len(own.trials)) for own in self.runs)
        return np.asarray(np.add(*counts) > 0)

    def sums(self, chosen: Mask, codes: Codes, count: int) -> Iterator[Decimals]:
        """In the baseline and then the candidate: each code's total over the trials of its chosen questions."""
        for run in self.runs:
            if run.is_yes_no:
                # Whole numbers this small add exactly in a float.
                yield Decimals([np.bincount(codes[chosen], run.totals[chosen], count).astype(np.int64)], 0)
                continue
            decimals = run.values.decimals(every_digit=self.measure.table is not None)
            trials = slice(None) if chosen.all() else np.flatnonzero(chosen[run.question])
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
        found = np.zeros(len(self.base.trials), bool)
        if self.measure.tolerance:
            changed, differences = self.moves
            found[changed[self.measure.worsening(differences) > 0]] = True
        return found & ~self.worse

    def _beyond(self, sign: int) -> Mask:
        tolerance, trials = self.measure.tolerance or Fraction(0), self.base.trials
        excess = sign * self.change - float(tolerance)
        beyond = excess > 0
        # Single floats order as their decimals do. Sums and differences are settled exactly where they come close.
        if not tolerance and (trials.max() == 1 or self.base.is_yes_no):
            return beyond
        size = np.fmax.reduce(
            np.abs(np.concatenate([self.base.values.numbers, self.candidate.values.numbers])), initial=0
        )
        close = np.abs(excess) <= _CLOSE * size
        if close.any():
            base, candidate = self.sums(close, np.cumsum(close, dtype=np.int32) - 1, int(close.sum()))
            places = max(base.places, candidate.places, 0)
            before, after = (own.whole_numbers() * 10 ** (places - own.places) for own in (base, candidate))
            allowed = trials[close].astype(object) * (tolerance.numerator * 10**places)
            beyond[close] = sign * (after - before) * tolerance.denominator > allowed
        return beyond
