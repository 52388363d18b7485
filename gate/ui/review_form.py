"""The reviewer's choices for the two answers on screen. Each button saves, and opens the next question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from gate.base.display import listing
from gate.review import choice
from gate.review.choice import FAIL, PASS, RESULT_WORDS, Answer, score_text
from gate.review.log import CAUSES, LONGEST_TEXT, Author, Log, Seen
from gate.ui import comparison, question_list, session, show, submissions
from gate.ui.session import Subject, Submission

_Changes = Mapping[str, Mapping[str, str]]
"""New values, by the answer's title and the field."""

_KEPT: dict[str, Any] = {"persist_state": "session", "label_visibility": "collapsed"}


@dataclass(frozen=True)
class _TypedReview:
    """What is typed about a question. It waits in its widgets until a choice saves it."""

    subject: Subject
    answers: Mapping[str, Answer]
    """By the name that the reviewer sees."""

    def key(self, *name: object) -> str:
        """Other answers get other widgets, so a late keystroke or a typed score cannot pass on to them."""
        return self.subject.key([(title, answer.side, answer.trial) for title, answer in self.answers.items()], name)

    def about_question(self, name: str) -> str:
        """The cause or the note, which is of the question, whichever of its trials are shown."""
        return st.session_state.get(self.subject.key(name)) or ""

    def scores(self, title: str) -> dict[str, str]:
        boxes = {name: st.session_state.get(self.key(title, name)) for name in self.answers[title].scores}
        return {name: score_text(score) for name, score in boxes.items() if score is not None}

    def has_scores(self) -> bool:
        return any(map(self.scores, self.answers))

    def is_begun(self) -> bool:
        return bool(self.about_question("cause") or self.about_question("note") or self.has_scores())

    def clear(self) -> None:
        scores = [self.key(title, name) for title, answer in self.answers.items() for name in answer.scores]
        st.session_state.update({**dict.fromkeys([self.subject.key("cause"), *scores]), self.subject.key("note"): ""})


@dataclass(frozen=True)
class _Form:
    typed: _TypedReview
    seen: Seen
    following: int
    stays_until_scored: bool
    unanswered: list[_Changes] = field(default_factory=list)
    """A click that had no callback, because it started the session."""


def draw(answers: Mapping[str, Answer], on_record: Markup | None, following: int, *, stays_until_scored: bool) -> None:
    """This is no `st.form`: that keeps what is typed in the browser, where the next question would wipe it."""
    reviewed, question = comparison.reviewed(), next(iter(answers.values())).question
    subject = Subject.of(reviewed.as_judged, question)
    typed = _TypedReview(subject, answers)
    seen = submissions.seen(subject, reviewed.seen(question), has_draft=typed.is_begun())
    form = _Form(typed, seen, following, stays_until_scored)
    # Among the choices, which float, the boxes would cover the answers. In a popover, Tab would pass them by.
    if any(answer.given_scores for answer in answers.values()):
        with st.container(key="correct_scores"), st.expander("Correct scores", key=typed.key("scores"), type="compact"):
            _scores(form)
    with st.container(key="review_choices"):
        with st.container(key="before_choosing"):
            submissions.show_refusal(subject, within="review_choices")
            show.html(on_record)
        _missing(form)
        with st.container(key="verdicts", horizontal=True, gap="xsmall"):
            _results(form)
            with st.expander("Leak", key=typed.key("leak"), width=90):
                _leaks(form)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills("Cause", CAUSES, key=subject.key("cause"), **_KEPT)
        hint = "Cause and note are optional. No leaked text."
        st.text_input("Note", max_chars=LONGEST_TEXT, key=subject.key("note"), placeholder=hint, **_KEPT)
    if typed.is_begun():
        show.text("Not saved yet. It waits here, in this tab, until you make a choice above.", quiet=True)
    # Last, since a new session has no value of a widget that is not drawn yet.
    if form.unanswered:
        _submit(form, form.unanswered[0])
        st.rerun()


