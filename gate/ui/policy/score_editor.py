"""Editing the limits on scores and costs. One at a time, so that the page is as short with 30 as with one."""

import streamlit as st

from gate.base.display import shorten
from gate.policy.model import Policy
from gate.rules.scores import ScoreTable
from gate.ui import show
from gate.ui.policy import policy_editor
from gate.ui.policy.desk import Sheet


def draw(sheet: Sheet, policy: Policy) -> None:
    what_if = sheet.what_if
    rules = [rule for rule in what_if.draft.definitions.values() if rule.measure.table]
    names = list(dict.fromkeys([*(rule.measure.name for rule in what_if.original.policy.scores), *what_if.unjudged]))
    if not names:
        return
    judged = {rule.measure.name: rule for rule in rules if rule.name in what_if.draft.on}
    show.heading("Scores and costs", "A limit is in the measure's own units. Empty its field to take it away.")
    picker, standing = st.columns([2, 1], vertical_alignment="bottom")
    name = picker.selectbox(
        "Measure", names, format_func=lambda own: shorten(own, 60), key=sheet.key("measure"), persist_state="session"
    )
    with standing:
        show.text(f"{len(judged):,} of {len(names):,} judged", quiet=True)
    if name in judged:
        policy_editor.describe(sheet, policy, judged[name])
        policy_editor.settings(sheet, policy, judged[name])
        st.button("Stop judging it", on_click=what_if.draft.switch, args=(judged[name].name, False))
    elif name in what_if.unjudged:
        _offer(sheet, name)
    else:
        (dropped,) = (rule for rule in rules if rule.measure.name == name)
        st.button("Judge it again", on_click=what_if.draft.switch, args=(dropped.name, True))


def _offer(sheet: Sheet, name: str) -> None:
    labels: dict[ScoreTable, str] = {"scores": "Judge it as a score", "costs": "Judge it as a cost"}
    if sheet.what_if.unjudged[name].kind == "label":
        del labels["costs"]
    with st.container(horizontal=True, vertical_alignment="center"):
        for table, label in labels.items():
            st.button(label, on_click=sheet.what_if.draft.add, args=(table, sheet.what_if.unjudged[name]))
        show.text("It is shown, and no rule judges it.", quiet=True)
