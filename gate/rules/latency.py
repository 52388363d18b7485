"""Rules on latency."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from gate import settings as kinds
from gate.display import count, durations, percentile_name, ratios
from gate.exact import number_text
from gate.metrics import P95, Figures
from gate.paired import Side
from gate.rules.definition import Comparison, Outcome, Rule, Settings, not_measured
from gate.settings import Setting

TOO_FAST = 100
"""A candidate that is this many times as fast was not timed as the baseline was."""
_PERCENTILE = Setting(kinds.percentile, P95, "Which percentile to compare, by nearest rank.")


def _why_not(figures: Figures, side: Side) -> Outcome:
    run = "the baseline" if side is figures.paired.base else "the candidate"
    gaps = 0 if side.latency is None else int(np.isnan(side.latency).sum())
    if side.latency is None or gaps == len(side.latency):
        return not_measured(f"{run} has no latencies in a known unit", absent=True)
    landed = ", and the percentile lands on one" if figures.policy.unscored == "worst-case" else ""
    return not_measured(f"{run} lacks {count(gaps, 'latency', 'latencies')} (blank, zero or cached){landed}")


def _if_plausible(outcome: Outcome, figures: Figures, percentile: Fraction) -> Outcome:
    base, candidate = (figures.percentile(side, percentile) for side in figures.paired.sides)
    if outcome.status == "block" or not (base and candidate) or candidate.ms() * TOO_FAST > base.ms():
        return outcome
    before, after = durations(base.ms(), candidate.ms())
    clause = (
        f"the {percentile_name(percentile)} latency fell from {before} to {after}, "
        "which points to a cache or to the wrong unit"
    )
    return replace(not_measured(clause), comparison=outcome.comparison)


def _regression(figures: Figures, settings: Settings) -> Outcome:
    base, candidate = (figures.percentile(side, settings["percentile"]) for side in figures.paired.sides)
    if base is None or candidate is None:
        return _why_not(figures, figures.paired.candidate if candidate is None else figures.paired.base)
    allowed = settings["max_ratio"]
    before, after = base.ms(settings["read_as"]), candidate.ms(settings["read_as"])
    comparison = Comparison(after, allowed * before, (candidate.float_ms, float(allowed) * base.float_ms), "ms")
    ratio_text, allowed_text = ratios(after / before, allowed)
    before_text, after_text, bound_text = durations(before, after, comparison.bound)
    name = percentile_name(settings["percentile"])
    relation = "over" if comparison.status == "block" else "within"
    clause = f"the {name} latency went from {before_text} to {after_text}, {relation} the limit of {bound_text}"
    outcome = Outcome(comparison.status, f"{name} {ratio_text}", f"limit {allowed_text}", clause, comparison=comparison)
    return _if_plausible(outcome, figures, settings["percentile"])


def _ceiling(figures: Figures, settings: Settings) -> Outcome:
    found = figures.percentile(figures.paired.candidate, settings["percentile"])
    if found is None:
        return _why_not(figures, figures.paired.candidate)
    value, ceiling = found.ms(figures.policy.read_as), settings["max_ms"]
    comparison = Comparison(value, ceiling, (found.float_ms, float(ceiling)), "ms")
    value_text, ceiling_text = durations(value, ceiling)
    name = percentile_name(settings["percentile"])
    clause = (
        f"the {name} latency of {value_text} is {'over' if value > ceiling else 'within'} the {ceiling_text} ceiling"
    )
    outcome = Outcome(comparison.status, f"{name} {value_text}", f"limit {ceiling_text}", clause, comparison=comparison)
    return _if_plausible(outcome, figures, settings["percentile"])


LATENCY_REGRESSION = Rule(
    "latency_regression",
    "Latency",
    _regression,
    lambda settings: (
        f"the candidate's {percentile_name(settings['percentile'])} latency is more than "
        f"{number_text(settings['max_ratio'])} times the baseline's"
        + (", comparing the binary floats" if settings["read_as"] == "binary" else "")
    ),
    "latency",
    {
        "percentile": _PERCENTILE,
        "max_ratio": Setting(
            kinds.positive, Fraction(6, 5), "The largest candidate-to-baseline ratio allowed.", "higher"
        ),
        "read_as": Setting(kinds.one_of("decimal", "binary"), "decimal", "The decimals written, or the floats stored."),
    },
    on_by_default=True,
)
LATENCY_CEILING = Rule(
    "latency_ceiling",
    "Latency ceiling",
    _ceiling,
    lambda settings: (
        f"the candidate's {percentile_name(settings['percentile'])} latency is above "
        f"{number_text(settings['max_ms'])} ms"
    ),
    "latency",
    {
        "max_ms": Setting(kinds.positive, None, "The slowest latency allowed, in ms.", "higher"),
        "percentile": _PERCENTILE,
    },
)
