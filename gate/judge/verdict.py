"""Applying a policy's rules, and the verdict that follows. Nothing else in the product decides."""

from collections.abc import Iterable, Iterator
from typing import Literal

from gate.base.problems import Problem, unaccounted
from gate.measure.figures import Figures
from gate.pairing.identity import first_sorted
from gate.pairing.table import Paired
from gate.policy.model import Policy
from gate.rules import RULES
from gate.rules.definition import MAX_EVIDENCE, Outcome, Rule, RuleResult, Settings, Status, not_measured
from gate.rules.questions import NO_LEAK, confirmed_leak, with_new_failures
from gate.rules.scores import has_limits
from gate.runs.flags import YES
from gate.runs.run import Run

Verdict = Literal["pass", "block", "undecided"]

_OFF = Outcome(status="off", observed="off", clause="the policy switches this rule off")
_NO_RESULTS = not_measured("nothing says which answers passed")
_INCOMPARABLE = not_measured("the runs cannot be compared")


def apply_rules(policy: Policy, figures: Figures | None, candidate: Paired | Run | None) -> tuple[RuleResult, ...]:
    """With no figures, the runs cannot be compared. `candidate` is whatever there is to look for leaks in."""
    results = {}
    is_scores_only = bool(figures and not figures.paired.has_pass_rates and figures.paired.judges_questions)
    for name, rule in policy.definitions.items():
        if name == "macro_regression" and is_scores_only:
            continue
        if name in policy.rules:
            results[name] = _judge(rule, figures, policy.rules[name])
        elif rule.on_by_default:
            results[name] = rule.with_outcome(_OFF)
    if figures and "leak" in policy.off and (doubt := NO_LEAK.judge(figures, {})).stands_when_off:
        results["leak"] = doubt
    if figures and (failing := figures.paired.outside.failing):
        results["critical_regression"] = with_new_failures(results["critical_regression"], failing)
    # A confirmed leak always blocks: with the rule off, beside gaps, and where nothing can be compared.
    if leak := _confirmed_leak(candidate):
        results["leak"] = NO_LEAK.with_outcome(leak)
    return tuple(results.values())


def rules_on(paired: Paired, policy: Policy) -> tuple[RuleResult, ...]:
    """For an edited or a drawn table, where all that is asked is what would block."""
    return apply_rules(policy, Figures(paired, policy.counting), paired)


def _judge(rule: Rule, figures: Figures | None, settings: Settings) -> RuleResult:
    if figures is None:
        return rule.with_outcome(_INCOMPARABLE)
    follows_regressions = rule.name in ("critical_regression", "regression_count")
    can_judge = figures.paired.judges_questions if follows_regressions else figures.paired.has_pass_rates
    return (
        rule.judge(figures, settings) if not rule.measure.counts_passes or can_judge else rule.with_outcome(_NO_RESULTS)
    )


def _confirmed_leak(candidate: Paired | Run | None) -> Outcome | None:
    run, ids, total = candidate, [], 0
    if isinstance(candidate, Paired):
        leaked = candidate.ids.filter(candidate.leaked(candidate.candidate))
        run, ids, total = candidate.candidate.run, first_sorted(leaked, MAX_EVIDENCE), len(leaked)
    elif candidate is not None and candidate.leak is not None:
        ids = list(dict.fromkeys(candidate.name_rows(candidate.leak == YES, most=None)))
        total = len(ids)
    aside = [name for name in run.leaked_aside if name not in ids] if isinstance(run, Run) else []
    aside += candidate.outside.leaked if isinstance(candidate, Paired) else ()
    return confirmed_leak([*ids, *aside], total + len(aside)) if ids or aside else None


def unjudged_quality(policy: Policy, figures: Figures) -> Iterator[Problem]:
    """A pass says that the answers are no worse, so some rule must have looked at them."""
    on_scores = any(rule.judges_quality and has_limits(policy.rules[rule.name]) for rule in policy.scores)
    on_results = any(RULES[name].judges_quality for name in policy.rules if name in RULES)
    # Runs with no result at all have a problem of their own.
    if not on_scores and not on_results and figures.paired.judges_questions:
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
