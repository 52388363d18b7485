"""Pass counts by group: did the group average fall?"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gate.base.display import count
from gate.lab import fields
from gate.lab.case import GROUP_NAMES, Case, comparison_of, paired_of, side_of
from gate.lab.fields import Typed, listed
from gate.lab.working import Working, workings
from gate.pairing.table import Paired, Side
from gate.policy.model import Policy
from gate.rules.definition import Comparison

RULE = "macro_regression"
SIZES, BASE, CANDIDATE = "Questions in each group", "Baseline passes", "Candidate passes"
MOST_GROUPS = 10
LARGEST_GROUP = 1000

_LATENCY_MS = 100.0


@dataclass(frozen=True)
class GroupCounts:
    sizes: tuple[int, ...]
    base: tuple[int, ...]
    candidate: tuple[int, ...]

    @classmethod
    def read(cls, typed: Typed) -> "GroupCounts":
        sizes = fields.several(typed, SIZES, fields.whole_between(1, LARGEST_GROUP), MOST_GROUPS)
        return cls(sizes, _read_passes(typed, BASE, sizes), _read_passes(typed, CANDIDATE, sizes))

    @property
    def typed(self) -> Typed:
        return {SIZES: listed(self.sizes), BASE: listed(self.base), CANDIDATE: listed(self.candidate)}

    @property
    def reversed(self) -> "GroupCounts":
        return GroupCounts(self.sizes[::-1], self.base[::-1], self.candidate[::-1])

    @property
    def paired(self) -> Paired:
        return paired_of(self.sizes, self._side(self.base), self._side(self.candidate))

    @cached_property
    def case(self) -> Case:
        return Case(f"passes {listed(self.base)} against {listed(self.candidate)}", self.paired, Policy(), RULE)

    @cached_property
    def workings(self) -> list[Working]:
        forwards = workings(self.case.ways)
        found = [replace(forwards["decimal"], title="Exact fractions"), forwards["float"]]
        # Two floats add up to the same in either order.
        if len(self.sizes) > 2:
            backwards = workings(self.reversed.case.ways)["float"]
            found.append(replace(backwards, title="Floats, groups reversed", how="The same sum, from the other end."))
        shown = rounded(comparison_of(self.case.ways.decimal))
        return [*found, Working("Rounded first", "To 0.1%, as a dashboard shows it.", shown.status, shown)]

    def _side(self, passes: tuple[int, ...]) -> Side:
        ok = np.concatenate([np.arange(size) < passed for size, passed in zip(self.sizes, passes, strict=True)])
        return side_of(ok, np.full(len(ok), _LATENCY_MS))


def rounded(comparison: Comparison) -> Comparison:
    value, bound = (round(rate, 3) for rate in (comparison.value, comparison.bound))
    return replace(comparison, value=value, bound=bound)


def _read_passes(typed: Typed, label: str, sizes: tuple[int, ...]) -> tuple[int, ...]:
    passes = fields.several(typed, label, fields.whole_between(0, LARGEST_GROUP), MOST_GROUPS)
    if len(passes) != len(sizes):
        raise ValueError(f"{label} must list {count(len(sizes), 'number')}, one for each group.")
    for name, size, passed in zip(GROUP_NAMES, sizes, passes, strict=False):
        if passed > size:
            raise ValueError(f"{label}: group {name} has {count(size, 'question')}, so {passed} cannot pass.")
    return passes
