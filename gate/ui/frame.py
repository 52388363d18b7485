"""What surrounds every page: the styles, the sidebar and the banner."""

from pathlib import Path

import streamlit as st
from markupsafe import Markup

from gate.judge.decision import Decision
from gate.present import markup
from gate.present.banner import banner, note
from gate.review import log_words
from gate.setup.carry_over import waits_for_setup
from gate.ui import (
    files,
    folder_picker,
    linked_setup,
    replaced_policy,
    reviews,
    scripts,
    session,
    show,
    sidebar,
    sign_off_form,
    submissions,
)
from gate.ui.files import Choice
from gate.ui.setup import confirmed


def draw() -> None:
    show.html(markup.stylesheet(Path(__file__).with_name("app.css")))
    scripts.send_typing_before_leaving()
    choice = sidebar.choose()
    # One slot holds the banner or the progress, so the last verdict is gone while new files are being read.
    slot = st.container(key="banner").empty()
    decision, waiting = files.decision_for(choice, slot), choice.waiting
    loaded = files.loaded()
    is_one_run = decision is not None and any(problem.kind == "one_run" for problem in decision.problems)
    if is_one_run and loaded and loaded.likely_layout is None:
        decision, waiting = None, "The baseline is read. Now add the candidate run in the sidebar."
        if choice.from_folder:
            waiting = "The baseline is read. Choose the candidate in the sidebar, or from the ranking under Runs."
    st.session_state["_label"] = choice.label
    # In a container of its own, so that a refusal does not move the page's widgets.
    with st.container():
        if submissions.store(decision):
            decision = files.decision_for(choice, slot)
    session.publish(decision)
    sign_off_form.remember_leak(decision)
    # Even with no verdict here, Runs may show some that rest on this policy.
    policy = confirmed.policy_for(loaded) if loaded else None
    warnings = list(folder_picker.warnings(choice, policy)) if choice.from_folder else []
    warnings += linked_setup.put_in_link(choice, policy) if choice.source != sidebar.UPLOADS else []
    with slot:
        if decision is None or (waits_for_setup(decision) and not confirmed.in_force() and not choice.linked):
            waiting = waiting or "Setup proposes what each column is. Check that, and confirm."
            no_verdict = note(markup.join([markup.tag("b", "No verdict yet. "), waiting]))
            show.html(markup.tag("div", no_verdict, *(note(own, "undecided") for own in warnings), classes="pg-stack"))
        else:
            show.html(_banner(decision, choice, warnings))


def _banner(decision: Decision, choice: Choice, warnings: list[str]) -> Markup:
    entries = reviews.current().entries
    warnings += filter(None, [reviews.current().error])
    if choice.from_folder:
        warnings += replaced_policy.warnings(decision.policy, entries)
    if choice.uploads_set_aside:
        warnings.append(
            "This verdict is not for your uploads. To see theirs, click “Show your uploads” in the sidebar."
        )
    footnotes = ["with your setup"] if confirmed.in_force() else []
    return banner(
        decision,
        label=choice.label,
        warnings=[*warnings, *log_words.other_policies(decision, entries)],
        footnotes=[*footnotes, *folder_picker.why_these(choice)],
        sign_offs=log_words.last_sign_off(decision, entries),
    )
