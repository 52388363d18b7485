"""What a policy can say of rules for which the files hold nothing."""

from gate.base import toml_text
from gate.judge.decision import Decision


def ways_out(decision: Decision) -> list[tuple[str, str]]:
    """Each advice with its line. They follow the problems, which name any unread column that may hold the data."""
    lines = []
    if decision.lacks_groups and all(problem.field != "group" for problem in decision.problems):
        lines.append(("To judge all questions as one group, write at the top of the policy", 'groups = ["all"]'))
    if decision.waivable:
        off = toml_text.line("off", decision.policy.without(*decision.waivable).off)
        lines.append(("If these runs are not meant to measure that, write at the top of the policy", off))
    return lines