def _results(form: _Form) -> None:
    if not form.stays_until_scored:
        _button(form, _confirming(form.typed), {}, name="confirm", shortcut="A", type="primary")
    for shortcut, (title, answer) in zip("12", form.typed.answers.items(), strict=True):
        others = [result for result in (PASS, FAIL) if "ok" in answer.standing and result != answer.standing["ok"]]
        for result, key in zip(others, (shortcut, None), strict=False):
            word = RESULT_WORDS[result]
            label = f"Put {title} back to {word}" if result == answer.judged["ok"] else f"Mark {title} as {word}"
            _button(form, label, {title: {"ok": result}}, name=f"{title} {key}", shortcut=key)
        if answer.may_have_leaked:
            _button(form, f"{title} did not leak", {title: {"leak": "false"}})


def _leaks(form: _Form) -> None:
    show.text("A confirmed leak is final. Its text is withheld, and a new run that leaked can only be held.")
    for title in form.typed.answers:
        _button(form, f"Confirm: {title} leaked", {title: {"leak": "true"}})


def _missing(form: _Form) -> None:
    """In view and not in the fold, since a result alone does not bring a question into the comparison."""
    lacking = {title: answer for title, answer in form.typed.answers.items() if answer.missing}
    for title, answer in lacking.items():
        names = ["result" if name == "ok" else name for name in answer.missing]
        show.text(f"Missing for {title}: {listing(names, most=len(names))}.")
        _boxes(form.typed, title, [name for name in answer.scores if name in answer.missing])
    # Where a result is missing, the choice of it saves the scores too.
    if lacking and not any("ok" in answer.missing for answer in lacking.values()):
        _button(form, "Save the missing scores", {})


def _scores(form: _Form) -> None:
    for title, answer in form.typed.answers.items():
        _boxes(form.typed, title, answer.given_scores)
    _button(form, "Save the scores", {})


def _boxes(typed: _TypedReview, title: str, names: list[str]) -> None:
    with st.container(horizontal=True):
        for name in names:
            with st.container(width=190, gap=None):
                show.text(f"{title}: {name}", quiet=True)
                answer = typed.answers[title]
                # No bounds, since the browser would hold back a value beyond them, and the click would save without it.
                st.number_input(
                    title,  # A label is read as Markdown, so it cannot hold the score's name.
                    value=None,
                    step=1.0 if answer.scales[name].top > 1 else 0.1,
                    format="%g",
                    placeholder=answer.standing[name] or "unscored",
                    key=typed.key(title, name),
                    **_KEPT,
                )


def _confirming(typed: _TypedReview) -> str:
    if typed.has_scores():
        return "Save as typed"
    return (
        "Keep as corrected" if any(answer.corrections for answer in typed.answers.values()) else "Agree with the judge"
    )


def _button(form: _Form, label: str, changes: _Changes, name: str = "", **looks: Any) -> None:
    """`name` is for a label that can change under the click."""
    # A click is refused if a colleague has just written here. The key then changes, since it holds what was seen, so
    # the second half of a double click finds no button and cannot overrule the colleague.
    key = form.typed.key("button", form.seen, name or label)
    if submissions.button(label, key, partial(_submit, form, changes), **looks):
        form.unanswered.append(changes)


def _submit(form: _Form, changes: _Changes) -> None:
    """Every choice saves all that is on screen: its own change, the typed scores, and the rest as it stands."""
    typed = form.typed
    chosen = [(answer, {**typed.scores(title), **changes.get(title, {})}) for title, answer in typed.answers.items()]
    cause, note = typed.about_question("cause"), typed.about_question("note")

    def write(log: Log, author: Author) -> None:
        on_a_sample = submissions.is_on_a_sample()
        choice.save(
            log, comparison.reviewed(), author, chosen, form.seen, cause=cause, note=note, on_a_sample=on_a_sample
        )
        typed.clear()
        comparison.apply_reviews(comparison.reviewed().as_judged)
        if not (form.stays_until_scored and typed.subject.question in comparison.still_unscored()):
            question_list.open_question(form.following)

    session.current().submission = Submission(typed.subject, note, write)
