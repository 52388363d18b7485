"""Every download of what a visitor may see, and the official decision as reports."""

from collections.abc import Callable
from functools import partial
from typing import Any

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


def button(label: str, build: Callable[[], str | bytes], file_name: str, **looks: Any) -> None:
    """Built on the click, and only while the visitor's sign-in lasts."""
    looks = {"icon": ":material/download:", **looks}
    st.download_button(label, access.checked(build), file_name, on_click="ignore", **looks)


def report_menu(decision: Decision) -> None:
    with st.popover("Report", icon=":material/download:"):
        include_text = st.checkbox("Quote regressed questions and answers", help="In HTML and Markdown. Never a leak.")
        extras = formats.Extras(include_text, record.known_entries(), st.session_state.get("_label", ""))
        for name, label in _OFFERED.items():
            file_name = f"paired-gate-{decision.verdict}{formats.SUFFIXES[name]}"
            button(label, partial(formats.render, name, decision, extras), file_name, icon=None, width="stretch")
