"""When a leak leaves a candidate no sign-off but a hold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum

from gate.judge.decision import Decision
from gate.policy.model import Policy
from gate.runs.flags import equals


class LeakHold(Enum):
    CONFIRMED = (
        "This candidate leaked. A leak cannot be overridden, so it can only be held. Fix it, and evaluate again."
    )
    ON_RECORD = (
        "This candidate has a leak on record in the decision log. "
        "A leak cannot be overridden by reading the run another way, so it can only be held."
    )
    SEEN = (
        "This candidate showed a leak earlier in this session. "
        "A leak cannot be overridden by reading the run another way, so it can only be held."
    )
    POSSIBLE = (
        "This candidate may have leaked: no leak is confirmed, but one cannot be ruled out, so it can only be held. "
        "To lift that, settle the leak column in the policy, or evaluate again. Review says what is open."
    )


@dataclass(frozen=True)
class Candidate:
    sha256: str | None
    rows: Mapping[str, str]
    """What picks it out of a file that holds several runs."""

    @classmethod
    def chosen_by(cls, policy: Policy, sha256: str | None) -> "Candidate":
        # `both` only narrows a run's questions, so it makes no other candidate.
        return cls(sha256, policy.where.get("candidate", {}))

    @classmethod
    def of(cls, decision: Decision) -> "Candidate":
        return cls.chosen_by(decision.policy, decision.inputs["candidate"].sha256)

    def may_be(self, other: "Candidate") -> bool:
        """Two candidates in one file are surely apart only if they need different values in one column."""
        shared = self.rows.keys() & other.rows.keys()
        return self.sha256 == other.sha256 and all(_same_rows(self.rows[name], other.rows[name]) for name in shared)


def leak_hold(decision: Decision, recorded: Iterable[Candidate], seen: Iterable[Candidate]) -> LeakHold | None:
    """`recorded` and `seen` had a confirmed leak, in the log and before this visitor's eyes."""
    candidate = Candidate.of(decision)
    if "leak" in decision.reasons:
        return LeakHold.CONFIRMED
    if any(map(candidate.may_be, recorded)):
        return LeakHold.ON_RECORD
    if any(map(candidate.may_be, seen)):
        return LeakHold.SEEN
    return LeakHold.POSSIBLE if decision.may_have_leaked else None


def _same_rows(one: str, other: str) -> bool:
    """As in [where], letter case and spaces don't count, and "yes" picks the rows that "true" does."""
    return equals(one, other)
