"""Exact means of a measure over sets of questions. A question counts once, by the mean of its trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from gate.base.numbers import exact_sum
from gate.pairing.measure_pair import MeasurePair
from gate.pairing.table import Paired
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
    """Both by pass and fail alone."""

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
        return together("overall", self.groups)

    @cached_property
    def shares(self) -> list[Fraction]:
        """Each group's share of the group average."""
        total = exact_sum(self.weights)
        return [weight / total for weight in self.weights]

    @cached_property
    def group_average(self) -> tuple[Fraction, Fraction]:
        weighted, total = list(zip(self.weights, self.groups, strict=True)), exact_sum(self.weights)
        return (
            exact_sum(group.base if weight == 1 else weight * group.base for weight, group in weighted) / total,
            exact_sum(group.candidate if weight == 1 else weight * group.candidate for weight, group in weighted)
            / total,
        )


def slices(paired: Paired, pair: MeasurePair, codes: Codes, names: Sequence[str]) -> list[Slice]:
    """One for each name that has a question with a value in both runs."""
    sizes = np.bincount(codes[pair.in_both], minlength=len(names)).tolist()
    base, candidate = [Fraction(0)] * len(names), [Fraction(0)] * len(names)
    for trials in np.flatnonzero(np.bincount(paired.trials)).tolist():
        chosen = pair.in_both & (paired.trials == trials)
        for totals, sums in zip((base, candidate), pair.sums(chosen, codes, len(names)), strict=True):
            for code, found in enumerate(sums.fractions(over=trials)):
                if found:
                    totals[code] = totals[code] + found if totals[code] else found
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


def together(name: str, parts: Sequence[Slice]) -> Slice:
    return Slice(
        name=name,
        questions=sum(part.questions for part in parts),
        base_total=exact_sum(part.base_total for part in parts),
        candidate_total=exact_sum(part.candidate_total for part in parts),
        fixes=sum(part.fixes for part in parts),
        regressions=sum(part.regressions for part in parts),
    )
