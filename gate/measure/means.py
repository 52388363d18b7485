"""Exact means of a measure over sets of questions. A question counts once, by the mean of its trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from gate.base.numbers import exact_sum
from gate.pairing.table import MeasurePair, Paired
from gate.runs.cells import Codes


@dataclass(frozen=True, kw_only=True)
class Slice:
    """A set of questions, such as a group. For `ok`, a total is the number of them that passed."""

    name: str
    questions: int
    base_total: Fraction
    candidate_total: Fraction
    fixes: int
    regressions: int
    """Fixes and regressions are those of the pass rate, whatever the measure."""

    @cached_property
    def base(self) -> Fraction:
        return self.base_total / self.questions

    @cached_property
    def candidate(self) -> Fraction:
        return self.candidate_total / self.questions

    @cached_property
    def change(self) -> Fraction:
        return self.candidate - self.base


@dataclass(frozen=True, eq=False)
class Means:
    """One measure over the questions that have it in both runs."""

    groups: list[Slice]
    weights: list[Fraction]

    @cached_property
    def overall(self) -> Slice:
        return Slice(
            name="overall",
            questions=sum(group.questions for group in self.groups),
            base_total=exact_sum(group.base_total for group in self.groups),
            candidate_total=exact_sum(group.candidate_total for group in self.groups),
            fixes=sum(group.fixes for group in self.groups),
            regressions=sum(group.regressions for group in self.groups),
        )

    @cached_property
    def shares(self) -> list[Fraction]:
        """Each group's share of the group average."""
        total = exact_sum(self.weights)
        return [weight / total for weight in self.weights]

    @cached_property
    def group_average(self) -> tuple[Fraction, Fraction]:
        """In the baseline and in the candidate."""
        weighted = list(zip(self.weights, self.groups, strict=True))
        base = exact_sum(weight * group.base for weight, group in weighted)
        candidate = exact_sum(weight * group.candidate for weight, group in weighted)
        return base / exact_sum(self.weights), candidate / exact_sum(self.weights)


def slices(paired: Paired, pair: MeasurePair, codes: Codes, names: Sequence[str]) -> list[Slice]:
    """One for each name that has a question with a value in both runs."""
    sizes = np.bincount(codes[pair.in_both], minlength=len(names)).tolist()
    base, candidate = [Fraction(0)] * len(names), [Fraction(0)] * len(names)
    # Questions with the same number of trials are added up together, so that each sum is divided only once.
    for trials in np.flatnonzero(np.bincount(paired.trials)).tolist():
        chosen = pair.in_both & (paired.trials == trials)
        for totals, sums in zip((base, candidate), pair.sums(chosen, codes, len(names)), strict=True):
            for code, total in enumerate(sums.fractions(over=trials)):
                totals[code] += total
    fixes, regressions = (
        np.bincount(codes[changed], minlength=len(names)).tolist() for changed in (paired.gain > 0, paired.gain < 0)
    )
    return [
        Slice(
            name=name,
            questions=sizes[code],
            base_total=base[code],
            candidate_total=candidate[code],
            fixes=fixes[code],
            regressions=regressions[code],
        )
        for code, name in enumerate(names)
        if sizes[code]
    ]
