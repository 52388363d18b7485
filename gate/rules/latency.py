"""Rules on latency."""

from fractions import Fraction

from gate.base.display import percentile_name
from gate.base.measures import LATENCY
from gate.base.numbers import number_text
from gate.measure.figures import P95, Figures, Percentile
from gate.pairing.table import Side
from gate.rules import limits
from gate.rules import settings as kinds
from gate.rules.definition import Rule, Settings
from gate.rules.outcomes import Cause, Figure, NoResult, Number, Outcome, Scope, TooFast, not_measured
from gate.rules.settings import Setting

TOO_FAST = 100
"""A candidate that is this many times as fast was not timed as the baseline was."""
_PERCENTILE = Setting(kinds.percentile, P95, "Which percentile to compare, by nearest rank.")


def _ratio(_: Rule, figures: Figures, settings: Settings) -> Outcome:
    figure = _percentiles(figures, settings["percentile"])
    if figure is None or figure.base is None:
        return _why_no_latency(figures, figures.paired.base if figure else figures.paired.candidate)
    return _if_plausible(limits.ratio(figure, settings["max_ratio"]), figure)


def _ceiling(_: Rule, figures: Figures, settings: Settings) -> Outcome:
    if (figure := _percentiles(figures, settings["percentile"])) is None:
        return _why_no_latency(figures, figures.paired.candidate)
    if not figures.latency_unit:
        return not_measured(Cause.NO_LATENCY_UNIT)
    return _if_plausible(limits.bound(figure, "at most", settings["max_ms"]), figure)


def _percentiles(figures: Figures, percentile: Fraction) -> Figure | None:
    """None where the candidate has none."""

    def number(latency: Percentile) -> Number:
        return Number(latency.ms(figures.counting.read_as), latency.float_ms)

    base, candidate = (figures.percentile(side, percentile) for side in figures.paired.sides)
    if candidate is None:
        return None
    as_written = (base.written, candidate.written) if base and base.values.unit == candidate.values.unit else None
    return Figure(
        figures.latency, number(base) if base else None, number(candidate), percentile=percentile, as_written=as_written
    )


def _why_no_latency(figures: Figures, side: Side) -> Outcome:
    if LATENCY not in side.values or side.values[LATENCY].gaps.all():
        return not_measured(NoResult(Cause.NO_LATENCIES, side=side.role), absent=True)
    cause = Cause.PERCENTILE_ON_A_GAP if figures.counting.fill_gaps else Cause.LATENCY_GAPS
    return not_measured(NoResult(cause, gaps=int(side.values[LATENCY].gaps.sum()), side=side.role))


def _if_plausible(outcome: Outcome, figure: Figure) -> Outcome:
    if outcome.status == "block" or figure.base is None or figure.candidate.exact * TOO_FAST > figure.base.exact:
        return outcome
    return Outcome("not_measured", TooFast(figure), comparison=outcome.comparison)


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
    check=_ratio,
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
    check=_ceiling,
    measure=LATENCY,
    scope=Scope.OVERALL,
    describe=_describe_ceiling,
    settings={
        "max_ms": Setting(kinds.positive, None, "The slowest latency allowed, in ms.", looser="higher"),
        "percentile": _PERCENTILE,
    },
)
