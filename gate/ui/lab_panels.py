"""The Exactness page's tab for one experiment: its examples, its fields, its workings, and the case as files."""

import streamlit as st

from gate.lab.experiment import TRIES, Experiment, Typed
from gate.lab.view import case_view
from gate.ui import downloads, session, show


def draw(experiment: Experiment) -> None:
    first = experiment.examples[0].typed
    typed = {key: st.session_state.setdefault(_key(experiment, key), text) for key, text in first.items()}
    show.text(experiment.introduction)
    _draw_examples(experiment, typed)
    with st.container(horizontal=True, key="lab_fields"):
        for field in experiment.fields:
            # A number input would round what was typed to a float before the lab saw it.
            st.text_input(field.label, key=_key(experiment, field.key), persist_state="session", autocomplete="off")
    try:
        case, workings = experiment.worked(typed)
    except ValueError as error:
        show.note(str(error), "undecided")
        return
    show.html(case_view(case, workings))
    with st.container(horizontal=True):
        st.button("Find another case", icon=":material/search:", on_click=_find, args=(experiment, typed))
        downloads.after_typing(
            "Download as two runs",
            case.zipped,
            "synthetic-lab-case.zip",
            holds="Two synthetic CSV files and their policy, for gate check.",
            mime="application/zip",
        )
    if session.current().lab_search_failed:
        session.current().lab_search_failed = False
        show.note(f"No disagreement turned up in {TRIES} tries. Try again, or change the numbers.")


def _draw_examples(experiment: Experiment, typed: Typed) -> None:
    shown = next((example for example in experiment.examples if example.typed == typed), None)
    with st.container(horizontal=True, gap="xsmall"):
        for example in experiment.examples:
            tick = ":material/check:" if example is shown else None
            st.button(example.title, icon=tick, on_click=_fill, args=(experiment, example.typed))
    # Always there, so that typing does not move the fields from under the pointer.
    show.note(shown.notice if shown else "Other numbers. Pick an example to get back to a worked one.", "whatif")


def _find(experiment: Experiment, typed: Typed) -> None:
    session.current().lab_searches += 1
    another = experiment.find_another(typed, seed=session.current().lab_searches)
    session.current().lab_search_failed = another is None
    _fill(experiment, another or {})


def _fill(experiment: Experiment, typed: Typed) -> None:
    st.session_state.update({_key(experiment, key): text for key, text in typed.items()})


def _key(experiment: Experiment, field: str) -> str:
    return f"lab_{experiment.key}_{field}"
