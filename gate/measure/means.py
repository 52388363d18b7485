"""Exact means of a measure over sets of questions. A question counts once, by the mean of its trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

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

    @cached_property
    def base(self) -> Fraction:
        return self.base_total / self.questions

    @cached_property
    def candidate(self) -> Fraction:
        return self.candidate_total / self.questions

    @cached_property
    def change(self) -> Fraction:
        return self.candidate - self.base


def slices(paired: Paired, codes: Codes, names: Sequence[str]) -> list[Slice]:
    """Of pass rates. One for each name; each must have a question."""
    sizes = np.bincount(codes, minlength=len(names)).tolist()
    base, candidate = [Fraction(0)] * len(names), [Fraction(0)] * len(names)
    trial_counts = np.flatnonzero(np.bincount(paired.trials)).tolist()
    for trials in trial_counts:
        chosen = slice(None) if len(trial_counts) == 1 else paired.trials == trials
        for totals, passes in ((base, paired.base_passes), (candidate, paired.candidate_passes)):
            # Whole numbers this small add exactly in a float.
            sums = np.bincount(codes[chosen], passes[chosen])
            for code in np.flatnonzero(sums).tolist():
                totals[code] += Fraction(int(sums[code]), trials)
    fixes, regressions = (
        np.bincount(codes[changed], minlength=len(names)).tolist() for changed in (paired.fixed, paired.regressed)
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
    ]


def together(name: str, parts: Sequence[Slice]) -> Slice:
    return Slice(
        name=name,
        questions=sum(part.questions for part in parts),
        base_total=sum((part.base_total for part in parts), Fraction(0)),
        candidate_total=sum((part.candidate_total for part in parts), Fraction(0)),
        fixes=sum(part.fixes for part in parts),
        regressions=sum(part.regressions for part in parts),
    )
