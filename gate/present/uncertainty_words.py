"""Uncertainty in a product owner's words. "Not significant" is never worded as "no regression"."""

from fractions import Fraction

from gate.base.display import moved, p_value, sentence, span, subject_of
from gate.base.measures import Measure
from gate.measure.figures import Figures
from gate.measure.uncertainty import Change

AGAINST_CHANCE = {
    "clear": "is more than chance explains",
    "stands out": "looks real, though one of so many figures can move that far by chance",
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


def in_words(figures: Figures, measure: Measure) -> str:
    """What happened to a measure overall, and whether that could be noise."""
    overall, found = figures.means(measure).overall, figures.overall_change(measure)
    chance = f", which {AGAINST_CHANCE[found.standing]}" if overall.change else ""
    line = sentence(f"{subject_of(measure, overall=True)} {moved(measure, overall.base, overall.candidate)}{chance}")
    may_be_worse = max(measure.worsening(found.low), measure.worsening(found.high)) > 0
    if measure.better and found.standing == "chance" and may_be_worse and len(figures.pair(measure).moves[0]):
        return f"{line} These questions cannot tell whether that figure is really better or worse."
    return line


def in_numbers(figures: Figures, measure: Measure) -> str:
    """Holds no text from the runs."""
    found, means = figures.overall_change(measure), figures.means(measure)
    likely = span(measure, found.low, found.high)
    line = f"On other questions like these, the change could be {likely} (95% range, {p_value(found.p)})."
    if len(means.groups) > 1:
        return f"{line} For the group average, {span(measure, *figures.estimates(measure).of_group_average(means))}."
    return line


def overall_change(figures: Figures, measure: Measure) -> tuple[str, str]:
    return in_words(figures, measure), in_numbers(figures, measure)


def questions_needed(figures: Figures, drop_in_points: int) -> str:
    needed, have = figures.uncertainty.questions_to_detect(drop_in_points / 100), len(figures.paired)
    if have >= needed:
        return (
            f"These {have:,} questions would usually catch a {drop_in_points}-point fall overall. "
            f"One group needs about {needed:,} of its own for that."
        )
    return f"{have:,} questions may miss a {drop_in_points}-point fall. About {needed:,} would usually catch it."
