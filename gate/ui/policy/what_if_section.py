"""The editor, with its verdict beside it."""

import streamlit as st

from gate.present.markup import join, tag
from gate.ui import session, show
from gate.ui.policy import desk, download, policy_editor, question_editor, score_editor
from gate.whatif.panel import panel
from gate.whatif.session import EXAMPLES


def draw() -> None:
    decision, is_sample = session.current(), bool(st.session_state.get("_label"))
    if decision is None or is_sample:
        _examples()
    sheet = desk.current()
    if sheet is None:
        show.text("To edit your own runs, load them with a valid policy.", quiet=True)
        return
    what_if = sheet.what_if
    # The container keeps its place when empty, so that the editor below is not drawn afresh.
    with st.container():
        if sheet.label:
            _borrowed(sheet)
    result = what_if.result()
    editor, verdict = st.columns([11, 9], gap="medium")
    with verdict:
        show.html(panel(what_if.original, result, sheet.label))
        st.button("Undo all edits", icon=":material/undo:", disabled=not result.edited, on_click=desk.undo_all)
    with editor:
        with st.container():
            score_editor.draw(sheet, result.policy)
        show.heading("One question")
        with st.container():
            question_editor.draw(sheet)
        show.heading("Coverage and weights")
        with st.container():
            policy_editor.coverage(sheet, result.policy)
        show.heading("Rules", "Numbers are read exactly: 1.2 is 6/5, and 1/3 works too.")
        policy_editor.rules(sheet, result.policy)
        if result.policy_changes:
            show.heading("Keep the edited policy", "Edits to questions are never saved.")
            download.with_reason(what_if.original.policy, result.policy, sheet.key("reason"), "Save the edited policy")


def _examples() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("On the four-question sample:", width="content")
        for example in EXAMPLES:
            st.button(example.title, on_click=desk.open_example, args=(example,), help="On the four-question sample.")


def _borrowed(sheet: desk.Sheet) -> None:
    about, back = st.columns([5, 1], vertical_alignment="center")
    with about:
        apart = "The banner and the files in the sidebar play no part in this."
        label, footnote = tag("span", sheet.label, classes="pg-label"), tag("div", apart, classes="pg-quiet pg-small")
        show.note(join([label, sheet.notice, footnote]), "whatif")
    back.button("Close the example", on_click=desk.back_to_own, width="stretch", wrap=True)
