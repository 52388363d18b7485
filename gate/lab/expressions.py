"""A rule's plain float comparison, spelled as Python that a reader can paste. The results are the rule's own."""

from collections.abc import Iterable
from fractions import Fraction

from gate.base.numbers import number_text
from gate.judge.three_ways import ThreeWays
from gate.measure.figures import Figures, Percentile
from gate.rules.definition import Comparison, RuleResult, Settings

_MOST_TERMS = 12


def in_python(ways: ThreeWays, figures: Figures, settings: Settings) -> dict[str, float]:
    """Each side that is more than a number, with its value, and then the test for a block, with its answer."""
    comparison = ways.in_floats
    value, bound = _sides(ways.decimal, comparison, figures, settings)
    sides = zip((value, bound), comparison.plain, strict=True)
    steps = {side: number for side, number in sides if " " in side}
    sign = "<" if comparison.must_be == "at least" else ">"
    return steps | {f"{value} {sign} {bound}": comparison.plain_status == "block"}


def literal(number: Fraction) -> str:
    """Python reads this as the nearest float."""
    text = number_text(number)
    return f"({text})" if "/" in text else text


def _sides(result: RuleResult, comparison: Comparison, figures: Figures, settings: Settings) -> tuple[str, str]:
    """A rule that is not spelled out here shows the two floats that it ends up with."""
    rule = result.name
    if result.parts:
        return _score_sides(result, comparison, figures, settings)
    if rule in ("latency_regression", "latency_ceiling"):
        return _latency_sides(figures, settings)
    groups, drop = figures.groups, settings.get("max_drop", 0)
    less = f" - {literal(drop)}" if drop else ""
    if rule == "macro_regression" and len(groups) <= _MOST_TERMS and not figures.counting.weights:
        return _mean(literal(own.candidate) for own in groups), _mean(literal(own.base) for own in groups) + less
    if rule in ("overall_regression", "group_regression") and not settings.get("per_group"):
        return literal(comparison.value), literal(comparison.bound + drop) + less
    return repr(comparison.plain[0]), repr(comparison.plain[1])


def _score_sides(result: RuleResult, comparison: Comparison, figures: Figures, settings: Settings) -> tuple[str, str]:
    key = next(key for key, part in result.parts.items() if part is comparison)
    pair = figures.pair(comparison.measure)
    if key == "group_max_worse" or len(figures.groups) > 1 or pair.in_both.sum() > _MOST_TERMS:
        return repr(comparison.plain[0]), repr(comparison.plain[1])
    before, after = (_mean(map(repr, run.means[pair.in_both].tolist())) for run in (pair.base, pair.candidate))
    limit = literal(settings[key])
    allowance = f" {'-' if comparison.must_be == 'at least' else '+'} {limit}" if settings[key] else ""
    bounds = {"max_worse": before + allowance, "max_ratio": f"{limit} * ({before})"}
    return after, bounds.get(key, repr(comparison.plain[1]))


def _latency_sides(figures: Figures, settings: Settings) -> tuple[str, str]:
    base, candidate = (figures.percentile(side, settings["percentile"]) for side in figures.paired.sides)
    assert candidate is not None
    if "max_ms" in settings:
        return _in_ms(candidate), repr(float(settings["max_ms"]))
    assert base is not None
    ratio = literal(settings["max_ratio"])
    if base.values.unit == candidate.values.unit:
        return repr(candidate.written), f"{ratio} * {base.written!r}"
    return _in_ms(candidate), f"{ratio} * {_in_ms(base)}"


def _in_ms(latency: Percentile) -> str:
    scale = latency.values.scale
    return repr(latency.written) if scale == 1 else f"({latency.written!r} * {literal(scale)})"


def _mean(numbers: Iterable[str]) -> str:
    terms = list(numbers)
    return f"({' + '.join(terms)}) / {len(terms)}"
