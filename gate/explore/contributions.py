"""Why the overall pass rate and the group average can disagree."""

from dataclasses import dataclass
from fractions import Fraction

from gate.base.display import abridge, points, score
from gate.measure.figures import Figures
from gate.measure.means import Slice


@dataclass(frozen=True)
class Contribution:
    """What one group adds to the change in each measure."""

    group: Slice
    overall: Fraction
    average: Fraction


def contributions(figures: Figures) -> list[Contribution]:
    """Of the groups that moved, the largest first."""
    found = [
        Contribution(group, group.change * group.questions / len(figures.paired), group.change * share)
        for group, share in zip(figures.groups, figures.shares, strict=True)
        if group.change
    ]
    return sorted(found, key=lambda part: -max(abs(float(part.overall)), abs(float(part.average))))


def explain_gap(figures: Figures) -> str:
    overall, average = figures.overall.change, figures.candidate.macro - figures.base.macro
    moved = contributions(figures)
    if not moved:
        return "No group's pass rate changed, so neither did the overall pass rate or the group average."
    both = f"overall {points(overall)}, group average {points(average)}"
    losses, gains = [part for part in moved if part.overall < 0], [part for part in moved if part.overall > 0]
    if not losses or not gains:
        return f"Every group that moved {'fell' if losses else 'rose'}, so the two agree in direction: {both}."
    # The gain is the largest in the measure that hides the loss, and the loss in the measure that shows it.
    hidden_overall = overall >= average
    gain = max(gains, key=lambda part: part.overall if hidden_overall else part.average).group
    loss = min(losses, key=lambda part: part.average if hidden_overall else part.overall).group
    gainers = f"{abridge(gain.name)} gained {_moved(gain)}" + (", and others gained too" if gains[1:] else "")
    return (
        f"{abridge(loss.name)} lost {_moved(loss)}. {gainers}, which "
        f"{'hides that' if max(overall, average) >= 0 else 'makes up for part of it'} "
        f"in the {'overall pass rate' if hidden_overall else 'group average'}: {both}."
    )


def _moved(group: Slice) -> str:
    return f"{score(abs(group.candidate_total - group.base_total))} of {group.questions:,}"
