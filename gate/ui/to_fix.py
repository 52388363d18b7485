"""What stands between these files and a verdict, with a way to settle each thing here."""

from functools import partial

import streamlit as st

from gate.base.display import count, sentence
from gate.base.problems import merged
from gate.judge.decision import Decision
from gate.present import reading
from gate.present.markup import join, tag
from gate.present.spreadsheet import to_csv
from gate.ui import answers, column_form, downloads, show

_MOST_COLUMNS = 5
_ABOUT_A_COLUMN = ("unmapped_leak", "unsettled_result", "unsettled_score")


def draw(decision: Decision) -> None:
    problems = merged(decision.problems)
    askable = [own for own in problems if own.field and own.policy_lines and own.kind not in _ABOUT_A_COLUMN]
    fields = {problem.field for problem in askable if problem.field}
    # Rows are chosen before columns are read, so that question comes alone.
    asked = ["where"] if "where" in fields else sorted(fields)
    if decision.figures is None:
        show.heading("What to fix")
    for field in asked:
        with st.container(border=True):
            column_form.ask(decision, field)
            # Their remedies speak of flags and policy lines, which the form stands in for.
            show.text("Why: ", "; ".join(str(problem) for problem in askable if problem.field == field), quiet=True)
    # A column that is open may well be the one that a question above asks for.
    waiting = "where" in fields or "ok" in fields
    open_entries = [] if waiting else [entry for entry in decision.inventory if entry.is_open][:_MOST_COLUMNS]
    for problem in problems:
        is_asked = (problem in askable and problem.field in asked) or (
            problem.kind in _ABOUT_A_COLUMN and (waiting or open_entries)
        )
        if not is_asked:
            show.note(join([tag("b", problem, classes="pg-line"), problem.remedy]), "undecided")
    for entry in open_entries:
        with st.container(border=True):
            column_form.ask_role(decision, entry, reading.column_name(decision, entry))
            show.text(f"Why: {reading.ROLE_MEANINGS[entry.role]}. A pass accounts for every column.", quiet=True)
    _offer_to_ignore_parts(decision)
    if decision.provisional:
        label = f"Download the {count(len(decision.to_rerun), 'id')} to rerun"
        data = partial(to_csv, {"id": decision.to_rerun})
        downloads.button(label, data, "rerun.csv", mime="text/csv")
    _offer_to_switch_off(decision)
    if answers.current().any and decision.figures is None:
        st.button("Forget my answers", on_click=answers.forget)


def _offer_to_ignore_parts(decision: Decision) -> None:
    runs = [source.run for source in decision.inputs.values() if source.run]
    unread = [own.table.part for run in runs for own in run.selection.left_out if own.why == "unread"]
    if names := list(dict.fromkeys(part.name for part in unread if part)):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.selectbox("This sheet or list holds none of the run's results", names, None, width=400)
            st.button("Ignore it", disabled=name is None, on_click=answers.ignore, args=(name,))


def _offer_to_switch_off(decision: Decision) -> None:
    lacking = [rule for rule in decision.rules if rule.absent and not rule.rule.judges_quality]
    if not lacking and not decision.lacks_groups:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("If no column holds it:", width="content")
        if decision.lacks_groups:
            about = "Then the group average is the overall pass rate, and a fall in it blocks."
            st.button("Treat all questions as one group", on_click=answers.use_one_group, help=about)
        for rule in lacking:
            st.button(
                f"Switch off: {rule.title.lower()}",
                on_click=answers.switch_off,
                args=(rule.name,),
                help=f"{sentence(rule.clause)} The banner will show that the rule is off.",
            )
