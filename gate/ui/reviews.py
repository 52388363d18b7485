"""The reviews in the dashboard: the official decision under the file and the log, and their download."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from gate.judge.decision import Decision
from gate.readers.reviews_file import Reviews
from gate.review.queue import unscored_ids
from gate.review.reviewed import FILE_NAME, Reviewed, under_review
from gate.ui import access, downloads, session

T = TypeVar("T")

_STORE = "_reviewing"


def keep(name: str, key: object, build: Callable[[], T]) -> T:
    """Unlike `session.derived`, it outlasts a correction, and goes only with the decision as judged."""
    return session.keep(name, key, build, _STORE)


def forget() -> None:
    st.session_state[_STORE] = {}


def official(as_judged: Decision, file: Reviews | None) -> Decision:
    """The log is read on every run, so other reviewers' corrections count at once."""
    kept = st.session_state.setdefault(_STORE, {})
    kept["reviewed"] = reviewed = under_review(as_judged, file, access.current().log, kept.get("reviewed"))
    return reviewed.official


def read_again() -> Reviewed:
    """After a write."""
    official(current().as_judged, current().file)
    return current()


def current() -> Reviewed:
    """For a run of the page that has a decision."""
    found: Reviewed = st.session_state[_STORE]["reviewed"]
    return found


def to_read() -> Decision:
    """As judged, so that the queue keeps its shape, but with confirmed leaks, so that their text is withheld."""
    reviewed = current()
    return keep("queue decision", (reviewed.as_judged, reviewed.leaks), reviewed.with_leaks_only)


def still_unscored() -> set[str]:
    """The ids of the questions that lack a result or a score even after review."""
    decision = current().official
    return keep("still unscored", decision, lambda: unscored_ids(decision))


def download() -> None:
    reviewed = current()
    if reviewed.can_be_downloaded:
        downloads.button(
            "Download the reviews",
            reviewed.csv,
            FILE_NAME,
            mime="text/csv",
            help="Commit it beside the baseline. With `gate check --reviews`, CI reaches the same verdict.",
        )
