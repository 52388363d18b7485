"""Each clear change that stops a pass, with its ways out."""

from collections.abc import Sequence

import streamlit as st

from gate.base.display import count, sentence
from gate.judge.open_changes import OpenChange
from gate.present.markup import tag
from gate.setup.choices import WayOut, ways_out
from gate.ui import show
from gate.ui.setup.form import key_for

_MOST_IN_VIEW = 6


def taken(first: tuple[WayOut, ...], key: str) -> tuple[WayOut, ...]:
    found: tuple[WayOut, ...] = st.session_state.get(f"{key}_ways_out", first)
    return found


def draw(changes: Sequence[OpenChange], chosen: tuple[WayOut, ...], key: str) -> None:
    def keep(ways: tuple[WayOut, ...]) -> None:
        st.session_state[f"{key}_ways_out"] = ways

    if changes or chosen:
        show.heading("Clear changes", "There is no pass beside one of these until the policy judges it or accepts it.")
    for change in changes[:_MOST_IN_VIEW]:
        show.text(tag("b", sentence(change.message)))
        with st.container(horizontal=True):
            for way in ways_out(change):
                st.button(way.choice, key_for(key, way.outcome), on_click=keep, args=((*chosen, way),))
    if more := changes[_MOST_IN_VIEW:]:
        show.text(f"{count(len(more), 'more follows', 'more follow')} once these are settled.", quiet=True)
    for way in chosen:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.text(f"Settled: {way.outcome}.")
            others = tuple(own for own in chosen if own is not way)
            st.button("Undo", key_for(key, "undo", way.outcome), on_click=keep, args=(others,), type="tertiary")
