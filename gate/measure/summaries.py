"""Each score and cost before and after, as pages, reports and `Decision.measures` give it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from gate.base.measures import Measure
from gate.measure.figures import Figures
from gate.measure.means import Slice
from gate.measure.p_values import holm
from gate.measure.uncertainty import Change


@dataclass(frozen=True, kw_only=True)
class Summary:
    """Over the questions that have a value in both runs."""

    measure: Measure = field(repr=False)
    base: Fraction
    candidate: Fraction
    questions: int
    groups: Mapping[str, Slice] = field(repr=False)
    estimate: Change = field(repr=False)
    """Its `p_holm` allows for the number of measures."""

    @property
    def judged(self) -> bool:
        return self.measure.table is not None

    @property
    def change(self) -> Fraction:
        return self.candidate - self.base

    @property
    def low(self) -> float:
        return self.estimate.low

    @property
    def high(self) -> float:
        return self.estimate.high

    @property
    def p(self) -> float:
        return self.estimate.p

    @property
    def got_worse(self) -> bool:
        """Or moved at all, where nothing says which way is better."""
        return self.measure.worsening(self.change) > 0 if self.measure.better else bool(self.change)


def summarise(figures: Figures) -> dict[str, Summary]:
    """By name, the worst first: those that got worse in the order of how surely, and then the rest."""
    measures = [measure for measure, pair in figures.paired.scores.items() if pair.in_both.any()]
    estimates = [figures.estimates(measure).overall for measure in measures]
    corrected = holm(np.array([estimate.p for estimate in estimates])).tolist()
    found = [
        Summary(
            measure=measure,
            base=figures.means(measure).overall.base,
            candidate=figures.means(measure).overall.candidate,
            questions=figures.means(measure).overall.questions,
            groups={group.name: group for group in figures.means(measure).groups},
            estimate=Change(estimate.low, estimate.high, estimate.p, p_holm),
        )
        for measure, estimate, p_holm in zip(measures, estimates, corrected, strict=True)
    ]
    found.sort(key=lambda own: (not own.got_worse, own.measure.better is None, own.p if own.got_worse else -own.p))
    return {summary.measure.name: summary for summary in found}
