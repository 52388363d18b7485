"""Everything that the rules and pages measure of a paired table, each computed once and only if asked for."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gate.base.chunks import rows_by_code
from gate.base.measures import LATENCY, OK, UNITLESS_LATENCY, Measure, Values
from gate.base.names import fold
from gate.base.numbers import Reading, nearest_rank
from gate.measure import uncertainty
from gate.measure.means import Means, Slice, slices
from gate.measure.p_values import holm
from gate.measure.uncertainty import Change, Estimates, corrected_together
from gate.pairing.measure_pair import MeasurePair
from gate.pairing.table import Paired, Side

P95 = Fraction(95)
_WORTH_A_THREAD = 20_000


@dataclass(frozen=True, kw_only=True)
class Counting:
    """The part of a policy that says how results are counted."""

    weights: Mapping[str, Fraction] = field(default_factory=dict)
    """By the folded name of the group."""
    fill_gaps: bool = False
    read_as: Reading = "decimal"
    gated_percentile: Fraction = P95
    declares_groups: bool = False
    tested: tuple[Measure, ...] = ()
    """The scores that block on a change beyond chance."""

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

    def prepare_scores(self) -> None:
        """Writing out every digit of the judged scores is the slowest step, so other cores do it during the tests."""
        if len(self.paired.base) < _WORTH_A_THREAD:
            return
        with ThreadPoolExecutor(2) as pool:
            for side in self.paired.sides:
                for values in (own for measure, own in side.values.items() if measure.table):
                    pool.submit(values.decimals, every_digit=True)
            _ = self.score_tests

    @cached_property
    def with_withheld_values(self) -> "Figures":
        """For testing, and never for showing."""
        if not any(own.withheld for side in self.paired.sides for own in side.values.values()):
            return self
        return Figures(self.paired.with_values(lambda _, own: own.withheld or own), self.counting)

    def pair(self, measure: Measure) -> MeasurePair:
        """Runs with no pass rates still have groups, whose sizes and weights are taken from the results."""
        return self.paired.results if measure.counts_passes else self.paired.measures[measure]

    def means(self, measure: Measure) -> Means:
        if measure not in self._means:
            groups = slices(self.paired, self.pair(measure), self.paired.group, self.paired.group_names)
            self._means[measure] = Means(groups, [self.counting.weight(group.name) for group in groups])
        return self._means[measure]

    def estimates(self, measure: Measure) -> Estimates:
        if measure not in self._estimates:
            self._estimates[measure] = Estimates(self.paired, self.pair(measure))
        return self._estimates[measure]

    def overall_change(self, measure: Measure) -> Change:
        """What the policy judges was chosen in advance. Every other test allows for the number of the others."""
        return self._unjudged_overall.get(measure) or self.estimates(measure).overall

    def group_changes(self, measure: Measure) -> Mapping[str, Change]:
        """A judged measure's tests allow for its own groups, and the others' for all of theirs together."""
        return self._unjudged_groups.get(measure) or self.estimates(measure).groups

    @cached_property
    def _unjudged(self) -> list[Measure]:
        return [own for own, pair in self.paired.measures.items() if not own.is_judged and len(pair.moves[0])]

    @cached_property
    def _unjudged_overall(self) -> dict[Measure, Change]:
        return corrected_together({measure: self.estimates(measure).overall for measure in self._unjudged})

    @cached_property
    def _unjudged_groups(self) -> dict[Measure, dict[str, Change]]:
        found = {measure: self.estimates(measure).groups for measure in self._unjudged if not measure.is_price}
        tests = [change for groups in found.values() for change in groups.values()]
        corrected = iter(corrected_together(dict(enumerate(tests))).values())
        return {measure: {name: next(corrected) for name in groups} for measure, groups in found.items()}

    @property
    def groups(self) -> list[Slice]:
        return self.means(OK).groups

    @property
    def overall(self) -> Slice:
        return self.means(OK).overall

    @property
    def shares(self) -> list[Fraction]:
        return self.means(OK).shares

    @cached_property
    def base(self) -> Rates:
        rates = {group.name: group.base for group in self.groups}
        return Rates(self.overall.base, self.means(OK).group_average[0], rates, self.p95_ms(self.paired.base))

    @cached_property
    def candidate(self) -> Rates:
        rates = {group.name: group.candidate for group in self.groups}
        return Rates(self.overall.candidate, self.means(OK).group_average[1], rates, self.p95_ms(self.paired.candidate))

    @cached_property
    def score_tests(self) -> dict[tuple[Measure, str | None], float]:
        """Each tested score's p-values, overall (None) and by group, corrected for all of them together."""
        found: dict[tuple[Measure, str | None], float] = {}
        for measure in self.counting.tested:
            if self.pair(measure).in_both.any():
                found[measure, None] = self.estimates(measure).overall.p
                by_group = self.estimates(measure).groups.items() if len(self.paired.group_names) > 1 else ()
                found |= {(measure, name): change.p for name, change in by_group}
        return dict(zip(found, holm(np.array(list(found.values()))).tolist(), strict=True))

    @cached_property
    def uncertainty(self) -> uncertainty.Uncertainty:
        return uncertainty.of_pass_rates(self.estimates(OK), self.means(OK))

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

    @property
    def latency_unit(self) -> str:
        return self.paired.candidate.latency_unit

    @property
    def latency(self) -> Measure:
        """The measure as its figures read."""
        return LATENCY if self.latency_unit else UNITLESS_LATENCY

    def p95_ms(self, side: Side) -> Fraction | None:
        return self.p95(side) if side.latency_unit else None

    def p95(self, side: Side) -> Fraction | None:
        found = self.percentile(side, P95)
        return None if found is None else found.ms(self.counting.read_as)

    def by_group(self, side: Side, percentile: Fraction) -> NDArray[np.float64]:
        """As written, among the latencies that each group has; NaN where it has none."""
        found, values = np.full(len(self.paired.group_names), np.nan), side.values.get(LATENCY)
        if values is None:
            return found
        known = values.numbers[~values.gaps]
        parts = rows_by_code(self.paired.group[side.question[~values.gaps]], len(found))
        places = {size: nearest_rank(percentile, size) - 1 for size in set(map(len, parts))}
        for code, rows in enumerate(parts):
            if len(rows):
                found[code] = np.partition(known[rows], places[len(rows)])[places[len(rows)]]
        return found

    @cached_property
    def _percentiles(self) -> dict[tuple[Side, Fraction], Percentile | None]:
        return {}

    @cached_property
    def _means(self) -> dict[Measure, Means]:
        return {}

    @cached_property
    def _estimates(self) -> dict[Measure, Estimates]:
        return {}
