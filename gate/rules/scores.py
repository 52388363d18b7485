"""The rules on a graded score and on a cost. Each is several limits on one mean, any of which blocks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Literal

from gate.base.column_spec import ColumnSpec
from gate.base.display import subject_of
from gate.base.measures import COST_RATIO, Measure
from gate.base.numbers import number_text
from gate.base.worked_out import EVERY_TRIAL
from gate.measure.figures import Figures
from gate.rules import limits
from gate.rules import settings as kinds
from gate.rules.definition import Rule, Settings
from gate.rules.outcomes import Cause, NoResult, Outcome, PassMarkOnly, Scope, not_measured
from gate.rules.settings import Setting
from gate.rules.words import score_title

ScoreTable = Literal["scores", "costs"]

LIMITS = ("max_worse", "group_max_worse", "floor", "ceiling", "alpha", "max_ratio")

_WORSENING = {
    "max_worse": Setting(
        kinds.not_negative, None, "How far the mean, or the group average, may worsen.", looser="higher", optional=True
    ),
    "group_max_worse": Setting(
        kinds.not_negative, None, "How far any group's mean may worsen.", looser="higher", optional=True
    ),
}
_CEILING = Setting(kinds.number, None, "The highest mean allowed.", looser="higher", optional=True)
SETTINGS: Mapping[ScoreTable, Mapping[str, Setting]] = {
    "scores": {
        "better": Setting(kinds.one_of("higher", "lower"), None, "Which end of the scale is the better one."),
        **_WORSENING,
        "floor": Setting(kinds.number, None, "The lowest mean allowed.", looser="lower", optional=True),
        "ceiling": _CEILING,
        "alpha": Setting(
            kinds.significance,
            None,
            "The p-value below which a change for the worse blocks.",
            looser="lower",
            optional=True,
        ),
        "pass_mark": Setting(kinds.number, None, "The score that an answer needs to pass.", optional=True),
        "question_tolerance": Setting(
            kinds.not_negative, Fraction(0), "How far one question may worsen and not regress.", looser="higher"
        ),
        "optional": Setting(
            kinds.yes_or_no, False, "Whether a question that is blank in both runs is left out of it.", looser="higher"
        ),
    },
    "costs": {
        "max_ratio": Setting(
            kinds.positive, None, "The largest candidate-to-baseline ratio allowed.", looser="higher", optional=True
        ),
        "ceiling": _CEILING,
        **_WORSENING,
    },
}


def has_limits(settings: Settings) -> bool:
    """A bound on the better side states the scale, and stops no fall."""
    idle = "ceiling" if settings.get("better") == "higher" else "floor"
    return any(settings.get(key) is not None for key in LIMITS if key != idle)


def with_default_limit(table: ScoreTable, settings: Settings) -> Settings:
    """So that naming a score or a cost always limits it."""
    if table == "costs":
        has_a_limit = settings["max_ratio"] is not None or settings["ceiling"] is not None
        return settings if has_a_limit else {**settings, "max_ratio": COST_RATIO}
    has_a_limit = has_limits(settings) or settings["pass_mark"] is not None
    return settings if has_a_limit else {**settings, "max_worse": Fraction(0)}


def score_rule(table: ScoreTable, name: str, settings: Settings, spec: ColumnSpec) -> Rule:
    counts_by_question = table == "scores" and settings.get("pass_mark") is None
    measure = Measure(
        name=name,
        kind="cost" if table == "costs" else "label" if spec.test else "score",
        better=settings.get("better", "lower"),
        unit="rate" if spec.test or spec.column == EVERY_TRIAL else "plain",
        spec=spec,
        table=table,
        tolerance=settings.get("question_tolerance") if counts_by_question else None,
    )
    return Rule(
        name=measure.key,
        title=score_title(measure),
        check=_all_limits,
        measure=measure,
        scope=Scope.OVERALL,
        describe=partial(_describe, measure),
        settings=SETTINGS[table],
    )


def _all_limits(rule: Rule, figures: Figures, settings: Settings) -> Outcome:
    """The most urgent of the limits stands for the rule."""
    measure, pair = rule.measure, figures.pair(rule.measure)
    if not pair.in_both.any():
        return not_measured(Cause.NO_SCORES)
    gaps = int(pair.missing.sum())
    with_gaps = not_measured(NoResult(Cause.SCORE_GAPS, gaps=gaps))
    outcomes = dict(sorted(_limits(measure, figures, settings), key=lambda item: _urgency(item[1])))
    if not outcomes:
        # A pass or a fail can be filled in against the candidate, though a mean cannot.
        finding = PassMarkOnly(figures.means(measure).overall.change, settings["pass_mark"])
        return with_gaps if gaps and not figures.counting.fill_gaps else Outcome("pass", finding)
    parts = {key: outcome.comparison for key, outcome in outcomes.items() if outcome.comparison}
    outcome = replace(next(iter(outcomes.values())), parts=parts)
    if gaps and outcome.status != "block":
        return with_gaps
    needs_groups = measure.table == "scores" or bool(parts.keys() & _WORSENING.keys())
    return limits.if_grouped(figures, outcome) if needs_groups else outcome


def _urgency(outcome: Outcome) -> tuple[bool, bool, Fraction]:
    """A block comes first, and otherwise the limit that is nearest."""
    return (
        outcome.status != "block",
        outcome.comparison is None,
        outcome.comparison.room if outcome.comparison else Fraction(0),
    )


def _limits(measure: Measure, figures: Figures, settings: Settings) -> Iterator[tuple[str, Outcome]]:
    means, mean = figures.means(measure), limits.mean_score(figures, measure)
    given = {key: settings[key] for key in LIMITS if settings.get(key) is not None}
    if "max_worse" in given:
        # One limit holds for the mean and the group average, so the one that got worse by more stands for both.
        before, after = means.group_average
        is_average_worse = measure.worsening(after - before) > measure.worsening(means.overall.change)
        figure = limits.group_average(figures, measure) if is_average_worse else mean
        yield "max_worse", limits.worsening(figure, given["max_worse"])
    if "group_max_worse" in given:
        yield "group_max_worse", limits.worsening_in_any_group(figures, measure, lambda _: given["group_max_worse"])
    if "floor" in given:
        yield "floor", limits.bound(mean, "at least", given["floor"])
    if "ceiling" in given:
        yield "ceiling", limits.bound(mean, "at most", given["ceiling"])
    if "max_ratio" in given:
        yield "max_ratio", limits.ratio(mean, given["max_ratio"])
    if "alpha" in given:
        p_values = {group: p for (tested, group), p in figures.score_tests.items() if tested == measure}
        yield "alpha", limits.beyond_chance(figures, measure, p_values, given["alpha"])


def _describe(measure: Measure, settings: Settings) -> str:
    moves = "falls" if measure.better == "higher" else "rises"
    given = {key: number_text(settings[key]) for key in (*LIMITS, "pass_mark") if settings.get(key) is not None}
    by = {key: "at all" if text == "0" else f"by more than {text}" for key, text in given.items()}
    phrases = {
        "max_worse": f"{moves} {by.get('max_worse')}, overall or in the group average",
        "group_max_worse": f"{moves} {by.get('group_max_worse')} in any group",
        "floor": f"is below {given.get('floor')}",
        "ceiling": f"is above {given.get('ceiling')}",
        "alpha": f"{moves} by more than chance explains, overall or in a group (alpha {given.get('alpha')})",
        "max_ratio": f"is more than {given.get('max_ratio')} times the baseline's",
    }
    limited = "; or ".join(phrase for key, phrase in phrases.items() if key in given)
    mark = f"an answer passes with {given.get('pass_mark')} or {'more' if measure.better == 'higher' else 'less'}"
    if not limited:
        return f"a rule on pass rates does: {mark}"
    return f"{subject_of(measure)} {limited}" + (f" ({mark})" if "pass_mark" in given else "")
