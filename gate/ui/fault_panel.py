"""Where the faults lie, in total. Each count opens its questions."""

import streamlit as st

from gate.explore import faults
from gate.explore.groups import Grouping, slice_label
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.present import standing
from gate.review import causes
from gate.ui import navigation, reviews, session, show


def groupings(questions: QuestionList) -> dict[str, Grouping]:
    by_evidence, entries = session.derived("evidence", lambda: faults.Faults(questions).grouping), reviews.current().entries
    return session.derived("faults", lambda: causes.groupings(by_evidence, questions, entries), len(entries))


def draw(decision: Decision, questions: QuestionList) -> None:
    if not (found := groupings(questions)):
        return
    show.heading(
        "Where the faults lie", "The evidence is a hint, never a finding. Click a count to read its questions."
    )
    with st.container(horizontal=True):
        for title, grouping in found.items():
            for kind, size in faults.counts(grouping).items():
                if st.button(causes.label(title, kind, size)):
                    navigation.open_questions(part=slice_label(title, kind))
    if standing.has_corrections(decision):
        show.text("Counted after review. Questions lists them as judged, so its counts can differ.", quiet=True)
