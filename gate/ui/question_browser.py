"""Filtering the questions and walking through them. Only one page of the list goes to the browser."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import streamlit as st

from gate.base.display import abridge_all
from gate.explore.question_list import CHANGES, QuestionList
from gate.explore.slicing import Grouping, slice_label
from gate.pairing.table import Counts
from gate.ui import session, show

PAGE_SIZE = 14


def filters(questions: QuestionList, by_column: Mapping[str, Grouping]) -> Counts:
    """The questions that pass the filters, in reading order."""
    st.session_state.update(st.session_state.pop("_open_questions", {}))
    paired = questions.paired
    parts = {
        slice_label(column, name): (grouping.codes, code)
        for column, grouping in by_column.items()
        for code, name in enumerate(grouping.names)
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        change = st.pills(
            "Change", CHANGES, key="change", bind="query-params", persist_state="session", label_visibility="collapsed"
        )
        critical = st.toggle(
            "Critical only",
            key="critical",
            bind="query-params",
            persist_state="session",
            help="Add a column named critical to use this." if paired.critical is None else None,
        )
    boxes = st.columns(3 if parts else 2)
    with boxes[0]:
        group = _choice("Group", paired.group_names, "group", "All groups")
    with boxes[1]:
        part = _choice("Slice", list(parts), "slice", "All slices") if parts else None
    # Not in the URL: what someone searches for may be confidential.
    words = (
        boxes[-1]
        .text_input(
            "Search",
            key="search",
            type="search",
            max_chars=200,
            placeholder="Search ids, questions, answers and reasons",
            persist_state="session",
            label_visibility="collapsed",
        )
        .strip()
    )

    def select() -> Counts:
        chosen = np.ones(len(paired), bool)
        chosen &= questions.changes[change] if change else True
        chosen &= questions.critical if critical else True
        chosen &= paired.group == paired.group_names.index(group) if group else True
        chosen &= parts[part][0] == parts[part][1] if part else True
        chosen &= session.derived("search", lambda: questions.search(words), words) if words else True
        return np.asarray(questions.order[chosen[questions.order]])

    return session.derived("listed", select, (change, critical, group, part, words))


def table(questions: QuestionList, listed: Counts) -> int:
    """Draws the page that holds the selected question, and returns that question's position in the list."""
    position = _position(listed)
    page, row = divmod(position, PAGE_SIZE)
    shown = listed[page * PAGE_SIZE :][:PAGE_SIZE]
    rows, texts = questions.summary(shown), questions.about("question", shown, 120)
    columns = {
        "Id": abridge_all(rows["id"], 24),
        "Change": [
            f"{change} · critical" if mark else change
            for change, mark in zip(rows["change"], rows["critical"], strict=True)
        ],
    }
    columns |= {"Question": texts} if any(texts) and texts != rows["id"] else {"Group": rows["group"]}

    def follow_click() -> None:
        selection = st.session_state["question_table"]["selection"]
        clicked = [cell[0] for cell in selection["cells"]] or selection["rows"] or [row]
        _go_to(shown, clicked[0])

    st.session_state["question_table"] = {"selection": {"rows": [row], "cells": []}}
    st.dataframe(
        pa.table(columns),
        key="question_table",
        on_select=follow_click,
        selection_mode=["single-row", "single-cell"],
        hide_index=True,
        row_height=show.ROW_HEIGHT,
        height=show.table_height(len(shown), PAGE_SIZE),
    )
    if len(listed) > PAGE_SIZE:
        key = f"question_page_{page}"
        st.pagination(
            -(-len(listed) // PAGE_SIZE),
            default=page + 1,
            key=key,
            max_visible_pages=5,
            on_change=lambda: _go_to(listed, (st.session_state[key] - 1) * PAGE_SIZE),
        )
    return position


def previous_and_next(listed: Counts, position: int) -> None:
    total = len(listed)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("← Previous", disabled=position == 0, on_click=_go_to, args=(listed, position - 1))
        st.button("Next →", disabled=position == total - 1, on_click=_go_to, args=(listed, position + 1))
        show.text(f"{position + 1:,} of {total:,}", quiet=True)


def _position(listed: Counts) -> int:
    """The URL names the question by its number, since an id can be the question's own text."""
    number = st.query_params.get("question", st.session_state.get("_question", ""))
    st.session_state["_question"] = number
    return int(np.argmax(listed == int(number))) if number.isascii() and number.isdigit() and len(number) < 10 else 0


def _go_to(listed: Counts, position: int) -> None:
    st.query_params["question"] = str(listed[position])


def _choice(label: str, options: list[str], key: str, placeholder: str) -> str | None:
    return st.selectbox(
        label,
        options,
        index=None,
        key=key,
        placeholder=placeholder,
        bind="query-params",
        persist_state="session",
        label_visibility="collapsed",
    )
