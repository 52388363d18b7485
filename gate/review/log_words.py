"""What is on record, in words: the reviews, the notes, the sign-offs, and the policies that came before this one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from gate.base.display import from_to, listing, shorten
from gate.base.measures import LEAK, OK, Measure
from gate.base.names import ROLE_WORDS, SIDES
from gate.judge.decision import Decision
from gate.pairing.answer_hashes import texts_of
from gate.pairing.reviews import AppliedReviews
from gate.policy.changes import Difference, by_direction, differences
from gate.policy.model import Policy
from gate.present.tables import TextTable
from gate.review.choice import RESULT_WORDS, value_text
from gate.review.log import NOTE, Author, Entry, question_set_hash
from gate.review.reviewed import Reviewed

_MOST_POLICIES = 3
_AGREED = "Agreed with the judge"


# Reviews


def reviews(reviewed: Reviewed, question: str, titles: Mapping[str, str], *, with_reasons: bool) -> Iterator[str]:
    """A line for each time that a question was reviewed. `titles` names the sides, in the order of the screen."""
    earlier: dict[tuple[int, int], float] = {}
    for reviewer, reason, values in _choices_on(reviewed, question):
        keys = list(zip(values.answer.tolist(), values.field.tolist(), strict=True))
        is_new = values.value != [earlier.get(key, judged) for key, judged in zip(keys, values.judged, strict=True)]
        # A first "did not leak" is news even if the run said so too, since it settles a doubt.
        is_new |= values.is_of(LEAK) & [key not in earlier for key in keys]
        earlier |= zip(keys, values.value, strict=True)
        # A choice that only confirms the baseline was made beside another candidate, and says nothing of this one.
        if not is_new.any() and not values.is_candidate.any():
            continue
        changes = [text for side in titles for text in _changes(reviewed, values.where(is_new), side, titles[side])]
        outcome = "; ".join(changes) or ("Kept as corrected" if values.is_corrected.any() else _AGREED)
        yield f"{outcome}, by {reviewer}. “{reason}”" if reason and with_reasons else f"{outcome}, by {reviewer}."


def reviews_by_id(reviewed: Reviewed) -> dict[str, str]:
    """The corrections that stand on each question, or that it was read and needed none."""
    if (review := reviewed.official.review) is None:
        return {}
    corrected = review.applied.where(review.applied.is_corrected)
    changes: dict[str, list[str]] = {question: [] for question in reviewed.statuses}
    for side in SIDES:
        questions = review.ids.take(corrected.on(side).question).to_pylist()
        texts = _changes(reviewed, corrected, side, ROLE_WORDS[side].capitalize())
        for question, text in zip(questions, texts, strict=True):
            changes.setdefault(question, []).append(text)
    return {question: "; ".join(texts) or _AGREED for question, texts in changes.items()}


def _choices_on(reviewed: Reviewed, question: str) -> Iterator[tuple[str, str, AppliedReviews]]:
    """Each choice's reviewer, reason and values, oldest first. Its rows are neighbours with one signature."""
    if (review := reviewed.official.review) is None:
        return
    every = review.placed.every
    values = every.where(every.question == pc.index(review.ids, question).as_py())
    signatures = [_signature(reviewed, number) for number in values.review.tolist()]
    for (_, reviewer, reason), places in groupby(range(len(values)), signatures.__getitem__):
        yield reviewer, reason, values.where(np.array(list(places))).last_for_each()


def _signature(reviewed: Reviewed, number: int) -> tuple[str, str, str]:
    """When a review was made, by whom and why."""
    reviewer, reason = (reviewed.table[name][number].as_py() for name in ("reviewer", "reason"))
    if row := reviewed.logged.get(number):
        return row["time"], str(Author(reviewer, bool(row["signed_in"]))), reason
    return "", f"{shorten(reviewer, 60) or 'someone'} (in the reviews file)", reason


def _changes(reviewed: Reviewed, values: AppliedReviews, side: str, title: str) -> Iterator[str]:
    """One text for each of the values that are on this side."""
    if not len(values := values.on(side)):
        return
    trials = texts_of(reviewed.as_judged.reviewable_runs[side].columns, "trial", values.row).to_pylist()
    for trial, field, judged, value in zip(trials, values.field, values.judged, values.value, strict=True):
        change = _change(values.measures[field], judged, value)
        yield f"{title}, trial {shorten(trial, 20)}: {change}" if trial else f"{title}: {change}"


def _change(measure: Measure, judged: float, value: float) -> str:
    if measure == LEAK:
        return "leak confirmed" if value else "did not leak"
    before, after = _value_word(measure, judged), _value_word(measure, value)
    change = f"put back to {after}" if judged == value else f"corrected {from_to(before, after)}"
    return change if measure == OK else f"{measure.name} {change}"


