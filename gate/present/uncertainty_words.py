"""Uncertainty in a product owner's words. "Not significant" is never worded as "no regression"."""

from fractions import Fraction

from gate.base.display import abridge, amounts, p_value, span
from gate.base.measures import OK, Measure
from gate.judge.decision import Decision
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


def in_words(figures: Figures, measure: Measure, found: Change) -> str:
    """What happened to a measure overall, and whether that could be noise."""
    overall, subject = (
        figures.means(measure).overall,
        "The overall pass rate" if measure == OK else f"The mean {abridge(measure.name, 50)}",
    )
    before, after = amounts(measure, overall.base, overall.candidate)
    moved = (
        f"{'rose' if overall.change > 0 else 'fell'} from {before} to {after}, which {AGAINST_CHANCE[found.standing]}"
    )
    line = f"{subject} {moved}." if overall.change else f"{subject} stayed at {after}."
    may_be_worse = max(measure.worsening(found.low), measure.worsening(found.high)) > 0
    if measure.better and found.standing == "chance" and may_be_worse and figures.estimates(measure).differences.any():
        return f"{line} These questions cannot tell whether that figure is really better or worse."
    return line


def in_numbers(figures: Figures, measure: Measure, found: Change) -> str:
    """Holds no text from the runs."""
    likely = span(measure, found.low, found.high)
    line = f"On other questions like these, the change could be {likely} (95% range, {p_value(found.p)})."
    if measure == OK and len(figures.groups) > 1:
        return f"{line} For the group average, {span(OK, *figures.uncertainty.macro)}."
    return line


def overall_change(decision: Decision, figures: Figures, measure: Measure) -> tuple[str, str]:
    """In words, and in numbers."""
    found = figures.uncertainty.overall if measure == OK else decision.measures[measure.name].estimate
    return in_words(figures, measure, found), in_numbers(figures, measure, found)


def one_line(figures: Figures) -> str:
    """On the pass rate, for a report."""
    return " ".join(words(figures, OK, figures.uncertainty.overall) for words in (in_words, in_numbers))


def questions_needed(figures: Figures, drop_in_points: int) -> str:
    needed, have = figures.uncertainty.questions_to_detect(drop_in_points / 100), len(figures.paired)
    if have >= needed:
        return (
            f"These {have:,} questions would usually catch a {drop_in_points}-point fall overall. "
            f"One group needs about {needed:,} of its own for that."
        )
    return f"{have:,} questions may miss a {drop_in_points}-point fall. About {needed:,} would usually catch it."
