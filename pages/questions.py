"""What exactly went wrong, and was the judge right?"""

from functools import partial

import streamlit as st

from gate.base.display import count
from gate.present.spreadsheet import questions_csv
from gate.ui import downloads, link, question_browser, question_filters, question_panel, review_desk, show

desk = review_desk.current()
queue, questions, results = desk.queue, desk.queue.questions, desk.results
blind = review_desk.is_blind(queue)
with st.container():
    bars = st.container(horizontal=True, vertical_alignment="center"), st.container(key="choices", horizontal=True)
    filtered, choices = question_filters.draw(bars, queue, desk.groupings(), results, blind=blind)
listed = review_desk.progress(queue, filtered)
link.write(choices | question_browser.opened(listed))
chosen = choices["measure"]
if not len(listed):
    show.note("All of these are reviewed." if len(filtered) else "No question matches these filters.")
    review_desk.agreement(blind=blind)
    st.stop()

if not blind:
    # Above the list, which a search shortens while the mouse is down.
    with bars[1]:
        downloads.after_typing(
            f"{count(len(listed), 'question')} as CSV",
            partial(questions_csv, questions, listed, results),
            "questions.csv",
            holds=f"{count(len(listed), 'question')}, as now listed, with both runs' answers and scores.",
            mime="text/csv",
        )

left, right = st.container(key="tables").columns([3, 7], gap="medium")
with left:
    statuses = review_desk.status_by_id() or {}
    position = question_browser.table(questions, listed, results[chosen] if chosen else None, statuses, blind=blind)
    review_desk.agreement(blind=blind)
with right:
    with st.container(horizontal=True, vertical_alignment="center"):
        question_browser.previous_and_next(listed, position)
        marked = review_desk.switch("Mark differences", "diff", is_on=True)
        review_desk.receipt()
    form = st.container()
    shown = question_panel.draw(queue, results, int(listed[position]), chosen, blind=blind, marked=marked)
    # Last, so that its keys work only once their answers are on screen.
    with form:
        review_desk.form(queue, shown, following=int(listed[min(position + 1, len(listed) - 1)]))
