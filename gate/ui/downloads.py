"""Every download of what a visitor may see, and the official decision as reports."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from gate import reports
from gate.judge.decision import Decision
from gate.review.reviewed import FILE_NAME
from gate.ui import access, comparison, session, show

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


def after_typing(label: str, build: Callable[[], str | bytes], file_name: str, *, holds: str, mime: str) -> bool:
    """For a file that depends on a text box. `holds` says what is in it. True while its dialog is open.

    A download button serves what the last run built, from before the box was left. A plain button reruns the page
    first, and nothing can be typed behind its dialog.
    It has a key, since its label can change under the click.
    """
    if is_open := st.button(label, key=f"download {file_name}", icon=":material/download:"):
        _file(build, file_name, holds, mime)
    return is_open


@st.dialog("Download", on_dismiss="rerun")
def _file(build: Callable[[], str | bytes], file_name: str, holds: str, mime: str) -> None:
    show.text(holds)
    with st.container(horizontal=True):
        button(f"Download {file_name}", build, file_name, mime=mime, type="primary")
        _way_back()


def _way_back() -> None:
    """A download button can drop the focus while its file is built, and the dialog then never hears Escape."""
    if st.button("Back", shortcut="Esc"):
        st.rerun()


def report_menu(decision: Decision) -> None:
    """A dialog, since Tab passes an open popover by."""
    entries, label = comparison.reviewed().entries, session.current().choice.label

    def render(name: str, include_text: bool) -> str:
        return reports.render(name, decision, reports.Extras(include_text, entries, label))

    if st.button("Report", icon=":material/download:"):
        # Tied to the sign-in here, because a dialog runs again without its page, even after the sign-in has ended.
        _reports(access.checked(render), f"paired-gate-{decision.verdict}")


@st.dialog("Report")
def _reports(render: Callable[[str, bool], str], stem: str) -> None:
    include_text = st.checkbox("Quote regressed questions and answers", help="In HTML and Markdown. Never a leak.")
    for name, label in _OFFERED.items():
        button(label, partial(render, name, include_text), stem + reports.SUFFIXES[name], icon=None, width="stretch")
    _way_back()


def reviews() -> None:
    reviewed = comparison.reviewed()
    if reviewed.can_be_downloaded:
        button(
            "Download the reviews",
            reviewed.csv,
            FILE_NAME,
            mime="text/csv",
            help="Commit it beside the baseline. With `gate check --reviews`, CI reaches the same verdict.",
        )
