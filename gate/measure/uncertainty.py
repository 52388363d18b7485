"""How far a result would carry to similar questions. Methods and sources are in docs/statistics.md."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gate.base.decimals import quick_places
from gate.base.measures import OK, Measure
from gate.measure.means import Means
from gate.measure.p_values import Floats, binomial_cdf, holm
from gate.measure.sign_flip import sign_flip
from gate.pairing.score_pair import ScorePair
from gate.pairing.table import Counts, Paired
from gate.runs.cells import Codes

Z = 1.959964
ALPHA = 0.05
_MOST_GRADES = 11
_Z_POWER = 0.841621

Standing = Literal["clear", "stands out", "chance"]
"""Beyond chance even among its siblings; beyond chance only by itself; or neither."""


@dataclass(frozen=True)
class Change:
    """A 95% interval for candidate minus baseline, its p-value, and that p-value corrected for its siblings."""

    low: float
    high: float
    p: float
    p_holm: float

    @property
    def standing(self) -> Standing:
        return "clear" if self.p_holm < ALPHA else "stands out" if self.p < ALPHA else "chance"


@dataclass(frozen=True)
class Uncertainty:
    overall: Change
    macro: tuple[float, float]
    groups: Mapping[str, Change]
    discordance: float
    """Connor's psi: about the share of questions whose result changed."""

    def questions_to_detect(self, drop: float) -> int:
        """Connor (1987), for 80% power."""
        psi = max(drop, self.discordance)
        return math.ceil((Z * math.sqrt(psi) + _Z_POWER * math.sqrt(psi - drop**2)) ** 2 / drop**2)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Bonett and Price (2012), and for a score the same formula padded with two changes of its own size."""

    paired: Paired
    measure: Measure

    @cached_property
    def overall(self) -> Change:
        return self.by(np.zeros(len(self.paired), np.int8), ["overall"])["overall"]

    @cached_property
    def groups(self) -> dict[str, Change]:
        return self.by(self.paired.group, self.paired.group_names)

    def by(self, codes: Codes | NDArray[np.int8], names: Sequence[str]) -> dict[str, Change]:
        """For each slice that has a question with a value in both runs."""
        count, changed, padding = len(names), self._changed, self._padding
        sizes = np.bincount(codes if self.measure == OK else codes[self._pair.in_both], minlength=count)
        differences = self.differences[changed]
        owners, padded = codes[changed].astype(np.int64), sizes + 2
        middle = np.bincount(owners, differences, count) / padded
        squares = np.bincount(owners, differences**2, count) + 2 * padding**2
        spread = Z * np.sqrt((squares / padded - middle**2) / padded)
        reach = 1 if self.measure.unit == "rate" else np.inf
        p, kept = sign_flip(differences, owners, count), np.flatnonzero(sizes)
        columns = (
            np.maximum(middle - spread, -reach)[kept],
            np.minimum(middle + spread, reach)[kept],
            p[kept],
            holm(p[kept]),
        )
        return {
            names[code]: Change(*row)
            for code, row in zip(kept.tolist(), np.column_stack(columns).tolist(), strict=True)
        }

    @cached_property
    def differences(self) -> Floats:
        """Each question's difference of means; 0 where a run lacks its value."""
        return self.paired.gain / self.paired.trials if self.measure == OK else np.nan_to_num(self._pair.change)

    @property
    def _pair(self) -> ScorePair:
        return self.paired.scores[self.measure]

    @cached_property
    def _changed(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._steps)

    @cached_property
    def _steps(self) -> Counts:
        """The differences of sums, as the smallest whole numbers that keep their proportions."""
        if self.measure == OK:
            return self.paired.gain
        # Three digits short of a float's, so that what a sum has rounded is no change.
        places = quick_places(self._pair.base.values.filled(0)) - 3
        places = min(places, quick_places(self._pair.candidate.values.filled(0)) - 3)
        steps = np.rint(self.differences * self.paired.trials * 10.0**places).astype(np.int64)
        return steps // max(int(np.gcd.reduce(steps)), 1)

    @cached_property
    def _padding(self) -> float:
        if self.measure.unit == "rate":
            return 1.0
        # The first rows show most continuous scores to be such.
        is_graded = len(self._written(slice(1000))) <= _MOST_GRADES
        grades = self._written(slice(None)) if is_graded else ()
        return float(np.ptp(grades) if 0 < len(grades) <= _MOST_GRADES else np.abs(self.differences).max())

    def _written(self, rows: slice) -> Floats:
        """The distinct values in these rows of both runs."""
        runs = self._pair.base.values, self._pair.candidate.values
        return np.unique(np.concatenate([own.numbers[rows][~own.gaps[rows]] for own in runs]))


def of_pass_rates(estimates: Estimates, means: Means) -> Uncertainty:
    weights, differences = np.array(means.shares, float), np.array([group.change for group in means.groups], float)
    lows, highs = np.array([(change.low, change.high) for change in estimates.groups.values()]).T
    macro = float(weights @ differences)
    low = macro - math.hypot(*(weights * (differences - lows)))
    high = macro + math.hypot(*(weights * (highs - differences)))
    squares = float(np.square(estimates.differences[estimates.differences != 0]).sum())
    discordance = (squares + 2) / (len(estimates.paired) + 2)
    return Uncertainty(estimates.overall, (max(low, -1.0), min(high, 1.0)), estimates.groups, discordance)


def wilson(passed: float, questions: int) -> tuple[float, float]:
    """Wilson (1927)."""
    middle = (passed + Z**2 / 2) / (questions + Z**2)
    spread = Z * math.sqrt(passed * (questions - passed) / questions + Z**2 / 4) / (questions + Z**2)
    return max(middle - spread, 0.0), min(middle + spread, 1.0)


def percentile_ranks(count: int, share: float) -> tuple[int | None, int | None]:
    """The ranks that bound a percentile with 95% confidence; None where the sample is too small to have one."""
    # For each rank, the chance that fewer values than that lie below the true percentile.
    ranks, above = np.arange(1, count + 1), binomial_cdf(count, share)[:-1] if share < 1 else np.zeros(count)
    lows, highs = ranks[above <= ALPHA / 2], ranks[above >= 1 - ALPHA / 2]
    return int(lows[-1]) if len(lows) else None, int(highs[0]) if len(highs) else None


def count_for_upper_bound(share: float) -> int | None:
    """The smallest sample whose maximum bounds this percentile from above."""
    return math.ceil(math.log(ALPHA / 2) / math.log(share)) if 0 < share < 1 else None
