"""Choosing which questions to list, and in which order. A filter that the runs give no use for is not drawn."""

from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st

from gate.explore import results as by_result
from gate.explore.question_list import QuestionList
from gate.explore.results import ORDERS, WORST, Result, Scored
from gate.explore.slicing import Grouping, slice_label
from gate.pairing.table import Counts
from gate.ui import navigation, session


def draw(
    questions: QuestionList, by_column: Mapping[str, Grouping], results: Mapping[str, Result]
) -> tuple[Counts, str | None]:
    """The questions that pass the filters, in order, and the name of the measure that they are sorted by."""
    navigation.arrive()
    paired = questions.paired
    parts = {
        slice_label(column, name): (grouping.codes, code)
        for column, grouping in by_column.items()
        for code, name in enumerate(grouping.names)
    }
    with st.container(key="filters", horizontal=True, vertical_alignment="center"):
        change, critical = _kind(questions), _critical(questions)
        words = _search()
    with st.container(key="choices", horizontal=True):
        group = _choice("Group", paired.group_names, "group", "All groups") if paired.has_groups else None
        part = _choice("Slice", list(parts), "slice", "All slices") if parts else None
        name = _choice("Measure", list(results), "measure", "Sort by a measure's change") if results else None
        move, order = _within(results[name]) if name else (None, WORST)

    def select() -> Counts:
        chosen = np.ones(len(paired), bool)
        chosen &= questions.changes[change] if change else True
        chosen &= questions.critical if critical else True
        chosen &= paired.group == paired.group_names.index(group) if group else True
        chosen &= parts[part][0] == parts[part][1] if part else True
        chosen &= by_result.making(results[name], move) if name and move else True
        chosen &= session.derived("search", lambda: questions.search(words), words) if words else True
        listed = np.asarray(questions.order[chosen[questions.order]])
        return by_result.in_order(results[name], listed, order) if name else listed

    return session.derived("listed", select, (change, critical, group, part, words, name, move, order)), name


def _kind(questions: QuestionList) -> str | None:
    if not (kinds := [name for name, marked in questions.changes.items() if marked.any()]):
        return None
    return st.pills(
        "Change", kinds, key="change", bind="query-params", persist_state="session", label_visibility="collapsed"
    )


def _critical(questions: QuestionList) -> bool:
    if not questions.critical.any():
        return False
    return st.toggle("Critical only", key="critical", bind="query-params", persist_state="session")


def _search() -> str:
    """Not in the URL: what someone searches for may be confidential."""
    words = st.text_input(
        "Search",
        key="search",
        type="search",
        max_chars=200,
        placeholder="Search ids, questions, answers and reasons",
        persist_state="session",
        label_visibility="collapsed",
    )
    return words.strip()


def _within(result: Result) -> tuple[str | None, str]:
    move = _choice("Move", by_result.moves(result), "move", "Any change")
    if not isinstance(result, Scored):
        return move, WORST
    return move, st.selectbox(
        "Order",
        ORDERS,
        key="order",
        on_change=_start_at_the_top,
        bind="query-params",
        persist_state="session",
        label_visibility="collapsed",
        filter_mode=None,
    )


def _choice(label: str, options: Sequence[str], key: str, placeholder: str) -> str | None:
    return st.selectbox(
        label,
        options,
        index=None,
        key=key,
        on_change=_start_at_the_top,
        placeholder=placeholder,
        bind="query-params",
        persist_state="session",
        label_visibility="collapsed",
    )


def _start_at_the_top() -> None:
    """Staying on the open question would land in the middle of a list that was just sorted."""
    st.session_state["_question"] = ""
    st.query_params.pop("question", None)
