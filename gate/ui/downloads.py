"""The official decision as reports."""

from functools import partial

import streamlit as st

from gate.judge.decision import Decision
from gate.reports import formats
from gate.ui import access, record

_OFFERED = {
    "html": "HTML, to read or print",
    "markdown": "Markdown, for a pull request",
    "json": "JSON, to store and verify",
    "junit": "JUnit, for CI",
}


def report_menu(decision: Decision) -> None:
    with st.popover("Report", icon=":material/download:"):
        include_text = st.checkbox("Quote regressed questions and answers", help="In HTML and Markdown. Never a leak.")
        extras = formats.Extras(include_text, record.known_entries(), st.session_state.get("_label", ""))
        for name, label in _OFFERED.items():
            file_name = f"paired-gate-{decision.verdict}{formats.SUFFIXES[name]}"
            data = access.checked(partial(formats.render, name, decision, extras))
            st.download_button(label, data, file_name, on_click="ignore", width="stretch")
