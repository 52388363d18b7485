"""Editing one question at a time. Only the first few matches go to the browser."""

from functools import partial

import streamlit as st

from gate.base.display import shorten
from gate.base.names import ROLE_WORDS, SIDES
from gate.explore.question_list import QuestionList
from gate.pairing.table import Paired
from gate.ui import session, show
from gate.ui.policy import fields
from gate.ui.policy.desk import Sheet
from gate.whatif.edits import (
    FIELD_TITLES,
    EditableCell,
    cell_mistakes,
    editable_cells,
    editable_scores,
    field_title,
    matching_questions,
)

_MOST_OFFERED, _PER_ROW = 50, 3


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
        rows = questions.summary(matching_questions(questions, words)[:_MOST_OFFERED])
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
    cells = editable_cells(paired, name)
    offered = [field for field in FIELD_TITLES if field in cells]
    for start in range(0, len(offered), _PER_ROW):
        for column, field in zip(st.columns(_PER_ROW, vertical_alignment="bottom"), offered[start:], strict=False):
            with column:
                _cell(sheet, name, field, FIELD_TITLES[field], cells[field])
    if scores := {measure.key: shorten(measure.name, 60) for measure in editable_scores(paired)}:
        picker, *columns = st.columns(_PER_ROW, vertical_alignment="bottom")
        score = picker.selectbox(
            "Score", list(scores), format_func=scores.__getitem__, key=sheet.key("score"), persist_state="session"
        )
        for column, role in zip(columns, SIDES, strict=True):
            with column:
                field = f"{role}.{score}"
                _cell(sheet, name, field, f"{ROLE_WORDS[role].capitalize()} score", cells.get(field))
    elif not cells:
        show.text("This question has no result or judged score to edit.", quiet=True)
    for (question, field), message in cell_mistakes(sheet.what_if.edits).items():
        if question == name and field in cells:
            fields.mistake(field_title(field), message)
    if paired.trials.max() > 1:
        show.text("A number or a leak is set for all of the question's trials.", quiet=True)


def _cell(sheet: Sheet, name: str, field: str, title: str, cell: EditableCell | None) -> None:
    what_if = sheet.what_if
    if cell is None:
        st.text_input(title, key=sheet.key("gap", field), placeholder="not in the runs", disabled=True)
        return
    # Another pass mark records another result, which the widget must then show.
    key, save = sheet.key("cell", name, field, cell.recorded), partial(what_if.edit, name, field)
    value = what_if.edits.get((name, field), cell.recorded)
    if cell.choices:
        fields.choice(title, key, cell.choices, value, save)
    else:
        fields.text(f"{title}, {cell.unit}" if cell.unit else title, key, value, save, blank="as recorded")
