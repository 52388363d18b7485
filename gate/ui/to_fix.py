"""What stands between these files and a verdict, with a way to settle each thing here."""

from functools import partial

import streamlit as st

from gate.decision import Decision
from gate.display import count, sentence
from gate.present.markup import join, tag
from gate.present.spreadsheet import to_csv
from gate.problems import merged
from gate.ui import answers, column_form, show


def draw(decision: Decision) -> None:
    askable = {problem.field for problem in decision.problems if problem.field and problem.policy_lines}
    # Rows are chosen before columns are read, so that question comes alone.
    asked = ["where"] if "where" in askable else sorted(askable)
    problems = merged(decision.problems)
    if decision.figures is None:
        show.heading("What to fix")
    for field in asked:
        with st.container(border=True):
            column_form.ask(decision, field)
            # Their remedies speak of flags and policy lines, which the form stands in for.
            for problem in problems:
                if problem.field == field and problem.policy_lines:
                    show.text(f"Why: {problem}", quiet=True)
    for problem in problems:
        if not (problem.field in asked and problem.policy_lines):
            show.note(join([tag("b", problem, classes="pg-line"), problem.remedy]), "undecided")
    if decision.provisional:
        label = f"Download the {count(len(decision.to_rerun), 'id')} to rerun"
        data = partial(to_csv, {"id": decision.to_rerun})
        st.download_button(label, data, "rerun.csv", "text/csv", icon=":material/download:", on_click="ignore")
    if decision.waivable:
        _offer_to_switch_off(decision)
    if answers.current().any and decision.figures is None:
        st.button("Forget my answers", on_click=answers.forget)


def _offer_to_switch_off(decision: Decision) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Not measured by these runs at all:", width="content")
        if "macro_regression" in decision.waivable:
            about = "Then the group average is the overall pass rate, and a fall in it blocks."
            st.button("Treat all questions as one group", on_click=answers.use_one_group, help=about)
        for rule in decision.rules:
            if rule.name in decision.waivable:
                st.button(
                    f"Switch off: {rule.title.lower()}",
                    on_click=answers.switch_off,
                    args=(rule.name,),
                    help=f"{sentence(rule.clause)} The banner will show that the rule is off.",
                )
