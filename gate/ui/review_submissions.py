"""From a reviewer's keystroke to the decision log. As with a sign-off, the frame stores what the click leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import streamlit as st

from gate.base.display import shorten
from gate.judge.decision import Decision
from gate.review import export, findings
from gate.review.findings import Finding
from gate.review.log import LogError
from gate.ui import access, question_browser, reviews, submissions


@dataclass(frozen=True)
class Place:
    """What was on screen. A submission carries it, so it can land on nothing else."""

    terms: str
    question: str
    following: int
    last_seen: int
    """The id of the last finding on record."""
    stays_until_scored: bool


@dataclass(frozen=True)
class Submission:
    place: Place
    found: Sequence[Finding]
    cause: str
    note: str
    name: str
    emptied: Mapping[str, str | None]
    """The form's widgets once it is stored, for where the same question stays open."""


@dataclass(frozen=True)
class Outcome:
    question: str
    is_stored: bool


def terms(as_judged: Decision) -> str:
    return repr((as_judged.policy.fingerprint, [source.sha256 for source in as_judged.inputs.values()]))


def leave(submission: Submission) -> None:
    st.session_state["_review"] = submission


def store(decision: Decision | None) -> bool:
    """Writes what was just submitted, if anything, and goes to the next question. True if the log has grown."""
    state = st.session_state
    submission: Submission | None = state.get("_review")
    state["_review_outcome"] = None
    if submission is None:
        return False
    try:
        _write(submission, decision)
    except LogError as error:
        result = Outcome(submission.place.question, is_stored=False)
        submissions.hand_back(f"Not recorded, for {shorten(result.question, 60)}. {error}", submission.note)
    else:
        result = Outcome(submission.place.question, is_stored=True)
        state.update(submission.emptied)
        if not _stays_open(submission.place):
            question_browser.open_question(submission.place.following)
    state["_review_outcome"] = result
    # Only now, so that a run which is cut short leaves it to the next.
    state.pop("_review", None)
    return result.is_stored


def outcome() -> Outcome | None:
    """Of the submission that started this run."""
    found: Outcome | None = st.session_state.get("_review_outcome")
    return found


def _stays_open(place: Place) -> bool:
    if not place.stays_until_scored:
        return False
    reviews.official(reviews.current().as_judged)
    return place.question in reviews.still_unscored()


def _write(submission: Submission, decision: Decision | None) -> None:
    granted, place = access.current(), submission.place
    if granted.log is None:
        raise LogError(granted.refusal)
    if decision is None or place.terms != terms(decision):
        raise LogError("The files or the policy changed while the question was open. Read it again.")
    if not submission.found and not submission.cause:
        raise LogError("The judge gave no result or score to agree with.")
    author, as_judged = submissions.author(granted, submission.name), reviews.current().as_judged
    if submission.found:
        export.check_fit(as_judged, submission.found, author, submission.note)
        findings.append(granted.log.path, as_judged, author, submission.found, submission.note, place.last_seen)
    if submission.cause:
        sample = submissions.is_on_a_sample()
        granted.log.note(decision, author, place.question, submission.cause, submission.note, on_a_sample=sample)
