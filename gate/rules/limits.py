"""The kinds of limit on a figure. Each holds for any measure, in that measure's own direction and unit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Literal

from gate.base.display import abridge, amounts, change_of, count, listing, moved, p_value, ratios, subject_of
from gate.base.measures import Measure
from gate.measure.means import Means
from gate.rules.definition import MAX_EVIDENCE, Comparison, Outcome
from gate.rules.scopes import Figure, mean_of


def worsening(measure: Measure, figure: Figure, allowed: Fraction) -> Outcome:
    """The candidate may be worse than the baseline by `allowed`."""
    assert figure.base is not None
    before, after = figure.base.exact, figure.candidate.exact
    step = -allowed if measure.better == "higher" else allowed
    comparison = Comparison(
        measure=measure,
        value=after,
        must_be="at least" if measure.better == "higher" else "at most",
        bound=before + step,
        plain=(figure.candidate.plain, figure.base.plain + float(step)),
    )
    no_allowance = "must not fall" if measure.better == "higher" else "must not rise"
    return Outcome(
        status=comparison.status,
        observed=change_of(measure, after - before, step),
        limit=f"limit {change_of(measure, step, after - before)}" if allowed else no_allowance,
        clause=f"{figure.subject} {moved(measure, before, after, comparison.bound)}",
        comparison=comparison,
    )


def bound(measure: Measure, figure: Figure, must_be: Literal["at least", "at most"], limit: Fraction) -> Outcome:
    """A floor or a ceiling for the candidate, whatever the baseline did."""
    value = figure.candidate
    comparison = Comparison(
        measure=measure, value=value.exact, must_be=must_be, bound=limit, plain=(value.plain, float(limit))
    )
    value_text, limit_text = amounts(measure, value.exact, limit)
    is_past = comparison.status == "block"
    if must_be == "at least":
        wanted, relation = f"at least {limit_text}", f"{'is below' if is_past else 'meets'} the floor of {limit_text}"
    else:
        wanted, relation = f"limit {limit_text}", f"is {'over' if is_past else 'within'} the {limit_text} ceiling"
    return Outcome(
        status=comparison.status,
        observed=f"{figure.label} {value_text}".strip(),
        limit=wanted,
        clause=f"{figure.subject} of {value_text} {relation}",
        comparison=comparison,
    )


def ratio(measure: Measure, figure: Figure, allowed: Fraction) -> Outcome:
    """The candidate may be `allowed` times the baseline."""
    assert figure.base is not None
    before, after = figure.base.exact, figure.candidate.exact
    plain_before, plain_after = figure.as_written or (figure.base.plain, figure.candidate.plain)
    comparison = Comparison(
        measure=measure,
        value=after,
        must_be="at most",
        bound=allowed * before,
        plain=(plain_after, float(allowed) * plain_before),
    )
    ratio_text, allowed_text = ratios(after / before if before > 0 else allowed, allowed)
    before_text, after_text, bound_text = amounts(measure, before, after, comparison.bound)
    relation = "over" if comparison.status == "block" else "within"
    return Outcome(
        status=comparison.status,
        observed=f"{figure.label} {ratio_text}".strip() if before > 0 else f"{before_text} → {after_text}",
        limit=f"limit {allowed_text}",
        clause=f"{figure.subject} went from {before_text} to {after_text}, {relation} the limit of {bound_text}",
        comparison=comparison,
    )


def worsening_in_any_group(measure: Measure, means: Means, allowed: Callable[[str], Fraction]) -> Outcome:
    """The group that is furthest past its limit, or nearest to it, stands for all."""
    excess = {group.name: measure.worsening(group.change) - allowed(group.name) for group in means.groups}
    ranked = sorted(means.groups, key=lambda group: -excess[group.name])
    over, name = [group.name for group in ranked if excess[group.name] > 0], ranked[0].name
    worst = worsening(measure, mean_of(ranked[0], f"{subject_of(measure)} of group {abridge(name, 50)}"), allowed(name))
    clause = worst.clause if over else f"no group is past its limit (nearest: {worst.clause})"
    if over[1:]:
        clause += f" ({count(len(over) - 1, 'other group is', 'other groups are')} past the limit too)"
    observed = f"{abridge(name, 20)} {worst.observed}"
    return replace(worst, observed=observed, clause=clause, evidence=tuple(over[:MAX_EVIDENCE]))


def beyond_chance(measure: Measure, means: Means, p_values: Mapping[str | None, float], alpha: Fraction) -> Outcome:
    """`p_values` are for the groups that are tested, and under None for all questions together."""
    changes = {None: means.overall.change} | {group.name: group.change for group in means.groups}
    worse = sorted((p, group or "") for group, p in p_values.items() if measure.worsening(changes[group]) > 0)
    clear = [group for p, group in worse if p < alpha]
    change, limit = change_of(measure, means.overall.change), "must not worsen beyond chance"
    smallest = f" ({p_value(worse[0][0], alpha)})" if worse else ""
    if not clear:
        clause = f"{subject_of(measure)} did not worsen beyond chance{smallest}"
        return Outcome(status="pass", observed=change, limit=limit, clause=clause)
    where = "" if "" in clear else f" in {listing([f'group {abridge(name, 50)}' for name in clear])}"
    return Outcome(
        status="block",
        observed=change if "" in clear else f"{abridge(clear[0], 20)} {change_of(measure, changes[clear[0]])}",
        limit=limit,
        clause=f"{subject_of(measure)} got worse{where} by more than chance explains{smallest}",
        evidence=tuple(filter(None, clear))[:MAX_EVIDENCE],
    )
