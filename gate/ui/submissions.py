"""From a click on the sign-off form's button to the decision log.

Streamlit drops a submission whose form is not drawn again. So the click only leaves it in the session, and the frame
stores it or says why not, whatever the page then shows.
"""

from dataclasses import dataclass
from hashlib import sha256

import streamlit as st

from gate.judge.decision import Decision
from gate.present.markup import tag
from gate.review import log_words
from gate.review.leak_hold import Candidate
from gate.review.log import Author, LogError
from gate.ui import access, show

AUTHOR_KEY = "author"

_NO_DECISION = "Choose a decision. The choice is cleared whenever the files, the policy or the verdict change."


@dataclass(frozen=True)
class Form:
    """A sign-off. Its keys are the same for every visitor, and after a restart."""

    terms: str
    key = "sign_off"
    text_key = "sign_off_text"

    @classmethod
    def on(cls, decision: Decision | None) -> "Form":
        return cls(_terms(decision))

    @property
    def choice_key(self) -> str:
        """For another verdict the text stays, but the choice has to be made again."""
        return f"sign_off_choice_{sha256(ascii(self.terms).encode()).hexdigest()}"


@dataclass(frozen=True)
class Submission:
    form: Form
    choice: str
    text: str
    name: str


@dataclass(frozen=True)
class Receipt:
    submission: Submission
    message: str
    stored: bool


def button(form: Form, label: str) -> None:
    clicked = st.form_submit_button(label, type="primary", on_click=_submit, args=(form,))
    # After a restart, the click itself starts the session, which has no callbacks yet.
    if clicked and st.session_state.get("_outcome") is None:
        _submit(form)
        st.rerun()


def _submit(form: Form) -> None:
    state = st.session_state
    choice, text, name = (state.get(key) or "" for key in (form.choice_key, form.text_key, AUTHOR_KEY))
    last: Receipt | None = state.get("_outcome")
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
    outcome: Receipt | None = st.session_state.get("_outcome")
    if outcome and outcome.submission.form == form:
        show.note(outcome.message, "neutral" if outcome.stored else "block")


def remember_leak(decision: Decision | None) -> None:
    if decision is not None and "leak" in decision.reasons and Candidate.of(decision) not in seen_leaking():
        seen_leaking().append(Candidate.of(decision))


def seen_leaking() -> list[Candidate]:
    seen: list[Candidate] = st.session_state.setdefault("_seen_leaking", [])
    return seen


def author(granted: access.Access, typed_name: str) -> Author:
    return Author(granted.identity, signed_in=True) if granted.identity else Author(typed_name)


def is_on_a_sample() -> bool:
    return bool(st.session_state.get("_label"))


def hand_back(message: str, text: str) -> None:
    written = tag("div", tag("b", "You wrote: "), text, classes="pg-text") if text else None
    show.note(tag("div", message, written), "block")


def _try_to_store(submission: Submission, decision: Decision | None) -> Receipt:
    granted, form = access.current(), submission.form
    if granted.log is None:
        return _hand_back(submission, granted.refusal)
    if form.terms != _terms(decision):
        return _hand_back(
            submission,
            "The files or the policy changed, or a review changed the verdict. Check the verdict again.",
        )
    if decision is None:
        return _refused(submission, "There is no verdict to sign.")
    if not submission.choice:
        return _refused(submission, _NO_DECISION)
    try:
        entry = granted.log.sign_off(
            decision,
            author(granted, submission.name),
            submission.choice,
            submission.text,
            seen_leaking(),
            on_a_sample=is_on_a_sample(),
        )
    except LogError as error:
        return _refused(submission, str(error))
    st.session_state.update({form.choice_key: None, form.text_key: ""})
    return Receipt(submission, f"Recorded: {log_words.summary(entry)}.", stored=True)


def _refused(submission: Submission, why: str) -> Receipt:
    return Receipt(submission, f"Not recorded. {why}", stored=False)


def _hand_back(submission: Submission, why: str) -> Receipt:
    """This form will not be drawn again to show the outcome, so it is shown here, with the text."""
    outcome = _refused(submission, why)
    hand_back(outcome.message, submission.text)
    return outcome


def _terms(decision: Decision | None) -> str:
    """What a form is filled in for. The verdict counts too, as a restart can bring a version that judges otherwise."""
    if decision is None:
        return ""
    hashes = [source.sha256 for source in decision.inputs.values()]
    return repr((decision.verdict, decision.reasons, decision.policy.fingerprint, hashes))
