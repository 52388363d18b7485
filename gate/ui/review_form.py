"""The reviewer's choices for the two answers on screen. Each button saves, and opens the next question."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import Any

import streamlit as st

from gate.review.answer import FAIL, PASS, RESULT_WORDS, Answer, score_text
from gate.review.findings import Finding
from gate.review.log import CAUSES, LONGEST_TEXT
from gate.ui import review_submissions, show, submissions
from gate.ui.review_submissions import Place, Submission

_SCORE_NOT_SAVED = "A score is typed under “Correct scores”. Save the scores, or clear it."


@dataclass(frozen=True)
class Form:
    place: Place
    answers: Mapping[str, Answer]
    """By the name that the reviewer sees."""
    clicked: "list[Callable[[Form], None]]" = field(default_factory=list)

    def key(self, name: str) -> str:
        """Other answers get other widgets, so a late keystroke or a typed note cannot pass on to them."""
        shown = [(title, own.side, own.trial) for title, own in self.answers.items()]
        about = (self.place.terms, self.place.question, shown, name)
        return f"review_{sha256(ascii(about).encode()).hexdigest()}"

    def score_key(self, title: str, name: str) -> str:
        return self.key(f"{title} score {name}")

    def typed_scores(self, title: str) -> dict[str, str]:
        typed = {name: st.session_state.get(self.score_key(title, name)) for name in self.answers[title].scores}
        return {name: score_text(score) for name, score in typed.items() if score is not None}


def draw(place: Place, answers: Mapping[str, Answer]) -> None:
    form = Form(place, answers)
    with st.form("review", enter_to_submit=False):
        with st.container(key="verdicts", horizontal=True):
            _button(form, "Agree with the judge", _agree, shortcut="A", type="primary")
            for shortcut, (title, answer) in zip("12", answers.items(), strict=True):
                others = [own for own in (PASS, FAIL) if "ok" in answer.standing and own != answer.standing["ok"]]
                for result, key in zip(others, (shortcut, None), strict=False):
                    correct = partial(_correct, results={title: result})
                    _button(form, f"{title} should {RESULT_WORDS[result]}", correct, shortcut=key)
            # Not popovers, which Tab passes by.
            if any(answer.scores for answer in answers.values()):
                with st.expander("Correct scores", key=form.key("scores"), width=160):
                    _scores(form)
            with st.expander("Leak", key=form.key("leak"), width=100):
                show.text(
                    "A confirmed leak is final. Its text is withheld, and a new run that leaked can only be held."
                )
                for title in answers:
                    _button(form, f"Confirm: {title} leaked", partial(_confirm_leak, title=title))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.pills("Cause", CAUSES, key=form.key("cause"), label_visibility="collapsed")
            st.text_input(
                "Note",
                max_chars=LONGEST_TEXT,
                key=form.key("note"),
                placeholder="Cause and note are optional. No leaked text.",
                label_visibility="collapsed",
            )
    # After a restart, the click itself starts the session, which has no callbacks, and no value of an undrawn widget.
    if form.clicked and review_submissions.outcome() is None:
        form.clicked[0](form)
        st.rerun()


def _scores(form: Form) -> None:
    for name in next(iter(form.answers.values())).scores:
        show.text(name)
        for box, (title, answer) in zip(st.columns(2), form.answers.items(), strict=True):
            now = answer.standing.get(name) or "unscored"
            box.number_input(title, value=None, format="%g", placeholder=now, key=form.score_key(title, name))
    _button(form, "Save the scores", partial(_correct, results={}))


def _button(form: Form, label: str, submit: Callable[[Form], None], **looks: Any) -> None:
    if st.form_submit_button(label, key=form.key(label), on_click=submit, args=(form,), **looks):
        form.clicked.append(submit)


def _agree(form: Form) -> None:
    found = [finding for answer in form.answers.values() for finding in answer.findings(answer.judged)]
    _leave(form, found, _SCORE_NOT_SAVED if any(map(form.typed_scores, form.answers)) else "")


def _correct(form: Form, results: Mapping[str, str]) -> None:
    """The reviewer read both answers, so what they leave as it stands is recorded too."""
    found = []
    for title, answer in form.answers.items():
        result = {"ok": results[title]} if title in results else {}
        found += answer.findings({**answer.standing, **form.typed_scores(title), **result})
    _leave(form, found, _SCORE_NOT_SAVED if results and any(map(form.typed_scores, form.answers)) else "")


def _confirm_leak(form: Form, title: str) -> None:
    _leave(form, form.answers[title].findings({"leak": "true"}))


def _leave(form: Form, found: list[Finding], fault: str = "") -> None:
    keys = (form.key("cause"), form.key("note"), submissions.AUTHOR_KEY)
    cause, note, name = (st.session_state.get(key) or "" for key in keys)
    scores = [form.score_key(title, score) for title, answer in form.answers.items() for score in answer.scores]
    emptied: dict[str, str | None] = {**dict.fromkeys([form.key("cause"), *scores]), form.key("note"): ""}
    review_submissions.leave(Submission(form.place, found, cause, note, name, emptied, fault))
