"""From a click to the decision log, for reviews and sign-offs alike.

Streamlit drops a click whose button is not drawn again. So the click only leaves a submission in the session, and the
frame stores it or says why not, whatever the page then shows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import streamlit as st

from gate.base.display import shorten
from gate.judge.decision import Decision
from gate.present.markup import tag
from gate.review.log import Author, Log, LogError, Seen
from gate.ui import access, author, scripts, show


@dataclass(frozen=True)
class Subject:
    """What a form is filled in for. A submission carries it, so it can land on nothing else."""

    terms: str
    question: str | None
    """None for a sign-off."""

    @classmethod
    def of(cls, decision: Decision | None, question: str | None = None) -> "Subject":
        if decision is None:
            return cls("", question)
        # Reviews change the verdict, so only a sign-off is tied to it.
        verdict = (decision.verdict, decision.reasons) if question is None else None
        hashes = [source.sha256 for source in decision.inputs.values()]
        return cls(repr((verdict, decision.policy.fingerprint, hashes)), question)

    def key(self, *parts: object) -> str:
        """For a widget. It is the same after a restart, so what the browser holds still finds its widget."""
        return f"form_{sha256(ascii((self, parts)).encode()).hexdigest()}"


@dataclass(frozen=True)
class Submission:
    subject: Subject
    text: str
    write: Callable[[Log, Author], None]
    """Raises LogError, or else leaves the form ready for what comes next."""


@dataclass(frozen=True)
class Outcome:
    subject: Subject
    text: str
    refusal: str | None


def seen(subject: Subject, on_record: Seen, *, has_draft: bool = False) -> Seen:
    """What was on record when the form was opened, or last submitted.

    Typing reruns the page, and so does a click. What such a run shows came too late to be read, so it does not count.
    """
    pinned: dict[Subject, Seen] = st.session_state.setdefault("_seen_entries", {})
    if st.session_state.get("_open_form") != subject and not has_draft:
        pinned.pop(subject, None)
    st.session_state["_open_form"] = subject
    return pinned.setdefault(subject, on_record)


def button(label: str, key: str, submit: Callable[[], None], **looks: Any) -> bool:
    """True for a click that started the session, as after a restart. It had no callback, so the form must submit it."""
    return st.button(label, key=key, on_click=submit, **looks) and outcome() is None


def leave(submission: Submission) -> None:
    st.session_state["_submission"] = submission


def store(decision: Decision | None) -> bool:
    """Writes what was just submitted, if anything. True if it is in the log."""
    state = st.session_state
    submission: Submission | None = state.get("_submission")
    if submission is None:
        return False
    state["_outcome"] = result = Outcome(submission.subject, submission.text, _refusal_of(submission, decision))
    state.get("_seen_entries", {}).pop(submission.subject, None)
    # Only now, so that a run which is cut short leaves it to the next.
    state.pop("_submission", None)
    return result.refusal is None


def outcome() -> Outcome | None:
    """Of the last submission. It outlasts its run, which the second click of a double click replaces at once."""
    last: Outcome | None = st.session_state.get("_outcome")
    return last


def show_refusal(subject: Subject, within: str) -> None:
    """`within` is the key of the container that has to be in view with it."""
    if (last := outcome()) and last.refusal and last.subject == subject:
        show.note(last.refusal, "block")
        scripts.scroll_to(within, when=last.refusal)


def is_on_a_sample() -> bool:
    return bool(st.session_state.get("_label"))


def _refusal_of(submission: Submission, decision: Decision | None) -> str | None:
    granted, question = access.current(), submission.subject.question
    lead = "Not recorded." if question is None else f"Not recorded, for {shorten(question, 60)}."
    if granted.log is None:
        return _hand_back(f"{lead} {granted.refusal}", submission.text)
    if submission.subject != Subject.of(decision, question):
        what = ", or a review changed the verdict. Check it again." if question is None else ". Read it again."
        return _hand_back(f"{lead} The files or the policy changed{what}", submission.text)
    try:
        submission.write(granted.log, author.current())
    except LogError as error:
        return f"{lead} {error}"
    return None


def _hand_back(refusal: str, text: str) -> str:
    """Its form will not be drawn again to show the refusal, so that is shown here, with the text."""
    written = tag("div", tag("b", "You wrote: "), text, classes="pg-text") if text else None
    with st.container(key="handed_back"):
        show.note(tag("div", refusal, written), "block")
        scripts.scroll_to("handed_back", when=refusal)
    return refusal
