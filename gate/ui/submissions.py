"""From a click to the decision log, for reviews and sign-offs alike.

Streamlit drops a click whose button is not drawn again. So the click only leaves a submission in the session, and the
frame stores it or says why not, whatever the page then shows.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gate.base.display import shorten
from gate.judge.decision import Decision
from gate.present.markup import tag
from gate.review.log import LogError, Seen
from gate.ui import access, internals, session, show
from gate.ui.session import Receipt, Subject, Submission


def seen(subject: Subject, on_record: Seen, *, has_draft: bool = False) -> Seen:
    """What was on record when the form was opened, or last submitted.

    Typing reruns the page, and so does a click. A colleague's entry that first shows in such a run came too late to be
    read, so it does not count as seen.
    """
    state = session.current()
    if state.open_form != subject and not has_draft:
        state.seen_on_record.pop(subject, None)
    state.open_form = subject
    return state.seen_on_record.setdefault(subject, on_record)


def button(label: str, key: str, submit: Callable[[], None], **looks: Any) -> bool:
    """True for a click that started the session, as after a restart. It had no callback, so the form must submit it."""
    return st.button(label, key=key, on_click=submit, **looks) and session.current().receipt is None


def store(decision: Decision | None) -> bool:
    """Writes what was just submitted, if anything. True if it is in the log."""
    if (submission := session.current().submission) is None:
        return False
    receipt = _write(submission, decision)
    # It is cleared only now, so that a run which is cut short leaves it to the next.
    state = session.current()
    state.receipt, state.submission = receipt, None
    state.seen_on_record.pop(submission.subject, None)
    return receipt.refusal is None


def show_refusal(subject: Subject, within: str) -> None:
    """`within` is the key of the container that has to be in view with it."""
    if (last := session.current().receipt) and last.refusal and last.subject == subject:
        show.note(last.refusal, "block")
        internals.scroll_to(within, when=last.refusal)


def is_on_a_sample() -> bool:
    return bool(session.current().choice.label)


def _write(submission: Submission, decision: Decision | None) -> Receipt:
    granted, subject = access.current(), submission.subject
    if subject.question is None:
        lead = "Not recorded."
        changed = "The files or the policy changed, or a review changed the verdict. Check it again."
    else:
        lead = f"Not recorded, for {shorten(subject.question, 60)}."
        changed = "The files or the policy changed. Read it again."
    if granted.log is None:
        return _hand_back(submission, f"{lead} {granted.refusal}")
    if subject != Subject.of(decision, subject.question):
        return _hand_back(submission, f"{lead} {changed}")
    try:
        return Receipt(subject, submission.text, confirmation=submission.write(granted.log, access.author()))
    except LogError as error:
        return Receipt(subject, submission.text, f"{lead} {error}")


def _hand_back(submission: Submission, refusal: str) -> Receipt:
    """Its form will not be drawn again to show the refusal, so that is shown here, with the text."""
    written = tag("div", tag("b", "You wrote: "), submission.text, classes="pg-text") if submission.text else None
    with st.container(key="handed_back"):
        show.note(tag("div", refusal, written), "block")
        internals.scroll_to("handed_back", when=refusal)
    return Receipt(submission.subject, submission.text, refusal)
