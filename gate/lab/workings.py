"""A rule's comparison, worked out under each arithmetic. The one in floats is spelled as Python, to paste and try."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from gate.base.numbers import number_text
from gate.judge.decision import Decision
from gate.judge.three_ways import ARITHMETICS, ThreeWays, three_ways
from gate.measure.figures import Figures, Percentile
from gate.rules.definition import RuleResult, Settings
from gate.rules.outcomes import Comparison, Status

_MOST_TERMS = 12
_HOW = {
    "decimal": "The numbers as written, with no rounding.",
    "binary": "Each latency as the float that stores it, then no rounding.",
    "float": "Rounded after every step, as most scripts do. True means block.",
}


@dataclass(frozen=True, kw_only=True)
class Working:
    """One way of working a comparison out."""

    title: str
    how: str
    status: Status
    comparison: Comparison | None = None
    """What is compared exactly."""
    python: Mapping[str, float] = field(default_factory=dict)
    """What is done in floats: each expression, and what Python makes of it."""


def disagree(workings: Iterable[Working]) -> bool:
    return len({working.status for working in workings}) > 1


def by_arithmetic(decision: Decision, rule: str) -> dict[str, Working]:
    """The workings of a rule that compared a value with a limit, by the keys of `ARITHMETICS`."""
    figures, policy = decision.figures, decision.policy
    assert figures is not None
    (ways,) = three_ways(figures, policy, tuple(result for result in decision.rules if result.name == rule))
    exact = {"decimal": ways.decimal.comparison, "binary": ways.binary.comparison}
    workings = {
        name: Working(
            title=title.capitalize(),
            how=_HOW[name],
            status=ways.status(name),
            comparison=exact.get(name),
            python=_in_python(ways, figures, policy.rules[rule]) if name == "float" else {},
        )
        for name, title in ARITHMETICS.items()
    }
    if ways.decimal.rule.measure.table:
        # No policy reads a score as a binary float, so that working would only repeat the decimals under a false name.
        del workings["binary"]
    return workings


def _in_python(ways: ThreeWays, figures: Figures, settings: Settings) -> dict[str, float]:
    """Expressions with their values: each side that takes any arithmetic, and then the test for a block.

    The values are the rule's own, so nothing is evaluated here.
    """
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
    """The value and its bound, as Python. A rule that is not spelled out here shows the two floats that it compares."""
    rule = result.name
    if result.parts:
        return _score_sides(result, comparison, figures, settings)
    if rule in ("latency_regression", "latency_ceiling"):
        return _latency_sides(figures, settings)
    groups, drop = figures.groups, settings.get("max_drop", 0)
    less = f" - {literal(drop)}" if drop else ""
    if rule == "macro_regression" and len(groups) <= _MOST_TERMS and not figures.counting.weights:
        return _mean(literal(group.candidate) for group in groups), _mean(
            literal(group.base) for group in groups
        ) + less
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
