"""What exactly went wrong?"""

from functools import partial

import streamlit as st

from gate.base.display import count
from gate.present.spreadsheet import questions_csv
from gate.ui import downloads, question_browser, question_panel, session, show

decision, figures = session.require_figures()
questions = session.question_list(figures)
listed = question_browser.filters(questions, session.groupings(decision, figures))
if not len(listed):
    show.note("No question matches these filters.")
    st.stop()

left, right = st.columns([2, 3], gap="medium")
with left:
    position = question_browser.table(questions, listed)
    downloads.button(
        f"Download {count(len(listed), 'question')} as CSV",
        partial(questions_csv, questions, listed),
        "questions.csv",
        mime="text/csv",
        disabled=not len(listed),
    )
with right:
    question_browser.previous_and_next(listed, position)
    question_panel.draw(decision, questions, int(listed[position]))
