"""From the files to a confirmed policy."""

from dataclasses import replace

import streamlit as st

from gate.judge.decision import Decision
from gate.policy.file import to_toml
from gate.present.markup import table
from gate.present.reading import columns_table, inputs_table
from gate.setup import words
from gate.setup.carry_over import Mark, confirm, needs_setup
from gate.setup.choices import Setup, changes_left_open, policy_of
from gate.setup.layout import Files
from gate.setup.proposal import propose
from gate.setup.survey import take_survey
from gate.ui import downloads, session, show
from gate.ui.setup import confirmed, form, open_changes, preview


def set_up(files: Files) -> None:
    in_force, last = confirmed.in_force(), confirmed.last()
    key = form.key_for(Mark.of(files), files.base.sha256, st.session_state.get("_setup_round"))
    layout = form.layout(files, in_force.layout if in_force else files.likely_layout, key)
    if layout and not layout.is_settled:
        return
    survey = session.keep("survey", (files, layout), lambda: take_survey(files, layout))
    if survey.is_one_run or not survey.columns:
        if not survey.is_one_run:
            preview.problems(survey.decision)
        return

    def starting_setup() -> Setup:
        proposal = propose(survey)
        return in_force.resumed(proposal) if in_force else last.offered_to(survey, proposal) if last else proposal

    key = form.key_for(key, layout)
    top = st.container()
    setup = form.columns(survey, session.keep("proposal", (survey, key), starting_setup), key)
    setup = form.the_rest(survey, setup, key)
    setup = replace(setup, ways_out=open_changes.taken(setup.ways_out, key))
    policy = policy_of(survey, setup)
    to_answer = [*words.still_open(survey, setup), *words.mistakes(policy)]
    decision = session.keep("preview", (survey, policy), lambda: files.decide(policy))
    with top:
        is_clicked = _summary(decision, to_answer, list(words.gone_without(survey, setup)))
        open_changes.draw(changes_left_open(decision, setup), setup.ways_out, key)
    if st.button("Confirm, and see the verdict", f"{key}_end", type="primary", disabled=bool(to_answer)) or is_clicked:
        confirmed.keep(confirm(files, layout, survey, setup))
        st.switch_page("pages/review.py")


def _summary(decision: Decision, to_answer: list[str], gone_without: list[str]) -> bool:
    """Whether its button was clicked."""
    shown, asked = st.columns([3, 2], gap="large")
    with shown:
        show.heading("With this setup", "As the judge scored the answers, before any review.")
        preview.figures(decision)
    with asked:
        show.heading("Still to answer" if to_answer else "Check the roles below")
        show.bullets(to_answer)
        if not to_answer:
            preview.problems(decision)
            show.bullets(gone_without)
            show.text("What you confirm is simply a policy, which CI can use too.", quiet=True)
        with st.container(horizontal=True):
            is_clicked = st.button("Confirm, and see the verdict", type="primary", disabled=bool(to_answer))
            st.button("Start again", type="tertiary", on_click=confirmed.replace_outside_the_form, args=(None,))
    return is_clicked


def in_force(decision: Decision) -> None:
    """What the verdict in the banner rests on."""
    if not decision.policy.problem and (confirmed.in_force() or not needs_setup(decision)):
        show.heading("The policy in force", "With it, gate check gives the verdict in the banner.")
        policy = to_toml(decision.policy)
        downloads.button("Download policy.toml", lambda: policy, "policy.toml")
        with st.expander("Read it"):
            st.code(policy, "toml", wrap_lines=True)
    with st.expander("How each file and column is read now"):
        show.html(table(inputs_table(decision)))
        show.bullets(notice.text for notice in decision.notices if notice.kind == "conditions_not_recorded")
        if decision.inventory:
            show.html(table(session.derived("columns", lambda: columns_table(decision))))
