"""The changes that are beyond chance, and large enough to matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from gate.base.measures import COST_RATIO, Measure
from gate.base.scales import NOTICEABLE
from gate.measure.figures import Figures
from gate.measure.means import Slice


@dataclass(frozen=True, eq=False)
class ClearChange:
    measure: Measure
    group: str | None
    """None for all questions together."""
    change: Fraction
    """Over every question, so it is never shown."""
    shown: Slice | None
    """Without the numbers that are withheld; None where that leaves none."""

    @property
    def may_be_worse(self) -> bool:
        return self.measure.may_be_worse(self.change)


def clear_changes(figures: Figures) -> list[ClearChange]:
    """Each measure's overall change comes first, and then its groups', the largest first."""
    # A question that is withheld must not take its fall out of sight with it.
    whole = figures.with_withheld_values
    found = []
    for measure, pair in whole.paired.measures.items():
        if measure.is_averaged and len(pair.moves[0]) and (parts := dict(_clear_parts(whole, measure))):
            means = figures.means(measure)
            shown = {None: means.overall if means.groups else None} | {group.name: group for group in means.groups}
            found += [ClearChange(measure, group, part.change, shown.get(group)) for group, part in parts.items()]
    return found


def _clear_parts(figures: Figures, measure: Measure) -> Iterator[tuple[str | None, Slice]]:
    is_clear = figures.overall_change(measure).standing == "clear"
    by_group = figures.group_changes(measure) if len(figures.paired.group_names) > 1 and not measure.is_price else {}
    groups = {name for name, change in by_group.items() if change.standing == "clear"}
    if not is_clear and not groups:
        return
    means, least = figures.means(measure), figures.pair(measure).scale.span * NOTICEABLE

    def matters(part: Slice) -> bool:
        if measure.is_price:
            return max(part.base, part.candidate) > COST_RATIO * min(part.base, part.candidate)
        return abs(part.change) > least

    if is_clear and matters(means.overall):
        yield None, means.overall
    clear = (group for group in means.groups if group.name in groups and matters(group))
    yield from ((group.name, group) for group in sorted(clear, key=lambda group: -abs(group.change)))
