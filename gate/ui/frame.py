"""What surrounds every page: the styles, the sidebar and the banner."""

from pathlib import Path

import streamlit as st

from gate.present import markup
from gate.present.banner import banner
from gate.ui import answers, files, session, show, sidebar


def draw() -> None:
    show.html(markup.stylesheet(Path(__file__).with_name("app.css")))
    choice = sidebar.choose()
    # The banner's place is claimed first, so the last verdict is gone while new files are being read.
    with st.container(key="banner"), st.empty():
        decision = files.decision_for(choice)
        waiting = choice.waiting
        if (
            decision is not None
            and decision.verdict == "undecided"
            and "one_run" in {p.kind for p in decision.problems}
        ):
            decision, waiting = None, "The baseline is read. Now upload the candidate run in the sidebar."
        session.publish(decision)
        if decision is None:
            show.note(markup.join([markup.tag("b", "No verdict yet. "), waiting]))
        else:
            edited = ["The policy includes answers given in this browser; Files lists them."] * answers.current().any
            show.html(banner(decision, label=choice.label, footnotes=edited))
