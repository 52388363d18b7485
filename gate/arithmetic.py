"""The same rules under three arithmetics: exact decimals, exact binary floats, and plain floats."""

from dataclasses import dataclass

from gate.metrics import Figures
from gate.rules import RULES
from gate.rules.definition import RuleResult, Status, result_of
from gate.verdict import Verdict, verdict_of

ARITHMETICS = {"decimal": "exact decimals", "binary": "exact binary floats", "float": "plain float arithmetic"}

_RATIO = "latency_regression"


@dataclass(frozen=True)
class ThreeWays:
    decimal: RuleResult
    binary: RuleResult

    def status(self, arithmetic: str) -> Status:
        if arithmetic == "float" and self.decimal.comparison and self.decimal.status != "not_measured":
            return self.decimal.comparison.plain_status
        return self.binary.status if arithmetic == "binary" else self.decimal.status


def three_ways(figures: Figures, results: tuple[RuleResult, ...]) -> list[ThreeWays]:
    """Only latencies are floats to begin with, so the other rules read the same in decimal and binary."""
    policy = figures.policy
    decimal, binary = (
        figures if reading == policy.read_as else Figures(figures.paired, policy.with_rule(_RATIO, read_as=reading))
        for reading in ("decimal", "binary")
    )
    return [ThreeWays(_again(decimal, result), _again(binary, result)) for result in results]


def verdicts(ways: list[ThreeWays]) -> dict[str, Verdict]:
    return {arithmetic: verdict_of(way.status(arithmetic) for way in ways) for arithmetic in ARITHMETICS}


def _again(figures: Figures, result: RuleResult) -> RuleResult:
    if result.comparison is None or result.comparison.unit != "ms":
        return result
    rule = RULES[result.name]
    return result_of(rule, rule.judge(figures, figures.policy.rules[rule.name]))
