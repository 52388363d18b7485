"""What the gate would say of an edited policy and edited questions. The decision that it starts from is only read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gate.judge.decision import Decision
from gate.judge.engine import decide, judge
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
        """The unedited questions, once some policy has let the runs be compared."""

    @property
    def group_names(self) -> list[str]:
        paired = self.paired or (self.original.pairing and self.original.pairing.paired)
        return paired.group_names if paired else []

    def edit(self, name: str, field: str, value: str | None) -> None:
        """None, or the recorded value, undoes the edit."""
        assert self.paired is not None
        if value is None or value == questions.cells_of(self.paired, name)[field].recorded:
            self.edits.pop((name, field), None)
        else:
            self.edits[name, field] = value

    def result(self) -> Result:
        policy = self.draft.policy()
        mistakes = [
            *(policy.problem.examples if policy.problem else ()),
            *(f"{questions.subject(*cell)} {message}" for cell, message in questions.mistakes(self.edits).items()),
        ]
        return Result(
            policy=policy,
            decision=None if mistakes else self._decision(policy),
            mistakes=mistakes,
            policy_changes=[] if policy.problem else differences(self.original.policy, policy),
            question_changes=questions.described(self.paired, self.edits) if self.paired else [],
        )

    def _decision(self, policy: Policy) -> Decision:
        unedited = self._paired_under(policy)
        if unedited.figures is not None:
            self.paired = self.paired or unedited.figures.paired
            return judge(questions.edited(unedited.figures.paired, self.edits), policy)
        if self.paired is None or not self.edits:
            return unedited
        return replace(unedited, rules=apply_rules(policy, None, questions.edited(self.paired, self.edits)))

    def _paired_under(self, policy: Policy) -> Decision:
        """The files are paired again only where the edit could change whether they can be compared."""
        for known in (self.original, self._paired_last):
            if known.policy == policy or (known.figures and _terms(known.policy) == _terms(policy)):
                return known
        self._paired_last = decide(
            self.runs["baseline"], self.runs.get("candidate"), policy, self.runs.get("questions")
        )
        return self._paired_last


def _terms(policy: Policy) -> object:
    """All that pairing takes from a draft."""
    return policy.groups, policy.min_per_group, policy.unscored, set(policy.named_groups)
