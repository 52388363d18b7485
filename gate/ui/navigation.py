"""The pages, and the jumps between them."""

from typing import NoReturn

import streamlit as st

PAGES = {
    "review": "Review",
    "groups": "Groups",
    "questions": "Questions",
    "latency": "Latency",
    "exactness": "Exactness",
    "policy": "Policy",
    "files": "Files",
}


def pages() -> list[st.Page]:
    return [st.Page(f"pages/{name}.py", title=title, default=name == "review") for name, title in PAGES.items()]


def open_questions(
    *, change: str | None = None, group: str | None = None, part: str | None = None, question: int | None = None
) -> NoReturn:
    """The Questions page, with only these filters set."""
    filters = {"change": change, "group": group, "slice": part, "critical": False, "search": ""}
    st.session_state["_open_questions"] = filters, question
    st.switch_page("pages/questions.py")
