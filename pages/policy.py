"""What are the rules, what if they or the results were different, and how often do they block by chance?"""

import streamlit as st

from gate.ui import session
from gate.ui.policy import calibration_section, styles, what_if_section, words_section

WORDS, WHAT_IF, CALIBRATION = "In plain words", "What-if", "Calibration"

styles.draw()
words, what_if, calibration = st.tabs([WORDS, WHAT_IF, CALIBRATION], key="section", bind="query-params")

if words.open:
    with words:
        words_section.draw(session.current())
if what_if.open:
    with what_if:
        what_if_section.draw()
if calibration.open:
    with calibration:
        calibration_section.draw(session.current())
