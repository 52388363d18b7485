"""One way of working a comparison out, and the workings of a rule under each arithmetic."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from gate.judge.decision import Decision
from gate.judge.three_ways import ARITHMETICS, three_ways
from gate.lab.expressions import in_python
from gate.rules.definition import Comparison, Status

_HOW = {
    "decimal": "The numbers as written, with no rounding.",
    "binary": "Each latency as the float that stores it, then no rounding.",
    "float": "Rounded after every step, as most scripts do. True means block.",
}


@dataclass(frozen=True, kw_only=True)
class Working:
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
    """For a rule that held a value against a limit."""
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
            python=in_python(ways, figures, policy.rules[rule]) if name == "float" else {},
        )
        for name, title in ARITHMETICS.items()
    }
    # No policy reads a score as a binary float, so that working would only repeat the decimals under a false name.
    return {name: own for name, own in workings.items() if name != "binary" or not ways.decimal.rule.measure.table}
