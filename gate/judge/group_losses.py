"""The groups in which quality really fell, which an average can hide even on a pass."""

from gate.base.display import abridge, from_to, listing
from gate.base.measures import OK, Measure
from gate.measure.figures import Figures
from gate.measure.uncertainty import ALPHA

_MOST_MEASURES, _MOST_GROUPS = 2, 2


def group_losses(figures: Figures) -> str | None:
    """A sentence's clauses, such as "the pass rate fell in travel (86.7% → 53.3%)"."""
    paired = figures.paired
    scores = [own for own, pair in paired.measures.items() if own.table == "scores" and pair.in_both.any()]
    measures = [*([OK] if paired.has_pass_rates else []), *scores] if len(paired.group_names) > 1 else []
    clauses = [clause for measure in measures if (clause := _losses(figures, measure))]
    return listing(clauses, most=_MOST_MEASURES) if clauses else None


def _losses(figures: Figures, measure: Measure) -> str | None:
    found = figures.estimates(measure).groups
    # Only falls are named, so the test is one-sided.
    worse = [
        group
        for group in figures.means(measure).groups
        if found[group.name].p_holm / 2 < ALPHA and measure.worsening(group.change) > 0
    ]
    worse.sort(key=lambda group: -abs(group.change))
    named = [
        f"{abridge(group.name, 30)} ({from_to(measure, group.base, group.candidate)})" for group in worse[:_MOST_GROUPS]
    ]
    subject = "the pass rate" if measure == OK else f"the mean {abridge(measure.name, 40)}"
    verb = "fell" if measure.better == "higher" else "rose"
    return f"{subject} {verb} in {listing(named, len(worse), _MOST_GROUPS)}" if worse else None
