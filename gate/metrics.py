"""Exact rates and percentiles of a paired table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gate import uncertainty
from gate.cells import Codes
from gate.exact import MS_PER_UNIT, Reading, nearest_rank, read_float
from gate.paired import Paired, Side

if TYPE_CHECKING:
    from gate.policy import Policy

P95 = Fraction(95)


@dataclass(frozen=True)
class Slice:
    """A set of questions, such as a group. With trials, a question passes by the share of them that did."""

    name: str
    questions: int
    base_passed: Fraction
    candidate_passed: Fraction
    fixes: int
    regressions: int

    @cached_property
    def base(self) -> Fraction:
        return self.base_passed / self.questions

    @cached_property
    def candidate(self) -> Fraction:
        return self.candidate_passed / self.questions

    @cached_property
    def change(self) -> Fraction:
        return self.candidate - self.base


@dataclass(frozen=True)
class Rates:
    micro: Fraction
    macro: Fraction
    groups: Mapping[str, Fraction]
    p95_ms: Fraction | None


@dataclass(frozen=True)
class Percentile:
    written: float
    unit: str
    rank: int
    count: int

    def ms(self, reading: Reading = "decimal") -> Fraction:
        return read_float(self.written, reading) * MS_PER_UNIT[self.unit]

    @property
    def float_ms(self) -> float:
        return float(self.written) * float(MS_PER_UNIT[self.unit])


def slices(paired: Paired, codes: Codes, names: Sequence[str]) -> list[Slice]:
    """One for each name; each must have a question."""
    sizes = np.bincount(codes, minlength=len(names)).tolist()
    passed = [[Fraction(0)] * len(names), [Fraction(0)] * len(names)]
    trial_counts = np.flatnonzero(np.bincount(paired.trials)).tolist()
    for trials in trial_counts:
        chosen = slice(None) if len(trial_counts) == 1 else paired.trials == trials
        for totals, passes in zip(passed, (paired.base_passes, paired.candidate_passes), strict=True):
            # Whole numbers this small add exactly in a float.
            sums = np.bincount(codes[chosen], passes[chosen])
            for code in np.flatnonzero(sums).tolist():
                totals[code] += Fraction(int(sums[code]), trials)
    fixes, regressions = (
        np.bincount(codes[changed], minlength=len(names)).tolist() for changed in (paired.fixed, paired.regressed)
    )
    return [Slice(*row) for row in zip(names, sizes, *passed, fixes, regressions, strict=True)]


def percentile_of(values: NDArray[np.float64], unit: str, percentile: Fraction) -> Percentile | None:
    """None where the rank lands on a gap."""
    rank = nearest_rank(percentile, len(values))
    chosen = np.partition(values, rank - 1).item(rank - 1)
    return Percentile(chosen, unit, rank, len(values)) if 0 < chosen < np.inf else None


@dataclass(frozen=True, eq=False)
class Figures:
    """Everything that the rules and pages measure, each computed once and only if asked for."""

    paired: Paired
    policy: "Policy"

    @cached_property
    def groups(self) -> list[Slice]:
        return slices(self.paired, self.paired.group, self.paired.group_names)

    @cached_property
    def overall(self) -> Slice:
        return Slice(
            "overall",
            len(self.paired),
            sum((group.base_passed for group in self.groups), Fraction(0)),
            sum((group.candidate_passed for group in self.groups), Fraction(0)),
            sum(group.fixes for group in self.groups),
            sum(group.regressions for group in self.groups),
        )

    @cached_property
    def shares(self) -> list[Fraction]:
        """Each group's share of the group average."""
        weights = [self.policy.weight(group.name) for group in self.groups]
        total = sum(weights)
        return [weight / total for weight in weights]

    @cached_property
    def base(self) -> Rates:
        return self._rates(self.paired.base, self.overall.base, [group.base for group in self.groups])

    @cached_property
    def candidate(self) -> Rates:
        return self._rates(self.paired.candidate, self.overall.candidate, [group.candidate for group in self.groups])

    @cached_property
    def uncertainty(self) -> uncertainty.Uncertainty:
        return uncertainty.estimate(self.paired, self.groups, self.shares)

    @property
    def gated_percentile(self) -> Fraction:
        on = [
            self.policy.rules[name] for name in ("latency_regression", "latency_ceiling") if name in self.policy.rules
        ]
        return Fraction(on[0]["percentile"]) if on else P95

    @property
    def measures_groups(self) -> bool:
        return self.paired.has_groups or self.policy.groups is not None

    def latencies(self, side: Side) -> NDArray[np.float64] | None:
        """As the rules see them: None if there are gaps, unless the policy fills those against the candidate."""
        if side.latency is None:
            return None
        gaps = side.latency != side.latency
        if not gaps.any():
            return side.latency
        fill = 0.0 if side is self.paired.base else np.inf
        return np.where(gaps, fill, side.latency) if self.policy.unscored == "worst-case" else None

    def percentile(self, side: Side, percentile: Fraction) -> Percentile | None:
        if (side, percentile) not in self._percentiles:
            values = self.latencies(side)
            found = None if values is None else percentile_of(values, side.unit, percentile)
            self._percentiles[side, percentile] = found
        return self._percentiles[side, percentile]

    @cached_property
    def group_p95(self) -> list[tuple[Percentile | None, Percentile | None]]:
        base, candidate = map(self._group_p95, self.paired.sides)
        return list(zip(base, candidate, strict=True))

    def _group_p95(self, side: Side) -> list[Percentile | None]:
        values = self.latencies(side)
        if values is None:
            return [None] * len(self.groups)
        # NumPy sorts 16-bit keys by radix, in linear time.
        groups = self.paired.group.astype(np.min_scalar_type(len(self.groups)))[side.question]
        parts = np.split(values[np.argsort(groups, kind="stable")], np.cumsum(np.bincount(groups))[:-1])
        return [percentile_of(part, side.unit, P95) for part in parts]

    @cached_property
    def _percentiles(self) -> dict[tuple[Side, Fraction], Percentile | None]:
        return {}

    def _rates(self, side: Side, micro: Fraction, rates: list[Fraction]) -> Rates:
        p95 = self.percentile(side, P95)
        return Rates(
            micro,
            sum((share * rate for share, rate in zip(self.shares, rates, strict=True)), Fraction(0)),
            dict(zip(self.paired.group_names, rates, strict=True)),
            None if p95 is None else p95.ms(self.policy.read_as),
        )
