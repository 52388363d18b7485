"""The same rules under three arithmetics: exact decimals, exact binary floats, and plain floats."""

from dataclasses import dataclass, replace
from typing import get_args

from gate.base.measures import LATENCY
from gate.base.numbers import Reading
from gate.judge.verdict import Verdict, verdict_of
from gate.measure.figures import Figures
from gate.policy.model import Policy
from gate.rules.definition import RuleResult
from gate.rules.outcomes import Comparison, Status

ARITHMETICS = {"decimal": "exact decimals", "binary": "exact binary floats", "float": "plain float arithmetic"}


@dataclass(frozen=True)
class ThreeWays:
    decimal: RuleResult
    binary: RuleResult

    @property
    def in_floats(self) -> Comparison:
        """Of a rule's limits, one that plain floats break, or else the nearest."""
        assert self.decimal.comparison is not None
        limits = (self.decimal.comparison, *self.decimal.parts.values())
        return next((limit for limit in limits if limit.plain_status == "block"), limits[0])

    def status(self, arithmetic: str) -> Status:
        if arithmetic == "float" and self.decimal.comparison and self.decimal.status != "not_measured":
            return self.in_floats.plain_status
        return self.binary.status if arithmetic == "binary" else self.decimal.status


def three_ways(figures: Figures, policy: Policy, results: tuple[RuleResult, ...]) -> list[ThreeWays]:
    """A policy can read only latencies as binary floats, so the other rules are the same in decimal and binary."""
    decimal, binary = (
        figures
        if reading == figures.counting.read_as
        else Figures(figures.paired, replace(figures.counting, read_as=reading))
        for reading in get_args(Reading)
    )
    return [ThreeWays(_again(decimal, policy, result), _again(binary, policy, result)) for result in results]


def verdicts(ways: list[ThreeWays]) -> dict[str, Verdict]:
    return {arithmetic: verdict_of(way.status(arithmetic) for way in ways) for arithmetic in ARITHMETICS}


def _again(figures: Figures, policy: Policy, result: RuleResult) -> RuleResult:
    is_timed = result.comparison is not None and result.rule.measure == LATENCY
    return result.rule.judge(figures, policy.rules[result.name]) if is_timed else result
