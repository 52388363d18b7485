"""Uncertainty in a product owner's words. "Not significant" is never worded as "no regression"."""

from fractions import Fraction

from gate.base.display import abridge, interval, listing, p_value
from gate.measure.figures import Figures
from gate.measure.uncertainty import Change

_READINGS = {"clear": "clear {}", "stands out": "{} stands out, may be chance", "chance": "{} could be chance"}


def reading(change: Fraction, found: Change) -> str:
    """For one of several groups or slices."""
    if not change:
        return "no net change"
    direction = "fall" if change < 0 else "gain"
    return f"{_READINGS[found.standing].format(direction)} ({p_value(found.p_holm)})"


def one_line(figures: Figures) -> str:
    found, several = figures.uncertainty, len(figures.groups) > 1
    if found.overall.standing == "clear":
        meaning = f"that {'fall' if figures.overall.change < 0 else 'gain'} is beyond chance"
    else:
        meaning = "a real fall is not ruled out" if found.overall.low < 0 else "chance could explain it"
    line = (
        f"On similar questions the overall rate likely moves {interval(found.overall.low, found.overall.high)}: "
        f"{meaning} ({p_value(found.overall.p)})."
    )
    if several:
        line += f" Group average: {interval(*found.macro)}."
    clear = [abridge(g.name, 30) for g in figures.groups if g.change < 0 and found.groups[g.name].standing == "clear"]
    return f"{line} Fell beyond chance: {listing(clear)}." if clear and several else line


def questions_needed(figures: Figures, drop_in_points: int) -> str:
    needed, have = figures.uncertainty.questions_to_detect(drop_in_points / 100), len(figures.paired)
    enough = (
        "enough for the overall rate; one group needs as many of its own"
        if have >= needed
        else "so such a fall could go unnoticed"
    )
    return (
        f"Catching a {drop_in_points}-point fall four times in five takes about {needed:,} questions. "
        f"These runs have {have:,}, {enough}."
    )
