"""Log entries in words."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from gate.base.display import shorten
from gate.base.names import ROLE_WORDS
from gate.judge.decision import Decision
from gate.policy.changes import Difference, by_direction, differences
from gate.present.tables import TextTable
from gate.review.answer import RESULT_WORDS
from gate.review.findings import Recorded, latest
from gate.review.log import Entry

_MOST_POLICIES = 3


def action(entry: Entry) -> str:
    return f"{_action(entry)} (on a sample)" if entry.on_a_sample else _action(entry)


def _action(entry: Entry) -> str:
    if entry.question is not None:
        return f"{shorten(entry.question, 60)}: {entry.action}"
    return f"release, overriding {entry.verdict}" if entry.override else entry.action


def when(entry: Entry) -> str:
    return f"{entry.time[:10]} {entry.time[11:16]} UTC"


def who(entry: Entry | Recorded) -> str:
    # Both are marked, so that nobody can type a name that looks signed in.
    return f"{shorten(entry.author, 60)} ({'signed in' if entry.signed_in else 'not signed in'})"


def summary(entry: Entry) -> str:
    return f"{action(entry)}, by {who(entry)}, {when(entry)}"


def note(entry: Entry) -> str:
    cause = f"{entry.action}: {entry.text}" if entry.text else entry.action
    return f"{cause}, by {who(entry)}"


def reviews(recorded: Sequence[Recorded], titles: Mapping[str, str], *, with_reasons: bool) -> Iterator[str]:
    """A line for each time that a question was reviewed. `titles` names the sides, in the order of the screen."""
    before: dict[tuple[str, ...], str] = {}
    for (_, name, reason), found in groupby(recorded, lambda own: (own.time, who(own), own.reason)):
        standing = sorted(latest(found), key=lambda own: list(titles).index(own.side))
        changed = [own for own in standing if own.value != before.get(own.cell, own.judged)]
        before |= {own.cell: own.value for own in standing}
        # Whoever confirmed the baseline alone had another candidate's answer beside it.
        if not changed and all(own.side == "base" for own in standing):
            continue
        unchanged = "Agreed with the judge" if all(own.agrees for own in standing) else "Kept as corrected"
        why = f" “{reason}”" if reason and with_reasons else ""
        yield f"{'; '.join(_change(own, titles[own.side]) for own in changed) or unchanged}, by {name}.{why}"


def reviews_by_id(recorded: Sequence[Recorded]) -> dict[str, str]:
    """The corrections that stand on each question, or that it was read and needed none."""
    changes: dict[str, list[str]] = {own.question: [] for own in recorded if own.side == "candidate"}
    for own in latest(recorded):
        if not own.agrees:
            changes.setdefault(own.question, []).append(_change(own, ROLE_WORDS[own.side].capitalize()))
    return {question: "; ".join(own) or "Agreed with the judge" for question, own in changes.items()}


def _change(found: Recorded, title: str) -> str:
    answer = f"{title}, trial {shorten(found.trial, 20)}" if found.trial else title
    if found.field == "leak":
        return f"{answer}: leak confirmed"
    before, after = (RESULT_WORDS.get(own, own) or "unscored" for own in (found.judged, found.value))
    score = "" if found.field == "ok" else f"{found.field} "
    return f"{answer}: {score}" + (f"put back to {after}" if found.agrees else f"corrected from {before} to {after}")


def _verdict_then(entry: Entry) -> str:
    review = (
        f" after review {entry.reviews_sha256[:8]} ({entry.verdict_as_judged} as judged)"
        if entry.reviews_sha256
        else ""
    )
    return f"{entry.verdict}{review}, policy {entry.policy_sha256[:8]}"


def entries_table(entries: Sequence[Entry]) -> TextTable:
    return {
        "When": list(map(when, entries)),
        "Who": list(map(who, entries)),
        "What": list(map(action, entries)),
        "Why": [entry.text for entry in entries],
        "Verdict then": [_verdict_then(entry) for entry in entries],
    }


def last_sign_off(decision: Decision, entries: Sequence[Entry]) -> list[str]:
    own = [entry for entry in entries if entry.question is None and _same_terms(decision, entry)]
    return [_sign_off_line(decision, entry) for entry in own[-1:]]


def _sign_off_line(decision: Decision, entry: Entry) -> str:
    if entry.verdict == decision.verdict and set(decision.reasons) <= set(entry.reasons):
        return f"Signed off: {summary(entry)}"
    how = "for other reasons" if entry.verdict == decision.verdict else f"not {decision.verdict.upper()}"
    return f"Sign off again: the last sign-off was made on {entry.verdict.upper()}, {how} ({summary(entry)})."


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
        since = by_direction(found, {"Loosened since": True, "Changed": None, "Tightened": False})
        yield " ".join([f"These runs were recorded as {verdict} under policy {policy}, {when(entry)}.", *since])


def _questions(decision: Decision) -> str | None:
    return decision.inputs["questions"].sha256 if "questions" in decision.inputs else None


def _same_terms(decision: Decision, entry: Entry) -> bool:
    valid = decision.policy.problem is None
    return valid and (entry.policy_sha256, entry.questions_sha256) == (
        decision.policy.fingerprint,
        _questions(decision),
    )
