"""The kinds of limit on a figure. Each holds for any measure, in that measure's own direction and unit."""

from fractions import Fraction
from typing import Literal

from gate.base.display import amounts, change_of, ratios
from gate.base.measures import Measure
from gate.rules.definition import Comparison, Outcome
from gate.rules.scopes import Figure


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
    before_text, after_text, _ = amounts(measure, before, after, comparison.bound)
    moved = f"{'fell' if after < before else 'rose'} from {before_text} to {after_text}"
    no_allowance = "must not fall" if measure.better == "higher" else "must not rise"
    return Outcome(
        status=comparison.status,
        observed=change_of(measure, after - before, step),
        limit=f"limit {change_of(measure, step, after - before)}" if allowed else no_allowance,
        clause=f"{figure.subject} {moved if after != before else f'stayed at {after_text}'}",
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
