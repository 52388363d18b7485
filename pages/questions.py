"""What exactly went wrong?"""

from functools import partial

import streamlit as st

from gate.base.display import count
from gate.present.spreadsheet import questions_csv
from gate.ui import downloads, fault_panel, link, question_browser, question_filters, question_panel, session, show

decision, figures = session.require_figures()
questions, results = session.question_list(figures), session.results(decision, figures)
slices = session.groupings(decision, figures) | fault_panel.groupings(questions)
listed, choices = question_filters.draw(questions, slices, results)
link.write(choices | question_browser.opened(listed))
chosen = choices["measure"]
if not len(listed):
    show.note("No question matches these filters.")
    st.stop()

left, right = st.container(key="tables").columns([2, 3], gap="medium")
with left:
    position = question_browser.table(questions, listed, results[chosen] if chosen else None)
    downloads.button(
        f"Download {count(len(listed), 'question')} as CSV",
        partial(questions_csv, questions, listed, results),
        "questions.csv",
        mime="text/csv",
    )
with right:
    question_browser.previous_and_next(listed, position)
    question_panel.draw(decision, questions, results, int(listed[position]), chosen)
