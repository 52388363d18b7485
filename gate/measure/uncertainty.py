"""How far a result would carry to similar questions. Methods and sources are in docs/statistics.md."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gate.measure.means import Slice
from gate.measure.p_values import binomial_cdf, holm, sign_flip
from gate.pairing.table import Paired
from gate.runs.cells import Codes

Z = 1.959964
ALPHA = 0.05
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


def estimate(paired: Paired, groups: Sequence[Slice], shares: Sequence[Fraction]) -> Uncertainty:
    (overall,) = changes(paired, np.zeros(len(paired), np.int8), 1)
    by_group = changes(paired, paired.group, len(groups))
    weights, differences = np.array(shares, float), np.array([group.change for group in groups], float)
    lows, highs = np.array([(change.low, change.high) for change in by_group]).T
    macro = float(weights @ differences)
    low = macro - math.hypot(*(weights * (differences - lows)))
    high = macro + math.hypot(*(weights * (highs - differences)))
    changed = np.flatnonzero(paired.gain)
    squares = float(np.square(paired.gain[changed] / paired.trials[changed]).sum())
    return Uncertainty(
        overall,
        (max(low, -1.0), min(high, 1.0)),
        dict(zip(paired.group_names, by_group, strict=True)),
        (squares + 2) / (len(paired) + 2),
    )


def changes(paired: Paired, codes: Codes | NDArray[np.int8], count: int) -> list[Change]:
    """Bonett and Price (2012) for each slice. With trials, the question stays the unit."""
    changed = np.flatnonzero(paired.gain)
    gains, trials, owners = paired.gain[changed], paired.trials[changed], codes[changed].astype(np.int64)
    differences = gains / trials
    padded = np.bincount(codes, minlength=count) + 2
    middle = np.bincount(owners, differences, count) / padded
    spread = Z * np.sqrt(((np.bincount(owners, differences**2, count) + 2) / padded - middle**2) / padded)
    p = sign_flip(gains, trials, owners, count)
    columns = np.maximum(middle - spread, -1), np.minimum(middle + spread, 1), p, holm(p)
    return [Change(*row) for row in np.column_stack(columns).tolist()]


def wilson(passed: float, questions: int) -> tuple[float, float]:
    """Wilson (1927)."""
    middle = (passed + Z**2 / 2) / (questions + Z**2)
    spread = Z * math.sqrt(passed * (questions - passed) / questions + Z**2 / 4) / (questions + Z**2)
    return max(middle - spread, 0.0), min(middle + spread, 1.0)


def percentile_ranks(count: int, share: float) -> tuple[int | None, int | None]:
    """The ranks that bound a percentile with 95% confidence; None where the sample is too small to have one."""
    reach = 10 + 10 * math.sqrt(count * share * (1 - share))
    ranks = np.arange(max(1, int(count * share - reach)), min(count, int(count * share + reach)) + 1)
    # The chance that fewer than `rank` values lie below the true percentile.
    above = binomial_cdf(ranks - 1, count, share)
    lows, highs = ranks[above <= ALPHA / 2], ranks[above >= 1 - ALPHA / 2]
    return int(lows[-1]) if len(lows) else None, int(highs[0]) if len(highs) else None


def count_for_upper_bound(share: float) -> int | None:
    """The smallest sample whose maximum bounds this percentile from above."""
    return math.ceil(math.log(ALPHA / 2) / math.log(share)) if 0 < share < 1 else None
