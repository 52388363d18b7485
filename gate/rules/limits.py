"""The figures that rules look at, and the kinds of limit on them.

Each limit holds for any measure, in that measure's direction and unit.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Literal

import numpy as np

from gate.base.measures import Measure
from gate.measure.figures import Figures
from gate.measure.means import Slice
from gate.rules.outcomes import (
    MAX_EVIDENCE,
    Bound,
    Cause,
    ChanceTest,
    Comparison,
    Figure,
    Number,
    Outcome,
    Ratio,
    Scope,
    Worsening,
    not_measured,
)


def mean_of(measure: Measure, questions: Slice) -> Figure:
    base, candidate = (Number(mean, float(mean)) for mean in (questions.base, questions.candidate))
    return Figure(measure, base, candidate)


def mean_score(figures: Figures, measure: Measure) -> Figure:
    """With the floats that a plain sum of the questions' scores gives."""
    pair, exact = figures.pair(measure), figures.means(measure).overall
    before, after = (
        float(np.cumsum(run.means[pair.in_both])[-1]) / exact.questions for run in (pair.base, pair.candidate)
    )
    return Figure(measure, Number(exact.base, before), Number(exact.candidate, after))


def group_average(figures: Figures, measure: Measure) -> Figure:
    means = figures.means(measure)
    # Added one by one: from Python 3.12, sum() compensates for the rounding that this is meant to show.
    before = after = total = 0.0
    for weight, group in zip(map(float, means.weights), means.groups, strict=True):
        before += weight * float(group.base)
        after += weight * float(group.candidate)
        total += weight
    base, candidate = means.group_average
    scope = Scope.GROUP_AVERAGE if figures.measures_groups else Scope.ALL_QUESTIONS
    return Figure(measure, Number(base, before / total), Number(candidate, after / total), scope)


def worsening(figure: Figure, allowed: Fraction, other_groups_past: int = 0) -> Outcome:
    assert figure.base is not None
    is_better_higher = figure.measure.better == "higher"
    step = -allowed if is_better_higher else allowed
    comparison = Comparison(
        measure=figure.measure,
        value=figure.candidate.exact,
        must_be="at least" if is_better_higher else "at most",
        bound=figure.base.exact + step,
        plain=(figure.candidate.plain, figure.base.plain + float(step)),
    )
    return _outcome(Worsening(figure, comparison, other_groups_past))


def bound(figure: Figure, must_be: Literal["at least", "at most"], limit: Fraction) -> Outcome:
    value = figure.candidate
    comparison = Comparison(
        measure=figure.measure, value=value.exact, must_be=must_be, bound=limit, plain=(value.plain, float(limit))
    )
    return _outcome(Bound(figure, comparison))


def ratio(figure: Figure, allowed: Fraction) -> Outcome:
    assert figure.base is not None
    plain_before, plain_after = figure.as_written or (figure.base.plain, figure.candidate.plain)
    comparison = Comparison(
        measure=figure.measure,
        value=figure.candidate.exact,
        must_be="at most",
        bound=allowed * figure.base.exact,
        plain=(plain_after, float(allowed) * plain_before),
    )
    return _outcome(Ratio(figure, comparison, allowed))


def worsening_in_any_group(figures: Figures, measure: Measure, allowed: Callable[[str], Fraction]) -> Outcome:
    """The group that is furthest past its limit, or nearest to it, stands for all."""
    groups = figures.means(measure).groups
    excess = {group.name: measure.worsening(group.change) - allowed(group.name) for group in groups}
    worst, *_ = ranked = sorted(groups, key=lambda group: -excess[group.name])
    past = [group.name for group in ranked if excess[group.name] > 0]
    figure = mean_of(measure, worst)._replace(scope=Scope.EACH_GROUP, group=worst.name)
    return replace(worsening(figure, allowed(worst.name), len(past[1:])), evidence=tuple(past[:MAX_EVIDENCE]))


def beyond_chance(figures: Figures, measure: Measure, p_values: Mapping[str | None, float], alpha: Fraction) -> Outcome:
    """`p_values` are for the groups that are tested, and under None for all questions together."""
    means = figures.means(measure)
    changes = {None: means.overall.change} | {group.name: group.change for group in means.groups}
    worse = sorted(
        (name for name in p_values if measure.worsening(changes[name]) > 0),
        key=lambda name: (p_values[name], name or ""),
    )
    clear = [name for name in worse if p_values[name] < alpha]
    groups = list(filter(None, clear))
    named = [] if None in clear else groups
    test = ChanceTest(measure, changes[next(iter(named), None)], named, p_values[worse[0]] if worse else None, alpha)
    return Outcome("block" if clear else "pass", test, tuple(groups[:MAX_EVIDENCE]))


def if_grouped(figures: Figures, outcome: Outcome) -> Outcome:
    """With no groups, all questions are one. A fall in it blocks, but a fall in some real group would go unseen."""
    if figures.measures_groups or outcome.status == "block":
        return outcome
    return not_measured(Cause.NO_GROUPS, absent=True)


def _outcome(finding: Worsening | Bound | Ratio) -> Outcome:
    return Outcome(finding.comparison.status, finding, comparison=finding.comparison)
