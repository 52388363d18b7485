"""Which groups fell."""

from fractions import Fraction

from gate.base.measures import Measure
from gate.measure.figures import Figures
from gate.measure.means import Slice


def worst_groups(figures: Figures, measure: Measure) -> list[Slice]:
    """All of them, the one that lost the most first."""
    return sorted(figures.means(measure).groups, key=lambda group: -measure.worsening(float(group.change)))


def fallen_groups(figures: Figures, measure: Measure, by_more_than: Fraction = Fraction(0)) -> dict[str, Slice]:
    return {
        group.name: group for group in worst_groups(figures, measure) if measure.worsening(group.change) > by_more_than
    }
