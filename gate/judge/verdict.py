"""Applying a policy's rules, and the verdict that follows from their results and from the problems."""

from collections.abc import Iterable
from typing import Literal

from gate.base.problems import Problem
from gate.measure.figures import Figures
from gate.pairing.table import Paired
from gate.policy.model import Policy
from gate.rules.definition import Rule, RuleResult
from gate.rules.outcomes import Cause, NoResult, Outcome, Status, not_measured
from gate.rules.questions import NO_LEAK, confirmed_leak, unread_leak, with_new_failures
from gate.runs.run import Run

Verdict = Literal["pass", "block", "undecided"]


def apply_rules(policy: Policy, figures: Figures | None, candidate: Paired | Run | None) -> tuple[RuleResult, ...]:
    """With no figures, the runs cannot be compared. `candidate` is whatever there is to look for leaks in."""
    results = {name: _result(rule, figures, policy) for name, rule in _in_play(policy, figures).items()}
    if figures and "leak" in policy.off and (unread := unread_leak(figures.paired)):
        results["leak"] = NO_LEAK.with_outcome(unread)
    if figures and (failing := figures.paired.uncompared.failing):
        results["critical_regression"] = with_new_failures(results["critical_regression"], failing)
    # A confirmed leak always blocks: with the rule off, beside gaps, and where nothing can be compared.
    if leak := confirmed_leak(candidate):
        results["leak"] = NO_LEAK.with_outcome(leak)
    return tuple(results.values())


def rules_on(paired: Paired, policy: Policy) -> tuple[RuleResult, ...]:
    """For an edited or a drawn table, where all that is asked is what would block."""
    return apply_rules(policy, Figures(paired, policy.counting), paired)


def _in_play(policy: Policy, figures: Figures | None) -> dict[str, Rule]:
    """A default rule that is off is listed too, so that readers see it. Runs of scores alone have no pass rate."""
    rules = {name: rule for name, rule in policy.definitions.items() if name in policy.rules or rule.on_by_default}
    if figures and not figures.paired.has_pass_rates and figures.paired.judges_questions:
        del rules["macro_regression"]
    return rules


def _result(rule: Rule, figures: Figures | None, policy: Policy) -> RuleResult:
    if rule.name not in policy.rules:
        return rule.with_outcome(Outcome("off", NoResult(Cause.OFF)))
    if figures is None:
        return rule.with_outcome(not_measured(Cause.INCOMPARABLE))
    # A question can regress by a score, so these two rules need no pass rate.
    follows_regressions = rule.name in ("critical_regression", "regression_count")
    has_results = figures.paired.judges_questions if follows_regressions else figures.paired.has_pass_rates
    if rule.measure.counts_passes and not has_results:
        return rule.with_outcome(not_measured(Cause.NO_RESULTS))
    return rule.judge(figures, policy.rules[rule.name])


def verdict_of(statuses: Iterable[Status], problems: Iterable[Problem] = ()) -> Verdict:
    statuses = set(statuses)
    if "block" in statuses:
        return "block"
    is_open = "not_measured" in statuses or any(problem.fatal or problem.stops_pass for problem in problems)
    return "undecided" if is_open else "pass"
