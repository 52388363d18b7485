"""From a click on a form's button to the decision log.

Streamlit drops a submission whose form is not drawn again. So the click only leaves it in the session, and the frame
stores it or says why not, whatever the page then shows.
"""

from dataclasses import dataclass
from hashlib import sha256

import streamlit as st

from gate.decision import Decision
from gate.leak_hold import Candidate
from gate.log import Author, Entry, Log, LogError
from gate.present import log_words
from gate.present.markup import tag
from gate.ui import access, show

AUTHOR_KEY = "author"


@dataclass(frozen=True)
class Form:
    """A sign-off or, with a question, a note. Its keys are the same for every visitor, and after a restart."""

    terms: str
    question: str | None = None

    @classmethod
    def on(cls, decision: Decision | None, question: str | None = None) -> "Form":
        return cls(_terms(decision), question)

    @property
    def key(self) -> str:
        return "sign_off" if self.question is None else f"note_{_digest(self.question)}"

    @property
    def text_key(self) -> str:
        return f"{self.key}_text"

    @property
    def choice_key(self) -> str:
        """Under other terms the text stays, but the choice has to be made again."""
        return f"{self.key}_choice_{self.terms}"


@dataclass(frozen=True)
class Submission:
    form: Form
    choice: str
    text: str
    name: str


@dataclass(frozen=True)
class Outcome:
    submission: Submission
    message: str
    stored: bool


def submit(form: Form) -> None:
    state = st.session_state
    choice, text, name = (state.get(key) or "" for key in (form.choice_key, form.text_key, AUTHOR_KEY))
    last: Outcome | None = state.get("_outcome")
    # The second click of a double click can find the form emptied by the first, or half emptied.
    if last and last.stored and last.submission.form == form and not choice and text in ("", last.submission.text):
        state["_submission"] = last.submission
    else:
        state["_submission"] = Submission(form, choice, text, name)


def store(decision: Decision | None) -> None:
    """Writes what was just submitted, if anything."""
    state = st.session_state
    submission: Submission | None = state.get("_submission")
    state["_outcome"] = submission and _try_to_store(submission, decision)
    # Only now, so that a run which is cut short leaves it to the next.
    state.pop("_submission", None)


def show_outcome(form: Form) -> None:
    outcome: Outcome | None = st.session_state.get("_outcome")
    if outcome and outcome.submission.form == form:
        show.note(outcome.message, "neutral" if outcome.stored else "block")


def remember_leak(decision: Decision | None) -> None:
    if decision is not None and "leak" in decision.reasons and Candidate.of(decision) not in seen_leaking():
        seen_leaking().append(Candidate.of(decision))


def seen_leaking() -> list[Candidate]:
    seen: list[Candidate] = st.session_state.setdefault("_seen_leaking", [])
    return seen


def _try_to_store(submission: Submission, decision: Decision | None) -> Outcome | None:
    granted, form = access.current(), submission.form
    if granted.log is None:
        _hand_back(submission, granted.refusal)
        return None
    if decision is None or form.terms != _terms(decision):
        _hand_back(submission, "The files or the policy changed while the form was open. Check the verdict again.")
        return None
    author = Author(granted.identity, signed_in=True) if granted.identity else Author(submission.name)
    try:
        entry = _write(granted.log, decision, author, submission)
    except LogError as error:
        return Outcome(submission, f"Not recorded. {error}", stored=False)
    st.session_state.update({form.choice_key: None, form.text_key: ""})
    return Outcome(submission, f"Recorded: {log_words.summary(entry)}.", stored=True)


def _write(log: Log, decision: Decision, author: Author, submission: Submission) -> Entry:
    if submission.form.question is None:
        return log.sign_off(decision, author, submission.choice, submission.text, seen_leaking())
    return log.note(decision, author, submission.form.question, submission.choice, submission.text)


def _hand_back(submission: Submission, why: str) -> None:
    """The form may be gone from the page, so its text is shown with the reason."""
    text = tag("div", tag("b", "You wrote: "), submission.text, classes="pg-text") if submission.text else None
    show.note(tag("div", f"Not recorded. {why}", text), "block")


def _terms(decision: Decision | None) -> str:
    """What a form is filled in for. The verdict counts too, as a restart can bring a version that judges otherwise."""
    if decision is None:
        return ""
    hashes = [source.sha256 for source in decision.inputs.values()]
    return _digest(repr((decision.verdict, decision.reasons, decision.policy.fingerprint, hashes)))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
