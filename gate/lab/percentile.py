"""Two lists of latencies: which value is "the p95", and does the choice change the verdict?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from gate.base.display import count, percentile_name
from gate.base.numbers import nearest_rank, number_text, read_float
from gate.lab import fields
from gate.lab.case import Case, comparison_of, quick_comparison
from gate.lab.fields import RATIO, Typed
from gate.lab.latency_limit import RULE, timed
from gate.lab.working import Working
from gate.policy.model import Policy
from gate.rules import settings

BASE, CANDIDATE, PERCENTILE = "Baseline latencies, ms", "Candidate latencies, ms", "Percentile"
MOST_LATENCIES = 200


@dataclass(frozen=True)
class LatencyLists:
    base: tuple[float, ...]
    candidate: tuple[float, ...]
    percentile: Fraction
    ratio: Fraction

    @classmethod
    def read(cls, typed: Typed) -> "LatencyLists":
        base, candidate = (
            tuple(map(float, fields.several(typed, label, fields.latency, MOST_LATENCIES)))
            for label in (BASE, CANDIDATE)
        )
        if len(base) != len(candidate):
            lengths = f"the baseline lists {len(base)} and the candidate {len(candidate)}"
            raise ValueError(f"Both runs need one latency for each question, but {lengths}.")
        percentile = fields.one(typed, PERCENTILE, settings.percentile)
        return cls(base, candidate, percentile, fields.one(typed, RATIO, fields.ratio))

    @cached_property
    def case(self) -> Case:
        title = f"{percentile_name(self.percentile)} of {count(len(self.base), 'latency', 'latencies')}"
        policy = Policy().with_rule(RULE, percentile=self.percentile, max_ratio=self.ratio)
        # The same latencies on the same questions would be refused as one run given twice.
        candidate = [*self.candidate[1:], self.candidate[0]] if self.candidate == self.base else self.candidate
        return Case(title, timed(self.base, candidate), policy, RULE)

    @cached_property
    def workings(self) -> list[Working]:
        total, share = len(self.base), self.percentile / 100
        rank, product = nearest_rank(self.percentile, total), f"{number_text(share)} × {total}"
        gated = self.case.ways.decimal
        between, floored = 1 + share * (total - 1), max(1, math.floor(share * total))
        found = [
            Working("Nearest rank", f"{product}, rounded up: rank {rank}.", gated.status, comparison_of(gated)),
            self._at(between, "Interpolated", f"As NumPy and Excel do by default: rank {number_text(between)}."),
            self._at(Fraction(floored), "Floored rank", f"{product}, rounded down: rank {floored}."),
        ]
        in_floats = float(share) * total
        if (slipped := math.ceil(in_floats)) != rank:
            how = f"In floats {product} is {in_floats!r}: rank {slipped}."
            found.append(self._at(Fraction(slipped), "Nearest rank in floats", how))
        return found

    def _at(self, rank: Fraction, title: str, how: str) -> Working:
        """The gate's rule, on the two values that another definition picks."""
        base, candidate = ([float(value_at(run, rank))] for run in (self.base, self.candidate))
        comparison = quick_comparison(RULE, timed(base, candidate), self.case.policy)
        return Working(title, how, comparison.status, comparison)


def value_at(latencies: Sequence[float], rank: Fraction) -> Fraction:
    """Ranks count from 1, and one that is not whole lies on the straight line between its neighbours."""
    ordered = sorted(latencies)
    below, above = (read_float(ordered[whole - 1], "decimal") for whole in (math.floor(rank), math.ceil(rank)))
    return below + (above - below) * (rank % 1)
