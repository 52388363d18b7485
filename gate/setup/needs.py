"""Whether a decision waits for something that a setup can settle."""

from gate.base.problems import Problem
from gate.judge.decision import Decision
from gate.judge.open_changes import CLEAR_CHANGE

_ABOUT_A_ROLE = ("unread_sheet", "unread_list", "one_run", "unknown_column")


def is_for_setup(problem: Problem) -> bool:
    """A clear change is first of all evidence, which the reader should see before any form."""
    return (bool(problem.policy_lines) or problem.kind in _ABOUT_A_ROLE) and problem.kind != CLEAR_CHANGE


def needs_setup(decision: Decision) -> bool:
    """An invalid policy is corrected first, since a setup starts from it."""
    is_unsettled = any(map(is_for_setup, decision.problems)) or any(rule.absent for rule in decision.rules)
    return is_unsettled and decision.policy.problem is None


def waits_for_setup(decision: Decision) -> bool:
    """It has nothing to show until then."""
    return needs_setup(decision) and decision.shown is None and decision.verdict == "undecided"
