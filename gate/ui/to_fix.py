"""What stands between these files and a verdict, with a way to settle each thing here."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gate.decision import Decision
from gate.display import count, sentence
from gate.present.banner import problem_note
from gate.present.spreadsheet import to_csv
from gate.problems import Problem
from gate.ui import answers, column_form, show


def draw(decision: Decision) -> None:
    askable = {problem.field for problem in decision.problems if problem.field and problem.policy_lines}
    # Rows are chosen before columns are read, so that question comes alone.
    asked = ["where"] if "where" in askable else sorted(askable)
    if decision.figures is None:
        show.heading("What to fix")
        for problem in _once_each(decision.problems):
            show.html(problem_note(problem, with_policy_lines=False))
        if decision.provisional:
            label = f"Download the {count(len(decision.to_rerun), 'id')} to rerun"
            data = partial(to_csv, {"id": decision.to_rerun})
            st.download_button(label, data, "rerun.csv", "text/csv", icon=":material/download:", on_click="ignore")
    for field in asked:
        with st.container(border=True):
            column_form.ask(decision, field)
    if decision.waivable:
        _offer_to_switch_off(decision)
    if answers.current().any and decision.figures is None:
        st.button("Forget my answers", on_click=answers.forget)


def _once_each(problems: tuple[Problem, ...]) -> list[Problem]:
    """The same fault in both files is one thing to read."""
    merged: dict[Problem, list[str]] = {}
    for problem in problems:
        merged.setdefault(replace(problem, file=""), []).append(problem.file)
    return [replace(problem, file=" and ".join(filter(None, files))) for problem, files in merged.items()]


def _offer_to_switch_off(decision: Decision) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Not measured by these runs at all:", width="content")
        for rule in decision.rules:
            if rule.name in decision.waivable:
                st.button(
                    f"Switch off: {rule.title.lower()}",
                    on_click=answers.switch_off,
                    args=(rule.name,),
                    help=f"{sentence(rule.clause)} The banner will show that the rule is off.",
                )
