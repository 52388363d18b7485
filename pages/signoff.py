"""Release or hold, on the record."""

import streamlit as st

from gate.base.display import arrow
from gate.present.markup import table
from gate.review import log_words
from gate.review.log import LogError
from gate.ui import access, comparison, downloads, session, show, sign_off_form

MOST_ENTRIES = 100
MOST_RECENT = 20

decision, granted = session.current().decision, access.current()
if granted.log is None:
    show.note(granted.refusal)
    st.stop()

left, right = st.columns([2, 3], gap="large")
with left:
    show.heading(
        "Sign off",
        "The entry keeps both verdicts, the whole policy and every input's hash. It is final.",
    )
    sign_off_form.draw(decision, granted.log)
if decision is None:
    st.stop()

try:
    with right:
        show.heading("On record for these runs")
        if entries := comparison.reviewed().entries:
            show.html(table(log_words.entries_table(entries[::-1][:MOST_ENTRIES])))
            downloads.report_menu(decision)
        else:
            show.text("No note or sign-off yet. The judge's results are reviewed under Questions.", quiet=True)
        downloads.reviews()
    if recent := granted.log.latest_sign_offs(MOST_RECENT):
        show.heading("Latest sign-offs, for any runs")
        runs = [arrow(entry.base_name, entry.candidate_name) for entry in recent]
        show.html(table({"Runs": runs} | log_words.entries_table(recent)))
except LogError as error:
    show.note(str(error), "block")
