"""Choosing which questions to list, and in which order. A filter that the runs give no use for is not drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gate.explore import results as by_result
from gate.explore.groups import Grouping, slice_label
from gate.explore.question_list import QuestionList
from gate.explore.results import ORDERS, WORST, Result, Scored
from gate.pairing.table import Counts
from gate.review.queue import Queue
from gate.ui import link, question_browser, session, show

# Staying on the open question would land in the middle of a list that was just sorted.
_FROM_THE_TOP: dict[str, Any] = {"on_change": question_browser.start_at_the_top, "label_visibility": "collapsed"}
_ABOUT_BLIND = (
    "The leaks, the regressions, the fixes and a sample of the unchanged, mixed, with the sides swapped at random."
)
_ABOUT_UNSCORED = "The questions with an answer that the judge did not score. What you give it counts after review."


def draw(
    bars: tuple[DeltaGenerator, DeltaGenerator],
    queue: Queue,
    by_column: Mapping[str, Grouping],
    results: Mapping[str, Result],
    *,
    blind: bool,
) -> tuple[Counts, dict[str, str | None]]:
    """Fills two rows. Returns the questions that pass the filters, in order, and the choices that belong in the URL."""
    if blind or queue.is_of_unscored:
        # A filter or an order by change would say which side is which, or take a gap for a result.
        with bars[0]:
            show.text(_ABOUT_BLIND if blind else _ABOUT_UNSCORED)
        unfiltered = queue.blind_order if blind else queue.questions.order
        return unfiltered, dict.fromkeys(("change", "group", "slice", "measure", "move", "critical", "order"))
    questions, paired = queue.questions, queue.questions.paired
    parts = {
        slice_label(column, name): (grouping.codes, code)
        for column, grouping in by_column.items()
        for code, name in enumerate(grouping.names)
    }
    with bars[0]:
        change, critical, words = _kind(queue), _critical(questions), _search()
    with bars[1]:
        group = _choice("Group", paired.group_names if paired.has_groups else [], "group", "All groups")
        part = _choice("Slice", list(parts), "slice", "All slices")
        # Where nothing is judged, the list has no order of its own.
        first = None if paired.judges_questions else 0
        name = _choice("Measure", list(results), "measure", "Sort by a measure's change", first)
        move = _choice("Move", by_result.moves(results[name]) if name else [], "move", "Any change")
        order = _choice("Order", ORDERS, "order", WORST, 0) if name and isinstance(results[name], Scored) else None

    def select() -> Counts:
        chosen = np.ones(len(paired), bool)
        chosen &= queue.kinds[change] if change else True
        chosen &= questions.critical if critical else True
        chosen &= paired.group == paired.group_names.index(group) if group else True
        chosen &= parts[part][0] == parts[part][1] if part else True
        chosen &= by_result.making(results[name], move) if name and move else True
        chosen &= session.derived("search", lambda: questions.search(words), words) if words else True
        listed = np.asarray(questions.order[chosen[questions.order]])
        return by_result.in_order(results[name], listed, order or WORST) if name else listed

    choices = {"change": change, "group": group, "slice": part, "measure": name, "move": move}
    choices |= {"critical": "true" if critical else None, "order": None if order == WORST else order}
    return session.derived("listed", select, (choices, words)), choices


def searched() -> str:
    return str(st.session_state.get("search") or "").strip()


def _kind(queue: Queue) -> str | None:
    if not (kinds := [name for name, marked in queue.kinds.items() if marked.any()]):
        return None
    link.read("change", lambda text: text if text in kinds else None)
    kind: str | None = st.pills("Change", kinds, key="change", persist_state="session", wrap=True, **_FROM_THE_TOP)
    return kind


def _critical(questions: QuestionList) -> bool:
    if not questions.critical.any():
        return False
    link.read("critical", lambda text: text == "true")
    return st.toggle("Critical only", key="critical", persist_state="session")


def _search() -> str:
    """Not in the URL: what someone searches for may be confidential."""
    st.text_input(
        "Search",
        key="search",
        type="search",
        max_chars=200,
        placeholder="Search ids, questions, answers and reasons",
        persist_state="session",
        label_visibility="collapsed",
    )
    return searched()


def _choice(label: str, options: Sequence[str], key: str, placeholder: str, first: int | None = None) -> str | None:
    return (
        link.selectbox(label, options, key, index=first, placeholder=placeholder, **_FROM_THE_TOP) if options else None
    )
