"""What exactly went wrong, and was the judge right?"""

from functools import partial

import streamlit as st

from gate.base.display import count
from gate.present.spreadsheet import questions_csv
from gate.review import log_words
from gate.ui import downloads, question_browser, question_filters, question_panel, review_desk, reviews, scripts, show

desk = review_desk.current()
queue, questions, results = desk.queue, desk.queue.questions, desk.results
blind = review_desk.is_blind(queue)
# A change would say which side is which, and an unscored answer has none.
unlabelled = blind or queue.is_of_unscored
with st.container():
    bars = st.container(horizontal=True, vertical_alignment="center"), st.container(key="choices", horizontal=True)
    filtered, choices = question_filters.draw(bars, queue, desk.groupings(), results, blind=blind)
left, right = st.container(key="queue").columns([3, 7], gap="medium")
with left:
    wanted = review_desk.progress(queue, filtered)
search = "" if unlabelled else question_filters.searched()
listed, position = question_browser.open_among(filtered, wanted, choices | review_desk.switches(queue), search)
chosen = choices["measure"]
if not len(listed):
    with right:
        show.note("All of these are reviewed." if len(filtered) else "No question matches these filters.")
        if not blind:
            reviews.download()
    st.stop()

is_downloading = False
if not unlabelled:
    # Above the list, which a search shortens while the mouse is down.
    with bars[1]:
        is_downloading = downloads.after_typing(
            f"{count(len(listed), 'question')} as CSV",
            partial(questions_csv, questions, listed, results, log_words.reviews_by_id(reviews.current())),
            "questions.csv",
            holds=f"{count(len(listed), 'question')}, as now listed, with both runs' answers and scores.",
            mime="text/csv",
        )

with left, st.container(key="question_list"):
    statuses, result = review_desk.status_by_id(queue), results[chosen] if chosen else None
    question_browser.table(questions, listed, position, result, statuses, unlabelled=unlabelled)
    if not blind:
        reviews.download()
with right:
    with st.container(key="question_top", horizontal=True, vertical_alignment="center"):
        scripts.scroll_back_to("question_top", when=int(listed[position]))
        question_browser.previous_and_next(listed, position)
        marked = review_desk.switch("Mark differences", "diff", is_on=True)
        review_desk.receipt(queue)
    with st.container():
        shown, form = question_panel.draw(queue, results, int(listed[position]), chosen, blind=blind, marked=marked)
    # Last, so that its keys work only once their answers are on screen. They would work behind a dialog too.
    if not is_downloading:
        with form:
            review_desk.form(queue, shown, following=int(listed[min(position + 1, len(listed) - 1)]))
