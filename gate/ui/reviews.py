"""The log's corrections in the dashboard: the official decision that follows from them, and their download."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import streamlit as st

from gate.base.display import count
from gate.judge.decision import Decision
from gate.review import export
from gate.review.export import Reviewed
from gate.review.findings import latest
from gate.review.unscored import unscored_ids
from gate.ui import access, downloads, session

T = TypeVar("T")

_STORE = "_reviewing"


def keep(name: str, key: object, build: Callable[[], T]) -> T:
    """Unlike `session.derived`, it outlasts a correction, and goes only with the decision as judged."""
    return session.keep(name, key, build, _STORE)


def forget() -> None:
    st.session_state[_STORE] = {}


def official(as_judged: Decision) -> Decision:
    """The log is read on every run, so other reviewers' corrections count at once."""
    log, kept = access.current().log, st.session_state.setdefault(_STORE, {})
    kept["reviewed"] = reviewed = export.under_the_log(log.path if log else None, as_judged, kept.get("reviewed"))
    return reviewed.official


def current() -> Reviewed:
    """For a run of the page that has a decision."""
    found: Reviewed = st.session_state[_STORE]["reviewed"]
    return found


def to_read() -> Decision:
    """As judged, so that the queue keeps its shape, but with confirmed leaks, so that their text is withheld."""
    reviewed = current()
    leaks = [own for own in reviewed.applied if own.field == "leak"]
    as_judged = reviewed.as_judged
    return keep("queue decision", (as_judged, leaks), lambda: export.after_review(as_judged, leaks))


def still_unscored() -> set[str]:
    """The ids of the questions that lack a result or a score even after review."""
    decision = current().official
    return keep("still unscored", decision, lambda: unscored_ids(decision))


def warnings() -> Iterator[str]:
    reviewed = current()
    applied = {own.cell for own in reviewed.applied}
    if unused := sum(not own.agrees and own.cell not in applied for own in latest(reviewed.on_record)):
        yield f"Not applied: {count(unused, 'correction')} on record, of what this policy does not judge."


def download() -> None:
    reviewed = current()
    if reviewed.applied:
        downloads.button(
            "Download the reviews",
            partial(export.reviews_csv, reviewed.as_judged, reviewed.applied),
            export.FILE_NAME,
            mime="text/csv",
            help="Give this file to `gate check --reviews`, and CI reaches the same verdict.",
        )
