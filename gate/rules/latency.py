"""Rules on latency."""

from dataclasses import replace
from fractions import Fraction

from gate.base.display import durations, percentile_name
from gate.base.measures import LATENCY
from gate.base.numbers import number_text
from gate.measure.figures import P95, Figures
from gate.rules import limits, scopes
from gate.rules import settings as kinds
from gate.rules.definition import Outcome, Rule, Scope, Settings, not_measured
from gate.rules.scopes import Figure
from gate.rules.settings import Setting

TOO_FAST = 100
"""A candidate that is this many times as fast was not timed as the baseline was."""
_PERCENTILE = Setting(kinds.percentile, P95, "Which percentile to compare, by nearest rank.")


def _ratio(rule: Rule, figures: Figures, settings: Settings) -> Outcome:
    figure = scopes.percentile_of(figures, settings["percentile"])
    if isinstance(figure, Outcome):
        return figure
    if figure.base is None:
        return scopes.why_no_latency(figures, figures.paired.base)
    return _if_plausible(limits.ratio(figures.latency, figure, settings["max_ratio"]), figure, figures.latency_unit)


def _ceiling(rule: Rule, figures: Figures, settings: Settings) -> Outcome:
    figure = scopes.percentile_of(figures, settings["percentile"])
    if isinstance(figure, Outcome):
        return figure
    if not figures.latency_unit:
        return not_measured("a ceiling in ms needs the latency's unit")
    return _if_plausible(limits.bound(rule.measure, figure, "at most", settings["max_ms"]), figure, "ms")


def _if_plausible(outcome: Outcome, figure: Figure, unit: str) -> Outcome:
    if outcome.status == "block" or figure.base is None or figure.candidate.exact * TOO_FAST > figure.base.exact:
        return outcome
    before, after = durations(figure.base.exact, figure.candidate.exact, unit=unit)
    clause = f"{figure.subject} fell from {before} to {after}, which points to a cache or to the wrong unit"
    return replace(not_measured(clause), comparison=outcome.comparison)


def _describe_ratio(settings: Settings) -> str:
    name, allowed = percentile_name(settings["percentile"]), number_text(settings["max_ratio"])
    reading = ", comparing the binary floats" if settings["read_as"] == "binary" else ""
    return f"the candidate's {name} latency is more than {allowed} times the baseline's{reading}"


def _describe_ceiling(settings: Settings) -> str:
    name = percentile_name(settings["percentile"])
    return f"the candidate's {name} latency is above {number_text(settings['max_ms'])} ms"


LATENCY_REGRESSION = Rule(
    name="latency_regression",
    title="Latency",
    limit=_ratio,
    measure=LATENCY,
    scope=Scope.OVERALL,
    describe=_describe_ratio,
    settings={
        "percentile": _PERCENTILE,
        "max_ratio": Setting(
            kinds.positive, Fraction(6, 5), "The largest candidate-to-baseline ratio allowed.", looser="higher"
        ),
        "read_as": Setting(kinds.one_of("decimal", "binary"), "decimal", "The decimals written, or the floats stored."),
    },
    on_by_default=True,
)
LATENCY_CEILING = Rule(
    name="latency_ceiling",
    title="Latency ceiling",
    limit=_ceiling,
    measure=LATENCY,
    scope=Scope.OVERALL,
    describe=_describe_ceiling,
    settings={
        "max_ms": Setting(kinds.positive, None, "The slowest latency allowed, in ms.", looser="higher"),
        "percentile": _PERCENTILE,
    },
)
