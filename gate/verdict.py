"""Applying a policy's rules, and the verdict that follows. Nothing else in the product decides."""

from collections.abc import Iterable
from typing import Literal

from gate.metrics import Figures
from gate.rules import RULES
from gate.rules.definition import Outcome, RuleResult, Status, result_of

Verdict = Literal["pass", "block", "undecided"]

OFF = Outcome("off", "off", "", "the policy switches this rule off")


def apply_rules(figures: Figures) -> tuple[RuleResult, ...]:
    results = []
    for name, rule in RULES.items():
        if name in figures.policy.rules:
            results.append(result_of(rule, rule.judge(figures, figures.policy.rules[name])))
        elif name == "leak" and (outcome := rule.judge(figures, {})).stands_when_off:
            # Switching the rule off waives missing leak data, never a leak or a failed leak check.
            results.append(result_of(rule, outcome))
        elif rule.on_by_default:
            results.append(result_of(rule, OFF))
    return tuple(results)


def verdict_of(statuses: Iterable[Status]) -> Verdict:
    found = set(statuses)
    return "block" if "block" in found else "undecided" if "not_measured" in found else "pass"
