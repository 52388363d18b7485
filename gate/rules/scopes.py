"""The figure that a rule holds against its limit: a measure, aggregated over a scope."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gate.base.display import count, percentile_name
from gate.base.measures import LATENCY, Measure
from gate.measure.figures import Figures, Percentile
from gate.measure.means import Means, Slice
from gate.pairing.table import Side
from gate.rules.definition import Outcome, not_measured


@dataclass(frozen=True)
class Number:
    exact: Fraction
    plain: float
    """As float arithmetic would have had it."""


@dataclass(frozen=True, kw_only=True)
class Figure:
    subject: str
    """As in "the group average"."""
    label: str = ""
    """Goes before the value on a chip, as "p95" does."""
    base: Number | None
    candidate: Number
    as_written: tuple[float, float] | None = None
    """The baseline's and the candidate's floats, where both files use one unit and a script would not convert."""


def mean_of(part: Slice, subject: str) -> Figure:
    base, candidate = (Number(mean, float(mean)) for mean in (part.base, part.candidate))
    return Figure(subject=subject, base=base, candidate=candidate)


def group_average(means: Means, subject: str) -> Figure:
    # Added one by one: from Python 3.12, sum() compensates for the rounding that this is meant to show.
    before = after = total = 0.0
    for weight, group in zip(map(float, means.weights), means.groups, strict=True):
        before += weight * float(group.base)
        after += weight * float(group.candidate)
        total += weight
    base, candidate = means.group_average
    return Figure(subject=subject, base=Number(base, before / total), candidate=Number(candidate, after / total))


def mean_score(figures: Figures, measure: Measure, subject: str) -> Figure:
    """With the floats that a plain sum of the questions' scores gives."""
    pair, exact = figures.pair(measure), figures.means(measure).overall
    before, after = (
        float(np.cumsum(run.means[pair.in_both])[-1]) / exact.questions for run in (pair.base, pair.candidate)
    )
    return Figure(subject=subject, base=Number(exact.base, before), candidate=Number(exact.candidate, after))


def if_grouped(figures: Figures, outcome: Outcome) -> Outcome:
    """With no groups, all questions are one. A fall in it blocks, but a fall in some real group would go unseen."""
    if figures.measures_groups or outcome.status == "block":
        return outcome
    return replace(not_measured("no column gives the questions' groups", absent=True), lacks="group")


def percentile_of(figures: Figures, percentile: Fraction) -> Figure | Outcome:
    """Or why the candidate has none."""

    def number(found: Percentile) -> Number:
        return Number(found.ms(figures.counting.read_as), found.float_ms)

    base, candidate = (figures.percentile(side, percentile) for side in figures.paired.sides)
    if candidate is None:
        return why_no_latency(figures, figures.paired.candidate)
    name = percentile_name(percentile)
    return Figure(
        subject=f"the {name} latency",
        label=name,
        base=number(base) if base else None,
        candidate=number(candidate),
        as_written=(base.written, candidate.written) if base and base.values.unit == candidate.values.unit else None,
    )


def why_no_latency(figures: Figures, side: Side) -> Outcome:
    run = "the baseline" if side.role == "base" else "the candidate"
    if LATENCY not in side.values or side.values[LATENCY].gaps.all():
        return not_measured(f"{run} has no latencies in a known unit", absent=True)
    gaps = count(int(side.values[LATENCY].gaps.sum()), "latency", "latencies")
    landed = ", and the percentile lands on one" if figures.counting.fill_gaps else ""
    return not_measured(f"{run} lacks {gaps} (blank, zero or cached){landed}")
