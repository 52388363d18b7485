"""The pages, and the jumps between them."""

from typing import NoReturn

import streamlit as st

from gate.ui import access

PAGES = {
    "review": "Review",
    "groups": "Groups",
    "questions": "Questions",
    "latency": "Latency",
    "exactness": "Exactness",
    "policy": "Policy",
    "setup": "Setup",
    "signoff": "Sign-off",
    "history": "History",
}


def pages() -> list[st.Page]:
    offered = (name for name in PAGES if name != "history" or access.has_folder())
    return [st.Page(f"pages/{name}.py", title=PAGES[name], default=name == "review") for name in offered]


def open_questions(
    *, change: str | None = None, group: str | None = None, part: str | None = None, question: int | None = None
) -> NoReturn:
    """The Questions page, with only these filters set."""
    filters = {"change": change, "group": group, "slice": part}
    st.session_state["_open_questions"] = {**filters, "critical": False, "search": "", "_question": ""}
    filters["question"] = None if question is None else str(question)
    # A bound widget writes a value set from code to the URL only once it has been drawn before.
    st.switch_page("pages/questions.py", query_params={key: value for key, value in filters.items() if value})
