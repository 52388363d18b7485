"""Everything that the rules and pages measure of a paired table, each computed once and only if asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gate.base.measures import LATENCY, Values
from gate.base.names import fold
from gate.base.numbers import Reading, nearest_rank
from gate.measure import uncertainty
from gate.measure.means import Slice, slices, together
from gate.pairing.table import Paired, Side

P95 = Fraction(95)


@dataclass(frozen=True, kw_only=True)
class Counting:
    """The part of a policy that says how results are counted."""

    weights: Mapping[str, Fraction] = field(default_factory=dict)
    """By the folded name of the group."""
    fill_gaps: bool = False
    read_as: Reading = "decimal"
    gated_percentile: Fraction = P95
    declares_groups: bool = False

    def weight(self, group: str) -> Fraction:
        return self.weights.get(fold(group), Fraction(1)) if self.weights else Fraction(1)


@dataclass(frozen=True)
class Rates:
    micro: Fraction
    macro: Fraction
    groups: Mapping[str, Fraction]
    p95_ms: Fraction | None

    def to_document(self, write: Callable[[Fraction], object]) -> dict[str, Any]:
        return {
            "micro": write(self.micro),
            "macro": write(self.macro),
            "p95_ms": None if self.p95_ms is None else write(self.p95_ms),
            "groups": {name: write(rate) for name, rate in self.groups.items()},
        }


@dataclass(frozen=True)
class Percentile:
    written: float
    values: Values
    rank: int
    count: int

    def ms(self, reading: Reading = "decimal") -> Fraction:
        return self.values.exact(self.written, reading)

    @property
    def float_ms(self) -> float:
        return float(self.values.approximate(float(self.written)))


def percentile_of(numbers: NDArray[np.float64], values: Values, percentile: Fraction) -> Percentile | None:
    """Among some of these values. None where the rank lands on a gap."""
    rank = nearest_rank(percentile, len(numbers))
    chosen = np.partition(numbers, rank - 1).item(rank - 1)
    return Percentile(chosen, values, rank, len(numbers)) if 0 < chosen < np.inf else None


@dataclass(frozen=True, eq=False)
class Figures:
    paired: Paired
    counting: Counting

    @cached_property
    def groups(self) -> list[Slice]:
        return slices(self.paired, self.paired.group, self.paired.group_names)

    @cached_property
    def overall(self) -> Slice:
        return together("overall", self.groups)

    @cached_property
    def shares(self) -> list[Fraction]:
        """Each group's share of the group average."""
        weights = [self.counting.weight(group.name) for group in self.groups]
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
        return self.counting.gated_percentile

    @property
    def measures_groups(self) -> bool:
        return self.paired.has_groups or self.counting.declares_groups

    def latencies(self, side: Side) -> NDArray[np.float64] | None:
        """As the rules see them: None if there are gaps, unless the policy fills those against the candidate."""
        if LATENCY not in side.values or (side.values[LATENCY].gaps.any() and not self.counting.fill_gaps):
            return None
        return side.against_the_candidate(LATENCY)

    def percentile(self, side: Side, percentile: Fraction) -> Percentile | None:
        if (side, percentile) not in self._percentiles:
            numbers = self.latencies(side)
            found = None if numbers is None else percentile_of(numbers, side.values[LATENCY], percentile)
            self._percentiles[side, percentile] = found
        return self._percentiles[side, percentile]

    @cached_property
    def group_p95(self) -> list[tuple[Percentile | None, Percentile | None]]:
        base, candidate = map(self._group_p95, self.paired.sides)
        return list(zip(base, candidate, strict=True))

    def _group_p95(self, side: Side) -> list[Percentile | None]:
        numbers = self.latencies(side)
        if numbers is None:
            return [None] * len(self.paired.group_names)
        # NumPy sorts 16-bit keys by radix, in linear time.
        groups = self.paired.group.astype(np.min_scalar_type(len(self.paired.group_names)))[side.question]
        parts = np.split(numbers[np.argsort(groups, kind="stable")], np.cumsum(np.bincount(groups))[:-1])
        return [percentile_of(part, side.values[LATENCY], P95) for part in parts]

    @cached_property
    def _percentiles(self) -> dict[tuple[Side, Fraction], Percentile | None]:
        return {}

    def _rates(self, side: Side, micro: Fraction, rates: list[Fraction]) -> Rates:
        p95 = self.percentile(side, P95)
        return Rates(
            micro=micro,
            macro=sum((share * rate for share, rate in zip(self.shares, rates, strict=True)), Fraction(0)),
            groups=dict(zip(self.paired.group_names, rates, strict=True)),
            p95_ms=None if p95 is None else p95.ms(self.counting.read_as),
        )
