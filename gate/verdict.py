"""Applying a policy's rules, and the verdict that follows. Nothing else in the product decides."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from gate.flags import YES
from gate.metrics import Figures
from gate.policy import Policy
from gate.problems import Problem, unaccounted
from gate.rules import RULES
from gate.rules.definition import MAX_EVIDENCE, Outcome, RuleResult, Status, not_measured, result_of
from gate.rules.questions import confirmed_leak
from gate.run import Run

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


def rules_without_rates(candidate: Run | None, policy: Policy) -> tuple[RuleResult, ...]:
    """A confirmed leak blocks even where nothing can be compared."""
    outcomes = dict.fromkeys(policy.off, OFF) | dict.fromkeys(policy.rules, not_measured("the runs cannot be compared"))
    if candidate is not None:
        rows = np.zeros(len(candidate), bool) if candidate.leak is None else candidate.leak == YES
        if ids := list(dict.fromkeys([*candidate.name_rows(rows, most=None), *candidate.leaked_aside])):
            outcomes["leak"] = confirmed_leak(ids[:MAX_EVIDENCE], len(ids))
    return tuple(result_of(rule, outcomes[name]) for name, rule in RULES.items() if name in outcomes)


def unjudged_quality(figures: Figures) -> Iterator[Problem]:
    """A pass says that the answers are no worse, so some rule must have looked at them."""
    if not any(RULES[name].judges_quality for name in figures.policy.rules):
        remedy = (
            'Take "macro_regression" out of off, or add another rule on pass rates, such as [rules.overall_regression].'
        )
        yield unaccounted("quality_not_judged", "", "no rule judges the quality of the answers", remedy)
    if not figures.paired.base.ok.any() and not figures.paired.candidate.ok.any():
        remedy = "Check the column and the test that ok is read by: runs like these cannot show a fall."
        yield unaccounted("nothing_passes", "", "no question passes in either run", remedy)


def verdict_of(statuses: Iterable[Status], problems: Iterable[Problem] = ()) -> Verdict:
    found = set(statuses)
    if "block" in found:
        return "block"
    is_open = "not_measured" in found or any(problem.fatal or problem.stops_pass for problem in problems)
    return "undecided" if is_open else "pass"
