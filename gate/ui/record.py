"""The decision log in the browser: reading it, tagging a regression and signing off."""

from collections.abc import Callable

import streamlit as st

from gate.decision import Decision
from gate.log import CAUSES, LONGEST_NAME, LONGEST_TEXT, Author, Entry, Log, LogError
from gate.present import log_words
from gate.ui import access, show


def entries(decision: Decision) -> list[Entry]:
    """Raises LogError. A visitor who may not see the log gets nothing."""
    log = access.current().log
    return [] if log is None else log.entries(decision)


def known_entries() -> list[Entry]:
    """As the banner read them at the start of this run."""
    return list(st.session_state.get("_entries", ()))


def note_form(decision: Decision, question: str, visit: int) -> None:
    log = access.current().log
    if log is None:
        return
    notes = [entry for entry in known_entries() if entry.question == question]
    show.bullets(f"{entry.action}{f': {entry.text}' * bool(entry.text)}, by {log_words.who(entry)}" for entry in notes)
    key = f"{visit}_{len(notes)}"
    with st.expander("Tag the cause", key=f"tag_{key}"), st.form(f"note_{key}", border=False):
        cause = st.pills("Cause", CAUSES, key=f"cause_{key}")
        text = st.text_input("Note", max_chars=LONGEST_TEXT, key=f"text_{key}", help="Do not paste leaked text here.")
        author = _author()
        if st.form_submit_button("Save the note"):
            _save(lambda: log.note(decision, author, question, cause or "", text))


def sign_off_form(decision: Decision, log: Log) -> None:
    choices = {"hold": "Hold", "release": "Release" if decision.publish else "Release anyway (override)"}
    if log.leak_on_record(decision):
        del choices["release"]
        show.note("This candidate leaked. A leak cannot be overridden, so it can only be held.", "block")
    elif not decision.publish:
        show.note(f"Releasing is recorded as an override, and the verdict stays {decision.verdict}.", "undecided")
    # The key changes with the files and the policy, so a form filled in for one verdict cannot sign another.
    terms = [decision.policy.fingerprint, *(source.sha256 for source in decision.inputs.values())]
    key = f"{hash(tuple(terms))}_{sum(entry.question is None for entry in known_entries())}"
    with st.form(f"sign_off_{key}", border=False):
        action = st.radio("Decision", choices, None, choices.__getitem__, key=f"action_{key}", horizontal=True)
        author = _author()
        reason = st.text_area("Reason", max_chars=LONGEST_TEXT, key=f"reason_{key}")
        if st.form_submit_button("Record the decision", type="primary"):
            _save(lambda: log.sign_off(decision, author, action or "", reason))


def _author() -> Author:
    if identity := access.current().identity:
        show.text(f"Recorded as {identity}.", quiet=True)
        return Author(identity, signed_in=True)
    return Author(st.text_input("Your name", max_chars=LONGEST_NAME, key="author", persist_state="session"))


def _save(write: Callable[[], None]) -> None:
    try:
        write()
    except LogError as error:
        show.note(f"Not recorded. {error}", "block")
    else:
        st.rerun()
