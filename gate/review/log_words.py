"""Log entries in words."""

from collections.abc import Iterator, Sequence

from gate.base.display import listing, shorten
from gate.judge.decision import Decision
from gate.policy.changes import Difference, differences
from gate.present.tables import TextTable
from gate.review.log import Entry

_MOST_POLICIES = 3


def action(entry: Entry) -> str:
    if entry.question is not None:
        return f"{shorten(entry.question, 60)}: {entry.action}"
    return f"release, overriding {entry.verdict}" if entry.override else entry.action


def when(entry: Entry) -> str:
    return f"{entry.time[:10]} {entry.time[11:16]} UTC"


def who(entry: Entry) -> str:
    # Both are marked, so that nobody can type a name that looks signed in.
    return f"{shorten(entry.author, 60)} ({'signed in' if entry.signed_in else 'not signed in'})"


def summary(entry: Entry) -> str:
    return f"{action(entry)}, by {who(entry)}, {when(entry)}"


def note(entry: Entry) -> str:
    cause = f"{entry.action}: {entry.text}" if entry.text else entry.action
    return f"{cause}, by {who(entry)}"


def entries_table(entries: Sequence[Entry]) -> TextTable:
    return {
        "When": list(map(when, entries)),
        "Who": list(map(who, entries)),
        "What": list(map(action, entries)),
        "Why": [entry.text for entry in entries],
        "Verdict then": [f"{entry.verdict}, policy {entry.policy_sha256[:8]}" for entry in entries],
    }


def last_sign_off(decision: Decision, entries: Sequence[Entry]) -> list[str]:
    own = [entry for entry in entries if entry.question is None and _same_terms(decision, entry)]
    return [f"Signed off: {summary(entry)}" for entry in own[-1:]]


def other_policies(decision: Decision, entries: Sequence[Entry]) -> Iterator[str]:
    """A warning for each of the first other policies that these same runs were recorded under."""
    if decision.policy.problem:
        return
    others = {(e.policy_sha256, e.questions_sha256): e for e in entries if not _same_terms(decision, e)}
    for entry in list(others.values())[:_MOST_POLICIES]:
        earlier = entry.read_policy()
        unknown = Difference("possibly anything, as that policy can no longer be read", None)
        found = [unknown] if earlier.problem else differences(earlier, decision.policy)
        if entry.questions_sha256 != (questions := _questions(decision)):
            dropped = Difference("the question set was dropped", True)
            found.append(Difference("the question set", None) if questions else dropped)
        verdict, policy = entry.verdict.upper(), entry.policy_sha256[:8]
        parts = [f"These runs were recorded as {verdict} under policy {policy}, {when(entry)}."]
        for title, loosens in (("Loosened since", True), ("Changed", None), ("Tightened", False)):
            if texts := [difference.text for difference in found if difference.loosens is loosens]:
                parts.append(f"{title}: {listing(texts, most=6)}.")
        yield " ".join(parts)


def _questions(decision: Decision) -> str | None:
    return decision.inputs["questions"].sha256 if "questions" in decision.inputs else None


def _same_terms(decision: Decision, entry: Entry) -> bool:
    valid = decision.policy.problem is None
    return valid and (entry.policy_sha256, entry.questions_sha256) == (
        decision.policy.fingerprint,
        _questions(decision),
    )
