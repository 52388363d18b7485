"""Editing one question at a time. Only the first few matches go to the browser."""

from functools import partial

import streamlit as st

from gate.base.display import shorten
from gate.explore.question_list import QuestionList
from gate.pairing.table import Paired
from gate.ui import session, show
from gate.ui.policy import fields
from gate.ui.policy.desk import Sheet
from gate.whatif.question_edits import TITLES, cells_of, matching, mistakes

_MOST_OFFERED = 50


def draw(sheet: Sheet) -> None:
    paired = sheet.what_if.paired
    if paired is None:
        show.text("Questions can be edited once the runs can be compared.", quiet=True)
    elif (name := _pick(sheet, paired)) is not None:
        _cells(sheet, paired, name)


def _pick(sheet: Sheet, paired: Paired) -> str | None:
    questions = session.derived("what-if questions", lambda: QuestionList(paired), paired)
    picker, words = st.container(), ""
    if len(paired) > _MOST_OFFERED:
        picker, search = picker.columns([2, 1])
        words = search.text_input(
            "Search", key=sheet.key("search"), type="search", max_chars=200, persist_state="session"
        ).strip()

    def matches() -> dict[str, str]:
        rows = questions.summary(matching(questions, words)[:_MOST_OFFERED])
        return {
            name: f"{name} · {shorten(group, 30)} · {change}"
            for name, group, change in zip(rows["id"], rows["group"], rows["change"], strict=True)
        }

    offered = session.derived("what-if matches", matches, (paired, words))
    about = f"Leaks and regressions come first. The list holds up to {_MOST_OFFERED}; search for any other."
    return picker.selectbox(
        "Question",
        list(offered),
        format_func=offered.__getitem__,
        key=sheet.key("question", words),
        help=about,
        placeholder="No question matches",
        persist_state="session",
    )


def _cells(sheet: Sheet, paired: Paired, name: str) -> None:
    what_if, cells = sheet.what_if, cells_of(paired, name)
    columns = [*st.columns(3), *st.columns(3, vertical_alignment="bottom")]
    for column, (field, title) in zip(columns, TITLES.items(), strict=True):
        key, save = sheet.key("cell", name, field), partial(what_if.edit, name, field)
        with column:
            if (cell := cells.get(field)) is None:
                st.text_input(title, key=key, placeholder="not in the runs", disabled=True)
                continue
            value = what_if.edits.get((name, field), cell.recorded)
            if cell.choices:
                fields.choice(title, key, cell.choices, value, save)
            else:
                fields.text(f"{title}, {cell.unit}", key, value, save, blank="as recorded")
    for (question, field), message in mistakes(what_if.edits).items():
        if question == name:
            fields.mistake(TITLES[field], message)
    if paired.trials.max() > 1:
        show.text("A latency or a leak is set for all of the question's trials.", quiet=True)
