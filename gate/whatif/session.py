"""What the gate would say of an edited policy and edited questions. The decision that it starts from is only read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from gate.base.display import sentence, shorten
from gate.base.measures import Measure
from gate.judge.decision import Decision
from gate.judge.engine import decide, judge, reviewed
from gate.judge.verdict import apply_rules
from gate.policy.changes import Difference, differences
from gate.policy.model import Policy
from gate.readers.inputs import Input
from gate.whatif import question_edits as questions
from gate.whatif.draft import Draft


@dataclass(frozen=True, eq=False)
class Result:
    policy: Policy
    decision: Decision | None
    """None while anything typed is invalid."""
    mistakes: list[str]
    policy_changes: list[Difference]
    question_changes: list[str]

    @property
    def edited(self) -> bool:
        return bool(self.mistakes or self.policy_changes or self.question_changes)


class WhatIf:
    def __init__(self, original: Decision, runs: Mapping[str, Input]) -> None:
        """`runs` are the files behind the decision, under "baseline", "candidate" and "questions"."""
        if original.policy.problem:
            raise ValueError("no part of an invalid policy is trusted, so it cannot be edited")
        self.original, self.runs = original, runs
        self.draft = Draft(original.policy)
        self.edits: dict[tuple[str, str], str] = {}
        self._paired_last = original
        self.paired = original.figures.paired if original.figures else None
        """The unedited questions, as the last policy that let the runs be compared read them."""

    @property
    def group_names(self) -> list[str]:
        paired = self.paired or (self.original.pairing and self.original.pairing.paired)
        return paired.group_names if paired else []

    @cached_property
    def unjudged(self) -> dict[str, Measure]:
        """The measures that the official policy only shows, the worst first."""
        return {name: own.measure for name, own in self.original.measures.items() if not own.judged}

    def edit(self, name: str, field: str, value: str | None) -> None:
        """None, or the recorded value, undoes the edit."""
        assert self.paired is not None
        cell = questions.cells_of(self.paired, name).get(field)
        if value is None or cell is None or value == cell.recorded:
            self.edits.pop((name, field), None)
        else:
            self.edits[name, field] = value

    def result(self) -> Result:
        policy = self.draft.policy()
        unedited = None if policy.problem else self._paired_under(policy)
        if unedited is not None and unedited.figures is not None:
            self.paired = unedited.figures.paired
        edits = questions.applicable(self.paired, self.edits) if self.paired else {}
        mistakes = [
            *(sentence(shorten(f"{self.draft.subject(key)} {error}", 300)) for key, error in policy.mistakes.items()),
            *(f"{questions.subject(*cell)} {message}." for cell, message in questions.mistakes(edits).items()),
        ]
        return Result(
            policy=policy,
            decision=None if unedited is None or mistakes else self._decision(unedited, policy, edits),
            mistakes=mistakes,
            policy_changes=[] if policy.problem else differences(self.original.policy, policy),
            question_changes=questions.described(self.paired, edits) if self.paired else [],
        )

    def _decision(self, unedited: Decision, policy: Policy, edits: questions.Edits) -> Decision:
        if self.paired is None or (not edits and unedited.policy == policy):
            return unedited
        edited = questions.edited(self.paired, edits)
        if unedited.figures is None:
            return replace(unedited, rules=apply_rules(policy, None, edited))
        return judge(edited, policy)

    def _paired_under(self, policy: Policy) -> Decision:
        """The files are paired again only where the edit could change how they are read, or whether they compare."""
        for known in (self.original, self._paired_last):
            if known.policy == policy or (known.figures and _terms(known.policy) == _terms(policy)):
                return known
        paired = decide(self.runs["baseline"], self.runs.get("candidate"), policy, self.runs.get("questions"))
        self._paired_last = reviewed(paired, self.original.review.source) if self.original.review else paired
        return self._paired_last


def _terms(policy: Policy) -> object:
    """All that reading and pairing take from a policy."""
    coverage = policy.groups, policy.min_per_group, set(policy.named_groups)
    # A ceiling states a score's scale, which settles a doubt about it.
    with_ceiling = {name for name, settings in policy.rules.items() if settings.get("ceiling") is not None}
    return policy.plan, coverage, with_ceiling, policy.unscored, policy.allowance, "leak" in policy.rules
