"""Each score and cost before and after, as pages, reports and `Decision.measures` give it."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from gate.base.measures import Measure
from gate.measure.figures import Figures
from gate.measure.means import Slice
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

    @property
    def judged(self) -> bool:
        return self.measure.is_judged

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
        return self.measure.may_be_worse(self.change)


def summarise(figures: Figures, clearly_moved: Container[Measure]) -> dict[str, Summary]:
    """By name, the worst first: those that got worse in the order of how surely, and then the rest."""
    measures = [own for own, pair in figures.paired.measures.items() if not own.is_field and pair.in_both.any()]
    # A label is shown whole elsewhere, so each of its values has a row only where there is something to say.
    measures = [own for own in measures if own.kind != "label" or own.is_judged or own in clearly_moved]
    found = [
        Summary(
            measure=measure,
            base=figures.means(measure).overall.base,
            candidate=figures.means(measure).overall.candidate,
            questions=figures.means(measure).overall.questions,
            groups={group.name: group for group in figures.means(measure).groups},
            estimate=figures.overall_change(measure),
        )
        for measure in measures
    ]
    found.sort(key=lambda own: (not own.got_worse, own.measure.better is None, own.p if own.got_worse else -own.p))
    return {summary.measure.name: summary for summary in found}
