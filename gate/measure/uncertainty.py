"""How far a result would carry to similar questions. Methods and sources are in docs/statistics.md."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from gate.measure.means import Means
from gate.measure.p_values import binomial_cdf, holm, sign_flip
from gate.pairing.table import MeasurePair, Paired
from gate.runs.cells import Codes

Z = 1.959964
ALPHA = 0.05
_MOST_GRADES = 11
_Z_POWER = 0.841621

Key = TypeVar("Key")
Standing = Literal["clear", "stands out", "chance"]
"""Beyond chance even allowing for the other tests made with it; beyond chance only if taken alone; or neither."""


@dataclass(frozen=True)
class Change:
    """A 95% interval for candidate minus baseline, its p-value, and that p-value corrected for the other tests."""

    low: float
    high: float
    p: float
    p_holm: float

    @property
    def standing(self) -> Standing:
        return "clear" if self.p_holm < ALPHA else "stands out" if self.p < ALPHA else "chance"


@dataclass(frozen=True)
class Uncertainty:
    """Of the change in the pass rate."""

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
    """The intervals and p-values of one measure's change.

    The interval is that of Bonett and Price (2012), which adds one rise and one fall to the observed changes.
    """

    paired: Paired
    pair: MeasurePair

    @cached_property
    def overall(self) -> Change:
        return self.by(np.zeros(len(self.paired), np.int8), ["overall"])["overall"]

    @cached_property
    def groups(self) -> dict[str, Change]:
        return self.by(self.paired.group, self.paired.group_names)

    def by(self, codes: Codes | NDArray[np.int8], names: Sequence[str]) -> dict[str, Change]:
        """For each slice that has a question with a value in both runs."""
        count, (changed, differences) = len(names), self.pair.moves
        sizes = np.bincount(codes[self.pair.in_both], minlength=count)
        owners, padded = codes[changed].astype(np.intp), sizes + 2
        middle = np.bincount(owners, differences, count) / padded
        squares = np.bincount(owners, differences**2, count) + 2 * self._padding**2
        spread = Z * np.sqrt((squares / padded - middle**2) / padded)
        p, kept = sign_flip(differences, owners, count), np.flatnonzero(sizes)
        columns = (
            np.maximum(middle - spread, -self._reach)[kept],
            np.minimum(middle + spread, self._reach)[kept],
            p[kept],
            holm(p[kept]),
        )
        return {
            names[code]: Change(*row)
            for code, row in zip(kept.tolist(), np.column_stack(columns).tolist(), strict=True)
        }

    def of_group_average(self, means: Means) -> tuple[float, float]:
        weights, changes = np.array(means.shares, float), np.array([group.change for group in means.groups], float)
        lows, highs = np.array([(change.low, change.high) for change in self.groups.values()]).T
        average = float(weights @ changes)
        low = average - math.hypot(*(weights * (changes - lows)))
        high = average + math.hypot(*(weights * (highs - changes)))
        return max(low, -self._reach), min(high, self._reach)

    @property
    def _reach(self) -> float:
        """The largest change that is possible."""
        return 1.0 if self.pair.measure.unit == "rate" else math.inf

    @cached_property
    def _padding(self) -> float:
        """The size of the two added changes, which keep the interval open where nearly all answers have one grade."""
        if self.pair.measure.unit == "rate":
            return 1.0
        grades = np.unique(np.concatenate([run.values.known for run in self.pair.runs]))
        return float(np.ptp(grades) if 0 < len(grades) <= _MOST_GRADES else np.abs(self.pair.moves[1]).max(initial=0))


def of_pass_rates(estimates: Estimates, means: Means) -> Uncertainty:
    discordance = (float(np.square(estimates.pair.moves[1]).sum()) + 2) / (len(estimates.paired) + 2)
    return Uncertainty(estimates.overall, estimates.of_group_average(means), estimates.groups, discordance)


def corrected_together(changes: Mapping[Key, Change]) -> dict[Key, Change]:
    corrected = holm(np.array([change.p for change in changes.values()])).tolist()
    return {key: replace(change, p_holm=p) for (key, change), p in zip(changes.items(), corrected, strict=True)}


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