def _value_word(measure: Measure, value: float) -> str:
    text = value_text(measure, value)
    return RESULT_WORDS.get(text, text) or "unscored"


# Notes and sign-offs


def when(entry: Entry) -> str:
    return f"{entry.time[:10]} {entry.time[11:16]} UTC"


def summary(entry: Entry) -> str:
    return f"{_action(entry)}, by {entry.who}, {when(entry)}"


def note(entry: Entry) -> str:
    cause = "" if entry.action == NOTE else entry.action_word
    return f"{': '.join(filter(None, [cause, entry.text]))}, by {entry.who}"


def entries_table(entries: Sequence[Entry]) -> TextTable:
    return {
        "When": list(map(when, entries)),
        "Who": [str(entry.who) for entry in entries],
        "What": list(map(_action, entries)),
        "Why": [entry.text for entry in entries],
        "Verdict then": list(map(_verdict_then, entries)),
    }


def last_sign_off(decision: Decision, entries: Sequence[Entry]) -> list[str]:
    """One line, or none if nobody has signed off under this policy and question set."""
    sign_offs = [entry for entry in entries if entry.question is None and _has_same_terms(decision, entry)]
    if not sign_offs:
        return []
    last = sign_offs[-1]
    then, now = last.verdict.upper(), decision.verdict.upper()
    if last.verdict != decision.verdict:
        return [f"Sign off again: the last sign-off was made on {then}, not {now} ({summary(last)})."]
    if not set(decision.reasons) <= set(last.reasons):
        return [f"Sign off again: the last sign-off was made on {then}, for other reasons ({summary(last)})."]
    return [f"Signed off: {summary(last)}"]


def _action(entry: Entry) -> str:
    action = entry.action_word
    if entry.question is not None:
        action = f"{shorten(entry.question, 60)}: {action}"
    elif entry.override:
        action = f"{action}, overriding {entry.verdict}"
    return f"{action} (on a sample)" if entry.on_a_sample else action


def _verdict_then(entry: Entry) -> str:
    verdict, policy = entry.verdict, entry.policy_sha256[:8]
    if not entry.reviews_sha256:
        return f"{verdict}, policy {policy}"
    return f"{verdict} after review {entry.reviews_sha256[:8]} ({entry.verdict_as_judged} as judged), policy {policy}"


# Earlier policies


def other_policies(decision: Decision, entries: Sequence[Entry]) -> Iterator[str]:
    """A warning for each of the first few other policies that these same runs were recorded under."""
    if decision.policy.problem:
        return
    others = (entry for entry in entries if not _has_same_terms(decision, entry))
    latest = {(entry.policy_sha256, entry.questions_sha256): entry for entry in others}
    for entry in list(latest.values())[:_MOST_POLICIES]:
        verdict, policy = entry.verdict.upper(), entry.policy_sha256[:8]
        headings = {"Loosened since": True, "Changed": None, "Tightened": False}
        since = by_direction(_changes_since(entry, decision), headings)
        yield " ".join([f"These runs were recorded as {verdict} under policy {policy}, {when(entry)}.", *since])


def loosened(policy: Policy, others: Mapping[str, Policy]) -> list[str]:
    """A warning if the policy replaces a stricter one among these files, even one that no entry was recorded under.

    It follows `replaces` back step by step, so that a small second edit does not hide a loosening in the first.
    """
    unvisited = {other.fingerprint: (name, other) for name, other in others.items() if not other.problem}
    earlier = policy
    while not policy.problem and earlier.replaces in unvisited:
        name, earlier = unvisited.pop(earlier.replaces)
        if texts := [change.text for change in differences(earlier, policy) if change.loosens]:
            return [f"This policy replaces {shorten(name)}, which is stricter. Loosened: {listing(texts, most=6)}."]
    return []


def _changes_since(entry: Entry, decision: Decision) -> list[Difference]:
    earlier, questions = entry.read_policy(), question_set_hash(decision)
    if earlier.problem:
        changes = [Difference("possibly anything, as that policy can no longer be read", None)]
    else:
        changes = differences(earlier, decision.policy)
    if entry.questions_sha256 == questions:
        return changes
    if questions:
        return [*changes, Difference("the question set", None)]
    return [*changes, Difference("the question set was dropped", True)]


def _has_same_terms(decision: Decision, entry: Entry) -> bool:
    """Whether the entry was made under this decision's policy and question set."""
    if decision.policy.problem:
        return False
    return entry.policy_sha256 == decision.policy.fingerprint and entry.questions_sha256 == question_set_hash(decision)
