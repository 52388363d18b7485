"""Walking through a list of questions. Only one page of the list goes to the browser."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import streamlit as st

from gate.base.display import abridge_all
from gate.explore.question_list import QuestionList
from gate.explore.results import Result, changes_in_words
from gate.pairing.table import Counts
from gate.ui import link, show

PAGE_SIZE = 12
_OPEN = "question"
_REVIEW = "Review"
_SIGNS = {"agreed": "✓", "corrected": "✎", "leak": "✕"}


def table(
    questions: QuestionList, listed: Counts, result: Result | None, statuses: Mapping[str, str], *, unlabelled: bool
) -> int:
    """Draws the page that holds the selected question, and returns that question's position in the list."""
    position = _position(listed)
    page, row = divmod(position, PAGE_SIZE)
    shown = listed[page * PAGE_SIZE :][:PAGE_SIZE]

    def follow_click() -> None:
        selection = st.session_state["question_table"]["selection"]
        clicked = [cell[0] for cell in selection["cells"]] or selection["rows"] or [row]
        _go_to(shown, clicked[0])

    st.session_state["question_table"] = {"selection": {"rows": [row], "cells": [], "columns": []}}
    st.dataframe(
        pa.table(_columns(questions, shown, result, statuses, unlabelled=unlabelled)),
        key="question_table",
        on_select=follow_click,
        # Where columns can be selected, a click on a heading does not sort, which would sort this page alone.
        selection_mode=["single-row", "single-cell", "single-column"],
        hide_index=True,
        column_config={_REVIEW: st.column_config.Column(" ", width=28)},
        row_height=show.ROW_HEIGHT,
        height=show.table_height(len(shown), PAGE_SIZE),
    )
    with st.container():
        if used := set(statuses.values()):
            show.text(" · ".join(f"{sign} {status}" for status, sign in _SIGNS.items() if status in used), quiet=True)
    if len(listed) > PAGE_SIZE:
        key = f"question_page_{page}"
        st.pagination(
            -(-len(listed) // PAGE_SIZE),
            default=page + 1,
            key=key,
            max_visible_pages=3,
            on_change=lambda: _go_to(listed, (st.session_state[key] - 1) * PAGE_SIZE),
        )
    return position


def previous_and_next(listed: Counts, position: int) -> None:
    total = len(listed)
    # Not the arrow keys, which move within the table and the pills.
    st.button("Previous", shortcut="P", disabled=position == 0, on_click=_go_to, args=(listed, position - 1))
    st.button("Next", shortcut="N", disabled=position == total - 1, on_click=_go_to, args=(listed, position + 1))
    st.text(f"{position + 1:,} of {total:,}")


def _columns(
    questions: QuestionList, shown: Counts, result: Result | None, statuses: Mapping[str, str], *, unlabelled: bool
) -> dict[str, list[str]]:
    rows, texts = questions.summary(shown), questions.about("question", shown, 120)
    # Signs, since words would leave the question no room.
    columns = {_REVIEW: [_SIGNS.get(statuses.get(name, ""), "") for name in rows["id"]]} if statuses else {}
    columns |= {} if questions.are_named_by_text(shown) else {"Id": abridge_all(rows["id"], 20)}
    changes = [""] * len(shown) if result is None else changes_in_words(result, shown.tolist())
    marks = (
        (change or kind, kind if change and kind == "leaked" else "", "critical" if critical else "")
        for change, kind, critical in zip(changes, rows["change"], rows["critical"], strict=True)
    )
    words = [" · ".join(filter(None, mark)) for mark in marks]
    columns |= {"Change": words} if any(words) and not unlabelled else {}
    return columns | ({"Question": texts} if any(texts) else {"Group": abridge_all(rows["group"], 30)})


def start_at_the_top() -> None:
    st.session_state[_OPEN] = None


def open_question(number: int) -> None:
    st.session_state[_OPEN] = number


def opened(listed: Counts) -> dict[str, str | None]:
    """For the URL, which names a question by its number, since an id can be the question's own text."""
    link.read(_OPEN, lambda text: int(text) if re.fullmatch("[0-9]{1,9}", text) else None)
    number = st.session_state.get(_OPEN)
    return {_OPEN: str(number) if number is not None and number in listed else None}


def _position(listed: Counts) -> int:
    number = st.session_state.get(_OPEN)
    return 0 if number is None else int(np.argmax(listed == number))


def _go_to(listed: Counts, position: int) -> None:
    open_question(int(listed[position]))
