"""Uncertainty in a product owner's words. "Not significant" is never worded as "no regression"."""

from fractions import Fraction

from gate.base.display import abridge, amounts, listing, p_value, span
from gate.base.measures import OK, Measure
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.measure.uncertainty import Change

AGAINST_CHANCE = {
    "clear": "is more than chance explains",
    "stands out": "stands out, but among so many comparisons may be chance",
    "chance": "could be chance",
}
_READINGS = {"clear": "clearly {}", "stands out": "looks {}, not certain", "chance": "could be chance"}


def direction(measure: Measure, change: Fraction | int) -> str:
    if measure.better is None:
        return "higher" if change > 0 else "lower"
    return "worse" if measure.worsening(change) > 0 else "better"


def reading(measure: Measure, change: Fraction, found: Change) -> str:
    """Whether a change could be noise, for one of several groups, slices or measures."""
    return _READINGS[found.standing].format(direction(measure, change)) if change else "no net change"


def in_words(figures: Figures, measure: Measure, found: Change) -> str:
    """What happened to a measure overall, and whether that could be noise."""
    means, groups = figures.means(measure), figures.estimates(measure).groups
    overall, subject = means.overall, "The pass rate" if measure == OK else f"The mean {abridge(measure.name, 50)}"
    before, after = amounts(measure, overall.base, overall.candidate)
    moved = (
        f"{'rose' if overall.change > 0 else 'fell'} from {before} to {after}, which {AGAINST_CHANCE[found.standing]}"
    )
    line = f"{subject} {moved}." if overall.change else f"{subject} stayed at {after}."
    may_be_worse = max(measure.worsening(found.low), measure.worsening(found.high)) > 0
    if measure.better and found.standing == "chance" and may_be_worse and figures.estimates(measure).differences.any():
        line += " The candidate may still be worse."
    clear = [
        abridge(group.name, 30)
        for group in means.groups
        if measure.better and measure.worsening(group.change) > 0 and groups[group.name].standing == "clear"
    ]
    return f"{line} Clearly worse in {listing(clear)}." if clear and len(means.groups) > 1 else line


def in_numbers(figures: Figures, measure: Measure, found: Change) -> str:
    """Holds no text from the runs."""
    likely = span(measure, found.low, found.high)
    line = f"On similar questions the change is likely {likely} (95% range, {p_value(found.p)})"
    if measure == OK and len(figures.groups) > 1:
        return f"{line}, and that of the group average {span(OK, *figures.uncertainty.macro)}."
    return f"{line}."


def overall_change(decision: Decision, figures: Figures, measure: Measure) -> tuple[str, str]:
    """In words, and in numbers."""
    found = figures.uncertainty.overall if measure == OK else decision.measures[measure.name].estimate
    return in_words(figures, measure, found), in_numbers(figures, measure, found)


def one_line(figures: Figures) -> str:
    """On the pass rate, for a report."""
    return " ".join(words(figures, OK, figures.uncertainty.overall) for words in (in_words, in_numbers))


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
