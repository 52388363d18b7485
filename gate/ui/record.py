"""The decision log in the browser: reading it, and the form for signing off."""

from typing import Any

import streamlit as st

from gate.judge.decision import Decision
from gate.review.log import LONGEST_NAME, LONGEST_TEXT, Entry, Log, LogError
from gate.ui import access, show, submissions
from gate.ui.submissions import Form

_HOLD = {"hold": "Hold"}


def entries(decision: Decision) -> list[Entry]:
    """Raises LogError. A visitor who may not see the log gets nothing."""
    log = access.current().log
    return [] if log is None else log.entries(decision)


def known_entries() -> list[Entry]:
    """As the banner read them at the start of this run."""
    return list(st.session_state.get("_entries", ()))


def sign_off_form(decision: Decision | None, log: Log) -> None:
    """Drawn with no verdict too, so that its text outlasts a file that goes missing."""
    form = Form.on(decision)
    with st.container():
        choices = _choices(decision, log)
    with st.form(form.key, border=False):
        st.radio("Decision", choices, None, choices.__getitem__, key=form.choice_key, horizontal=True)
        author()
        st.text_area("Reason", max_chars=LONGEST_TEXT, key=form.text_key)
        submissions.button(form, "Record the decision")
    submissions.show_outcome(form)


def _choices(decision: Decision | None, log: Log) -> dict[str, str]:
    """The sign-offs on offer, with a note on any that is missing or overrides."""
    if decision is None:
        show.note("There is no verdict to sign yet.")
        return _HOLD | {"release": "Release"}
    try:
        hold = log.leak_hold(decision, submissions.seen_leaking())
    except LogError as error:
        show.note(f"The log may hold a leak of this candidate, so it cannot be released. {error}", "block")
        return _HOLD
    if hold:
        show.note(hold.value, "block")
        return _HOLD
    if decision.publish:
        return _HOLD | {"release": "Release"}
    show.note(f"Releasing is recorded as an override, and the verdict stays {decision.verdict}.", "undecided")
    return _HOLD | {"release": "Release anyway (override)"}


def author(**looks: Any) -> None:
    if identity := access.current().identity:
        show.text(f"Recorded as {identity}.", quiet=True)
    else:
        st.text_input("Your name", max_chars=LONGEST_NAME, key=submissions.AUTHOR_KEY, persist_state="session", **looks)
