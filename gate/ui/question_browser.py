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
from gate.runs.cells import Mask
from gate.ui import link, reviews, show

PAGE_SIZE = 12
_OPEN, _TURN = "question", "_question_turn"
# The unscored have numbers of their own, which must not be taken for those of the whole list.
_OPEN_UNSCORED = "unscored_question"
_REVIEW = "Review"
_SIGNS = {"agreed": "✓", "corrected": "✎", "leak": "✕"}


def table(
    questions: QuestionList,
    listed: Counts,
    position: int,
    result: Result | None,
    statuses: Mapping[str, str],
    *,
    unlabelled: bool,
) -> None:
    """Draws the page of the list that holds this position."""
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
    open_question(None)


def open_question(number: int | None) -> None:
    st.session_state.update({_OPEN: number, _TURN: st.session_state.get(_TURN, 0) + 1})


def open_among(filtered: Counts, wanted: Mask, choices: Mapping[str, str | None], search: str) -> tuple[Counts, int]:
    """The list, and the position in it of the open question. Writes that question and the choices to the URL.

    Only the reviewer's own doing opens another question. Whatever colleagues do, the one on screen stays listed.
    """
    name = _OPEN_UNSCORED if choices["unscored"] else _OPEN
    link.read(name, lambda text: int(text) if re.fullmatch("[0-9]{1,9}", text) else None)
    if _OPEN_UNSCORED in st.session_state:
        open_question(st.session_state.pop(_OPEN_UNSCORED))
    asked = st.session_state.get(_OPEN)
    request = (asked, st.session_state.get(_TURN), choices, search)
    number = reviews.keep("open question", request, lambda: _first_wanted(filtered, wanted, asked))
    # By number, since an id can be the question's own text. A reload drops the search, so its first hit is named too.
    is_named = number is not None and (search or (asked is not None and asked in filtered))
    link.write({**choices, _OPEN: None, _OPEN_UNSCORED: None, name: str(number) if is_named else None})
    listed = filtered[wanted | (filtered == number)]
    if number is not None and number not in listed:
        listed = np.insert(listed, 0, number)
    return listed, 0 if number is None else int(np.argmax(listed == number))


def _first_wanted(filtered: Counts, wanted: Mask, asked: int | None) -> int | None:
    """From the question that was asked for onward, or else from the top."""
    start = int(np.argmax(filtered == asked)) if len(filtered) else 0
    onward = np.roll(filtered, -start)[np.roll(wanted, -start)]
    return int(onward[0]) if len(onward) else None


def _go_to(listed: Counts, position: int) -> None:
    open_question(int(listed[position]))
