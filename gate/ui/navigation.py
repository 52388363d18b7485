"""The pages, and the jumps between them."""

from collections.abc import Mapping
from typing import NoReturn

import streamlit as st

from gate.explore.results import WORST

PAGES = {
    "review": "Review",
    "groups": "Groups",
    "scores": "Scores",
    "questions": "Questions",
    "latency": "Latency",
    "runs": "Runs",
    "exactness": "Exactness",
    "policy": "Policy",
    "setup": "Setup",
    "signoff": "Sign-off",
}
UNSCORED = "Unscored"


def pages() -> list[st.Page]:
    return [st.Page(f"pages/{name}.py", title=PAGES[name], default=name == "review") for name in PAGES]


def open_questions(
    *,
    change: str | None = None,
    group: str | None = None,
    part: str | None = None,
    measure: str | None = None,
    move: str | None = None,
    question: int | None = None,
) -> NoReturn:
    """The Questions page, with only these filters set."""
    filters = {"change": change, "group": group, "slice": part, "measure": measure, "move": move}
    others = {
        "critical": False,
        "search": "",
        "order": WORST,
        "question": question,
        "blind": None,
        "unreviewed": None,
        "unscored": None,
    }
    _open("questions", filters | others, filters | {"question": None if question is None else str(question)})


def open_score(name: str) -> NoReturn:
    _open("scores", {"score": name}, {"score": name})


def arrive() -> Mapping[str, object]:
    """Sets the widgets that a jump to this page asked for, and returns that. It comes before they are drawn."""
    asked: dict[str, object] = st.session_state.pop("_arriving", {})
    st.session_state.update(asked)
    return asked


def _open(page: str, state: Mapping[str, object], link: Mapping[str, str | None]) -> NoReturn:
    st.session_state["_arriving"] = state
    # With the choices in the URL from the start, the jump is one entry in the history.
    st.switch_page(f"pages/{page}.py", query_params={key: value for key, value in link.items() if value})
