"""One score or cost in both runs, question by question."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gate.base.decimals import Decimals
from gate.base.measures import Measure, Values
from gate.runs.cells import Codes, Mask

# Far above the rounding of a float sum, and far below any difference that a file means.
_CLOSE = 1e-9


@dataclass(frozen=True, eq=False)
class OneRun:
    values: Values
    question: Codes
    trials: NDArray[np.int64]

    @cached_property
    def means(self) -> NDArray[np.float64]:
        """NaN where any of a question's trials has no value."""
        with np.errstate(invalid="ignore"):
            return np.bincount(self.question, self.values.numbers, len(self.trials)) / self.trials


@dataclass(frozen=True, eq=False)
class ScorePair:
    measure: Measure
    base: OneRun
    candidate: OneRun

    @cached_property
    def change(self) -> NDArray[np.float64]:
        return self.candidate.means - self.base.means

    def sums(self, chosen: Mask, codes: Codes, count: int) -> Iterator[Decimals]:
        """In the baseline and then the candidate: each code's total over the trials of its chosen questions."""
        for run in (self.base, self.candidate):
            decimals = run.values.decimals(every_digit=self.measure.table is not None)
            trials = slice(None) if chosen.all() else np.flatnonzero(chosen[run.question])
            yield decimals.take(trials).summed(codes[run.question[trials]], count)

    @cached_property
    def in_both(self) -> Mask:
        return ~np.isnan(self.change)

    @cached_property
    def worse(self) -> Mask:
        """By more than the measure's tolerance, exactly."""
        return self._beyond(self.measure.worsening(1))

    @cached_property
    def better(self) -> Mask:
        return self._beyond(-self.measure.worsening(1))

    def _beyond(self, sign: int) -> Mask:
        tolerance, trials = self.measure.tolerance or Fraction(0), self.base.trials
        excess = sign * self.change - float(tolerance)
        beyond = excess > 0
        # Single floats order as their decimals do. Sums and differences are settled exactly where they come close.
        if not tolerance and trials.max() == 1:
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
