"""The Questions page as a queue: what it is built on, how far the review has got, and what is on record."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from gate.base.display import count, shorten
from gate.explore import faults, groups
from gate.explore.question_detail import AfterReview
from gate.explore.question_list import QuestionList
from gate.explore.results import Result, results_of
from gate.pairing.table import Counts
from gate.present import standing
from gate.present.banner import note
from gate.present.markup import tag
from gate.review import causes, log_words
from gate.review.choice import Answer
from gate.review.log import NOTE
from gate.review.queue import Queue, unscored
from gate.runs.cells import Mask
from gate.ui import (
    access,
    author,
    link,
    navigation,
    question_browser,
    review_form,
    reviews,
    session,
    show,
    submissions,
)
from gate.ui.submissions import Subject

_SWITCHES = {"unreviewed": "Unreviewed only", "unscored": navigation.UNSCORED, "blind": "Hide which side is which"}


@dataclass(frozen=True, eq=False)
class Desk:
    queue: Queue
    results: dict[str, Result]
    by_column: dict[str, groups.Grouping]
    by_evidence: groups.Grouping

    def groupings(self) -> dict[str, groups.Grouping]:
        """With the causes that reviewers have given so far."""
        return self.by_column | causes.groupings(self.by_evidence, self.queue.questions, reviews.current().entries)


def current() -> Desk:
    """Stops the page where there is nothing to read. It outlasts corrections, so a keystroke rebuilds none of it."""
    for key, label in _SWITCHES.items():
        link.read(key, {"true": label}.get)
    jumped_to = navigation.arrive().get("question")
    official, figures = session.require_figures()
    # Where only a review makes the runs comparable, there is no list as judged.
    decision = reviews.to_read() if reviews.to_read().shown else official

    def build() -> Desk:
        questions = QuestionList((decision.shown or figures).paired)
        by_column = groups.groupings(decision, questions)
        queue = Queue.of(decision, questions, judged_before=reviews.current().judged_before)
        return Desk(queue, results_of(decision, questions), by_column, faults.Faults(questions).grouping)

    desk, of_unscored = reviews.keep("desk", (decision, reviews.current().file), build), _of_unscored()
    if isinstance(jumped_to, int) and of_unscored:
        _renumber(figures.paired.ids[jumped_to].as_py(), desk, of_unscored)
    return of_unscored if of_unscored and st.session_state.get("unscored") else desk


def _of_unscored() -> Desk | None:
    decision = reviews.to_read()

    def build() -> Desk | None:
        if (paired := unscored(decision)) is None:
            return None
        questions = QuestionList(paired)
        return Desk(Queue.of(decision, questions, is_of_unscored=True), {}, {}, faults.Faults(questions).grouping)

    return None if access.current().log is None else reviews.keep("unscored desk", decision, build)


def _renumber(question: str, *desks: Desk) -> None:
    """Other pages count the questions that a review has scored, and so number them otherwise."""
    st.query_params.pop("question", None)
    for desk in desks:
        if (found := desk.queue.among([question])).any():
            question_browser.open_question(int(found.argmax()))
            st.session_state["unscored"] = navigation.UNSCORED if desk.queue.is_of_unscored else None
            return


def status_by_id(queue: Queue) -> dict[str, str]:
    """For the questions that are done with. An unscored one is only once it lacks nothing."""
    unfinished = reviews.still_unscored() if queue.is_of_unscored else set()
    return {name: own for name, own in reviews.current().statuses.items() if name not in unfinished}


def is_blind(queue: Queue) -> bool:
    return bool(st.session_state.get("blind")) and _can_review(queue) and not queue.is_of_unscored


def switches(queue: Queue) -> dict[str, str | None]:
    """For the URL."""
    are_on = {"unreviewed": _hides_reviewed(queue), "unscored": queue.is_of_unscored, "blind": is_blind(queue)}
    return {key: "true" if is_on else None for key, is_on in are_on.items()}


def progress(queue: Queue, filtered: Counts) -> Mask:
    """Draws the count and the reviewer's switches, and returns which of these questions those leave."""
    everything = np.ones(len(filtered), bool)
    if not _can_review(queue):
        return everything
    is_done = ~queue.among(reviews.still_unscored()) if queue.is_of_unscored else queue.among(status_by_id(queue))
    is_reviewed = is_done[filtered]
    from_the_top = question_browser.start_at_the_top
    with st.container(key="progress", horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{is_reviewed.sum():,} of {len(filtered):,} reviewed**", width="content")
        author.ask(placeholder="Your name", label_visibility="collapsed")
    with st.container(horizontal=True, gap="xsmall"):
        switch(_SWITCHES["unreviewed"], "unreviewed")
        if _of_unscored():
            switch(_SWITCHES["unscored"], "unscored", on_change=from_the_top)
        if not queue.is_of_unscored:
            switch(_SWITCHES["blind"], "blind", on_change=from_the_top)
    with st.container():
        if queue.carried_over:
            show.text(f"{count(queue.carried_over, 'question')} carried over from earlier reviews.", quiet=True)
        if standing.has_corrections(reviews.current().official):
            show.text("The list is as judged; other pages are after review.", quiet=True)
    return ~is_reviewed if _hides_reviewed(queue) else everything


def switch(label: str, key: str, *, is_on: bool = False, **more: Any) -> bool:
    """A pill, since a toggle that keeps the focus swallows the queue's keys."""
    default = label if is_on else None
    return bool(
        st.pills(
            label, [label], default=default, key=key, label_visibility="collapsed", persist_state="session", **more
        )
    )


def form(queue: Queue, answers: Mapping[str, Answer], following: int) -> None:
    """`answers` are by the name that the reviewer sees."""
    if access.current().log is None:
        return
    reviewed = reviews.current()
    question = next(iter(answers.values())).question
    titles = {answer.side: title for title, answer in answers.items()}
    # What someone wrote may name a side.
    blind = is_blind(queue)
    lines = list(log_words.reviews(reviewed, question, titles, with_reasons=not blind))
    for entry in (own for own in reviewed.entries if own.question == question and not blind):
        is_quoted = entry.action == NOTE and any(f"“{entry.text}”" in line for line in lines)
        lines += [] if is_quoted else [log_words.note(entry)]
    on_record = note(tag("div", *(tag("div", line) for line in lines))) if lines else None
    review_form.draw(answers, on_record, following, stays_until_scored=queue.is_of_unscored)


def receipt(queue: Queue) -> None:
    """For the last choice, whose question may no longer be the one on screen."""
    last = submissions.outcome()
    if last is None or (question := last.subject.question) is None:
        return
    if last.subject == Subject.of(reviews.current().as_judged, question) and _can_review(queue):
        words, tone = (f"✕ Not saved: {shorten(question, 20)}", "block") if last.refusal else _saved(queue, question)
        show.html(tag("span", words, classes=f"pg-label pg-{tone}"))


def _saved(queue: Queue, question: str) -> tuple[str, str]:
    """In words and as a tone, with what may keep a correction from doing what was meant."""
    saved, status = f"✓ Saved {shorten(question, 20)}", status_by_id(queue).get(question, "noted")
    if question in reviews.still_unscored():
        return f"{saved}: still incomplete", "undecided"
    after = AfterReview.find(reviews.current().official, question)
    # The scores would say which side is which.
    if status == "corrected" and after and after.worse_scores and not is_blind(queue):
        return f"{saved}: corrected, but it still regresses on {after.worse_scores}", "undecided"
    return f"{saved}: {status}", "neutral"


def _hides_reviewed(queue: Queue) -> bool:
    return bool(st.session_state.get("unreviewed")) and _can_review(queue)


def _can_review(queue: Queue) -> bool:
    return access.current().log is not None and queue.questions.paired.judges_questions
