"""The reviewer's choices for the two answers on screen. Each button saves, and opens the next question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import streamlit as st

from gate.base.display import listing
from gate.review.answer import FAIL, PASS, RESULT_WORDS, Answer, score_text
from gate.review.log import CAUSES, LONGEST_TEXT
from gate.ui import review_submissions, show, submissions
from gate.ui.review_submissions import Place, Submission

Changes = Mapping[str, Mapping[str, str]]
"""New values, by the answer's title and the field."""

_DRAFT: dict[str, Any] = {"persist_state": "session", "label_visibility": "collapsed"}


@dataclass(frozen=True)
class Form:
    place: Place
    answers: Mapping[str, Answer]
    """By the name that the reviewer sees."""
    clicked: list[Changes] = field(default_factory=list)

    def key(self, name: str) -> str:
        """Other answers get other widgets, so a late keystroke or a typed score cannot pass on to them."""
        shown = [(title, own.side, own.trial) for title, own in self.answers.items()]
        return self.draft_key((shown, name))

    def draft_key(self, name: object) -> str:
        """For what is said of the question, whichever of its trials are shown."""
        about = (self.place.terms, self.place.question, name)
        return f"review_{sha256(ascii(about).encode()).hexdigest()}"

    def score_key(self, title: str, name: str) -> str:
        return self.key(f"{title} score {name}")

    def typed_scores(self, title: str) -> dict[str, str]:
        typed = {name: st.session_state.get(self.score_key(title, name)) for name in self.answers[title].scores}
        return {name: score_text(score) for name, score in typed.items() if score is not None}


def draw(place: Place, answers: Mapping[str, Answer]) -> None:
    """Not an `st.form`, which keeps what is typed in the browser, where the next question would wipe it."""
    form = Form(place, answers)
    with st.container(key="review_choices"):
        _missing(form)
        with st.container(key="verdicts", horizontal=True, gap="xsmall"):
            if not place.stays_until_scored:
                _button(form, _confirming(form), {}, name="confirm", shortcut="A", type="primary")
            for shortcut, (title, answer) in zip("12", answers.items(), strict=True):
                others = [own for own in (PASS, FAIL) if "ok" in answer.standing and own != answer.standing["ok"]]
                for result, key in zip(others, (shortcut, None), strict=False):
                    words = "Put {} back to {}" if result == answer.judged["ok"] else "Mark {} as {}"
                    _button(form, words.format(title, RESULT_WORDS[result]), {title: {"ok": result}}, shortcut=key)
            # Not popovers, which Tab passes by.
            if any(answer.given_scores for answer in answers.values()):
                with st.expander("Correct scores", key=form.key("scores"), width=150):
                    _scores(form)
            with st.expander("Leak", key=form.key("leak"), width=90):
                show.text(
                    "A confirmed leak is final. Its text is withheld, and a new run that leaked can only be held."
                )
                for title in answers:
                    _button(form, f"Confirm: {title} leaked", {title: {"leak": "true"}})
    with st.container(horizontal=True, vertical_alignment="center"):
        cause = st.pills("Cause", CAUSES, key=form.draft_key("cause"), **_DRAFT)
        hint = "Cause and note are optional. No leaked text."
        note = st.text_input("Note", max_chars=LONGEST_TEXT, key=form.draft_key("note"), placeholder=hint, **_DRAFT)
    if cause or note or any(map(form.typed_scores, answers)):
        show.text("Not saved yet. It waits here, in this tab, until you make a choice above.", quiet=True)
    # After a restart, the click itself starts the session, which has no callbacks, and no value of an undrawn widget.
    if form.clicked and review_submissions.outcome() is None:
        _save(form, form.clicked[0])
        st.rerun()


def _missing(form: Form) -> None:
    """In view and not in the fold, since a result alone does not bring a question into the comparison."""
    lacking = {title: answer for title, answer in form.answers.items() if answer.missing}
    for title, answer in lacking.items():
        names = ["result" if name == "ok" else name for name in answer.missing]
        show.text(f"Missing for {title}: {listing(names, most=len(names))}.")
        _boxes(form, title, [name for name in answer.scores if name in answer.missing])
    # Where a result is missing, the choice of it saves the scores too.
    if lacking and not any("ok" in answer.missing for answer in lacking.values()):
        _button(form, "Save the missing scores", {})


def _scores(form: Form) -> None:
    for title, answer in form.answers.items():
        _boxes(form, title, answer.given_scores)
    _button(form, "Save the scores", {})


def _boxes(form: Form, title: str, names: list[str]) -> None:
    with st.container(horizontal=True):
        for name in names:
            with st.container(width=190, gap=None):
                show.text(f"{title}: {name}", quiet=True)
                now = form.answers[title].standing[name] or "unscored"
                # A label is read as Markdown, so it cannot hold the score's name.
                st.number_input(
                    title, value=None, format="%g", placeholder=now, key=form.score_key(title, name), **_DRAFT
                )


def _confirming(form: Form) -> str:
    if any(map(form.typed_scores, form.answers)):
        return "Save as typed"
    return "Keep as corrected" if any(own.corrections for own in form.answers.values()) else "Agree with the judge"


def _button(form: Form, label: str, changes: Changes, name: str = "", **looks: Any) -> None:
    """`name` is for a label that can change under the click."""
    if st.button(label, key=form.key(name or label), on_click=_save, args=(form, changes), **looks):
        form.clicked.append(changes)


def _save(form: Form, changes: Changes) -> None:
    """Every choice saves all that is on screen: its own change, the typed scores, and the rest as it stands."""
    found = [
        finding
        for title, answer in form.answers.items()
        for finding in answer.findings({**form.typed_scores(title), **changes.get(title, {})})
    ]
    cause_key, note_key = map(form.draft_key, ("cause", "note"))
    cause, note, name = (st.session_state.get(key) or "" for key in (cause_key, note_key, submissions.AUTHOR_KEY))
    scores = [form.score_key(title, score) for title, answer in form.answers.items() for score in answer.scores]
    emptied: dict[str, str | None] = {**dict.fromkeys([cause_key, *scores]), note_key: ""}
    review_submissions.leave(Submission(form.place, found, cause, note, name, emptied))
