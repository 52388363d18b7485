"""Log entries in words."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from gate.base.display import shorten
from gate.base.measures import LEAK, OK, Measure
from gate.base.names import ROLE_WORDS, SIDES
from gate.judge.decision import Decision
from gate.pairing.answer_hashes import texts_of
from gate.pairing.corrections import Cells
from gate.policy.changes import Difference, by_direction, differences
from gate.present.tables import TextTable
from gate.review.answer import RESULT_WORDS, value_text
from gate.review.entry import Author
from gate.review.log import NOTE, Entry
from gate.review.reviewed import Reviewed

_MOST_POLICIES = 3


def action(entry: Entry) -> str:
    return f"{_action(entry)} (on a sample)" if entry.on_a_sample else _action(entry)


def _action(entry: Entry) -> str:
    if entry.question is not None:
        return f"{shorten(entry.question, 60)}: {entry.action}"
    return f"release, overriding {entry.verdict}" if entry.override else entry.action


def when(entry: Entry) -> str:
    return f"{entry.time[:10]} {entry.time[11:16]} UTC"


def summary(entry: Entry) -> str:
    return f"{action(entry)}, by {entry.who}, {when(entry)}"


def note(entry: Entry) -> str:
    cause = ": ".join(filter(None, ["" if entry.action == NOTE else entry.action, entry.text]))
    return f"{cause}, by {entry.who}"


def reviews(reviewed: Reviewed, question: str, titles: Mapping[str, str], *, with_reasons: bool) -> Iterator[str]:
    """A line for each time that a question was reviewed. `titles` names the sides, in the order of the screen."""
    if (review := reviewed.official.review) is None:
        return
    every = review.placed.every
    found = every.where(every.question == pc.index(review.ids, question).as_py())
    before: dict[tuple[int, int], float] = {}
    for (_, name, reason), places in groupby(range(len(found)), lambda own: _signed(reviewed, int(found.review[own]))):
        made = found.where(np.array(list(places))).last_for_each()
        cells = list(zip(made.answer.tolist(), made.field.tolist(), strict=True))
        is_new = made.value != [before.get(cell, judged) for cell, judged in zip(cells, made.judged, strict=True)]
        # The run said "no leak" all along, but it took a person to settle the doubt.
        is_new |= made.is_of(LEAK) & [cell not in before for cell in cells]
        before |= zip(cells, made.value, strict=True)
        # Whoever confirmed the baseline alone had another candidate's answer beside it.
        if not is_new.any() and not made.is_candidate.any():
            continue
        changes = [own for side in titles for own in _changes(reviewed, made.where(is_new).on(side), titles[side])]
        unchanged = "Kept as corrected" if made.is_corrected.any() else "Agreed with the judge"
        why = f" “{reason}”" if reason and with_reasons else ""
        yield f"{'; '.join(changes) or unchanged}, by {name}.{why}"


def reviews_by_id(reviewed: Reviewed) -> dict[str, str]:
    """The corrections that stand on each question, or that it was read and needed none."""
    if (review := reviewed.official.review) is None:
        return {}
    changes: dict[str, list[str]] = {question: [] for question in reviewed.statuses}
    for side in SIDES:
        found = review.cells.where(review.cells.is_corrected).on(side)
        words = _changes(reviewed, found, ROLE_WORDS[side].capitalize())
        for question, own in zip(review.ids.take(found.question).to_pylist(), words, strict=True):
            changes.setdefault(question, []).append(own)
    return {question: "; ".join(own) or "Agreed with the judge" for question, own in changes.items()}


def _signed(reviewed: Reviewed, number: int) -> tuple[str, str, str]:
    """When, by whom and why."""
    reviewer, reason = (reviewed.table[name][number].as_py() for name in ("reviewer", "reason"))
    if row := reviewed.logged.get(number):
        return row["time"], str(Author(reviewer, bool(row["signed_in"]))), reason
    return "", f"{shorten(reviewer, 60) or 'someone'} (in the reviews file)", reason


def _changes(reviewed: Reviewed, found: Cells, title: str) -> list[str]:
    """Of one side."""
    if not len(found):
        return []
    run = reviewed.as_judged.reviewable_runs["candidate" if found.is_candidate[0] else "base"]
    trials = texts_of(run.columns, "trial", found.row).to_pylist()
    return [
        (f"{title}, trial {shorten(trial, 20)}: " if trial else f"{title}: ") + _change(found.measures[field], *values)
        for trial, field, *values in zip(trials, found.field, found.judged, found.value, strict=True)
    ]


def _change(measure: Measure, judged: float, value: float) -> str:
    if measure == LEAK:
        return "leak confirmed" if value else "did not leak"
    before, after = (RESULT_WORDS.get(own := value_text(measure, it), own) or "unscored" for it in (judged, value))
    score = "" if measure == OK else f"{measure.name} "
    return score + (f"put back to {after}" if judged == value else f"corrected from {before} to {after}")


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
        "Who": [str(entry.who) for entry in entries],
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
