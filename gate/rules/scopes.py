"""The figure that a rule holds against its limit: a measure, aggregated over a scope."""

from dataclasses import dataclass
from fractions import Fraction

from gate.base.display import count, percentile_name
from gate.base.measures import LATENCY
from gate.measure.figures import Figures, Percentile
from gate.measure.means import Slice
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


def mean_of(part: Slice, subject: str) -> Figure:
    base, candidate = (Number(mean, float(mean)) for mean in (part.base, part.candidate))
    return Figure(subject=subject, base=base, candidate=candidate)


def group_average(figures: Figures) -> Figure:
    # Added one by one: from Python 3.12, sum() compensates for the rounding that this is meant to show.
    before = after = total = 0.0
    for group in figures.groups:
        weight = float(figures.counting.weight(group.name))
        before += weight * float(group.base)
        after += weight * float(group.candidate)
        total += weight
    return Figure(
        subject="the group average" if figures.measures_groups else "the pass rate",
        base=Number(figures.base.macro, before / total),
        candidate=Number(figures.candidate.macro, after / total),
    )


def percentile_of(figures: Figures, percentile: Fraction) -> Figure | Outcome:
    """Or why the candidate has none."""

    def number(found: Percentile) -> Number:
        return Number(found.ms(figures.counting.read_as), found.float_ms)

    base, candidate = (figures.percentile(side, percentile) for side in figures.paired.sides)
    if candidate is None:
        return why_no_latency(figures, figures.paired.candidate)
    name = percentile_name(percentile)
    return Figure(
        subject=f"the {name} latency", label=name, base=number(base) if base else None, candidate=number(candidate)
    )


def why_no_latency(figures: Figures, side: Side) -> Outcome:
    run = "the baseline" if side.role == "base" else "the candidate"
    if LATENCY not in side.values or side.values[LATENCY].gaps.all():
        return not_measured(f"{run} has no latencies in a known unit", absent=True)
    gaps = count(int(side.values[LATENCY].gaps.sum()), "latency", "latencies")
    landed = ", and the percentile lands on one" if figures.counting.fill_gaps else ""
    return not_measured(f"{run} lacks {gaps} (blank, zero or cached){landed}")
