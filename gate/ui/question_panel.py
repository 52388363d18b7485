"""The selected question: both answers, each trial and the evidence."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from gate.explore.question_detail import AfterReview, Trial, other_columns, trials_of
from gate.explore.question_list import QuestionList
from gate.explore.results import Result
from gate.pairing.table import Side
from gate.present import question_view, score_view, standing
from gate.present.markup import table, tag
from gate.review.choice import RESULT_WORDS, Answer
from gate.review.queue import Queue
from gate.ui import reviews, show

_LONGEST_QUESTION = 4_000


def draw(
    queue: Queue, results: Mapping[str, Result], question: int, chosen: str | None, *, blind: bool, marked: bool
) -> tuple[dict[str, Answer], DeltaGenerator]:
    """`chosen` names the measure that the list is sorted by. Returns the answers by title, and a place under them."""
    questions, sides = queue.questions, queue.sides(question, blind=blind)
    one, is_plain = np.array([question]), blind or queue.is_of_unscored
    row = {name: values[0] for name, values in questions.summary(one).items()}
    # Widget keys carry this, so that "show the leaked text" never stays on for another question or other runs.
    visit = reviews.keep("visit", (queue, question, blind), _next_visit)
    revealed = bool(st.session_state.get(f"reveal_{visit}"))
    text, expected, user = (
        questions.about(field, one, revealed=revealed)[0][:_LONGEST_QUESTION]
        for field in ("question", "expected", "user")
    )
    labels = [
        "" if is_plain else row["change"],
        row["group"] if questions.paired.has_groups else "",
        "critical" if row["critical"] else "",
        f"user {user}" if user else "",
    ]
    show.html(
        tag(
            "div",
            tag(
                "div",
                tag("b", f"{row['id']}\u2003") if row["id"] != text else None,
                *(tag("span", label, classes="pg-label pg-neutral") for label in labels if label),
            ),
            tag("div", text, classes="pg-question pg-scroll") if text else None,
            tag("div", tag("b", "Expected: "), expected, classes="pg-scroll") if expected else None,
            classes="pg-stack pg-text",
        )
    )
    withheld = bool(questions.withheld[question])
    reveal = "Show the leaked text" if questions.changes["leaked"][question] else "Show the text, which may hold a leak"
    if withheld:
        st.toggle(reveal, key=f"reveal_{visit}")
    runs = [trials_of(questions, side, question, revealed=revealed) for side in sides.values()]
    if blind:
        # The banner says which run is slower.
        runs = [([replace(trial, latency_ms=None) for trial in trials], first) for trials, first in runs]
    if queue.is_of_unscored:
        runs = [_at_a_gap(questions, side, *run) for side, run in zip(sides.values(), runs, strict=True)]
    before, after = (trials[first] for trials, first in runs)
    if len(runs[0][0]) > 1:
        before, after = _pick_trials(list(sides), runs, visit)
    hidden = withheld and not revealed
    has_answers = any(side.run and "answer" in side.run.columns.found for side in questions.paired.sides)
    trials = dict(zip(sides, (before, after), strict=True))
    shown = {title: Answer.at(questions, side, trials[title].row, reviews.current()) for title, side in sides.items()}
    # In a container, so that the reviewer's widgets keep their place whatever is above them.
    with st.container():
        if has_answers or any(question_view.trial_words(trial) or trial.reason for trial in (before, after)):
            show.html(question_view.answers(trials, _corrected(shown), hidden=hidden, marked=marked))
        if is_plain:
            show.html(_judged_scores(shown))
        else:
            official = reviews.current().official
            after_review = AfterReview.find(official, row["id"]) if standing.has_corrections(official) else None
            show.html(score_view.scores(results, question, chosen, after_review, revealed=revealed))
    under_the_answers = st.container(key="under_the_answers")
    if is_plain:
        show.html(None if hidden else question_view.evidence_side_by_side(before, after))
        return shown, under_the_answers
    if not has_answers:
        show.text("Add question, answer and reason columns to read what the systems said here.", quiet=True)
    if not hidden:
        both = zip(questions.paired.sides, (before, after), strict=True)
        extra = (other_columns(questions, side, trial, revealed=revealed) for side, trial in both)
        # With trials the scores above are means, and a withheld label is shown nowhere else.
        tabled = () if withheld or len(runs[0][0]) > 1 else results
        others = ({name: cell for name, cell in columns.items() if name not in tabled} for columns in extra)
        evidence = question_view.evidence(before, after, in_both_runs=questions.has_evidence)
        show.html(evidence, question_view.other_columns(*others))
    return shown, under_the_answers


def _corrected(shown: Mapping[str, Answer]) -> dict[str, str]:
    return {title: RESULT_WORDS[own.after_review["ok"]] for title, own in shown.items() if own.is_overturned}


def _at_a_gap(questions: QuestionList, side: Side, trials: list[Trial], otherwise: int) -> tuple[list[Trial], int]:
    """Starts at the first trial that still lacks something."""
    gaps = (place for place, own in enumerate(trials) if Answer.at(questions, side, own.row, reviews.current()).missing)
    return trials, next(gaps, otherwise)


def _judged_scores(judged: Mapping[str, Answer]) -> Markup | None:
    names = next(iter(judged.values())).scores
    columns = {
        title: [
            score_view.with_correction(own.judged[name] or "unscored", own.standing[name] or "unscored")
            for name in names
        ]
        for title, own in judged.items()
    }
    return table({"Score": names, **columns}, "pg-scores") if names else None


def _next_visit() -> int:
    st.session_state["_visits"] = visits = int(st.session_state.get("_visits", 0)) + 1
    return visits


def _pick_trials(names: list[str], runs: list[tuple[list[Trial], int]], visit: int) -> list[Trial]:
    results = {
        name: list(map(question_view.trial_words, trials)) for name, (trials, _) in zip(names, runs, strict=True)
    }
    numbers = range(1, len(runs[0][0]) + 1)
    show.html(tag("div", table({"Trial": numbers, **results}), classes="pg-scroll"))
    return [
        trials[box.selectbox(f"{name} trial shown", numbers, first, key=f"trial_{name}_{visit}_{first}") - 1]
        for box, name, (trials, first) in zip(st.columns(2), names, runs, strict=True)
    ]
