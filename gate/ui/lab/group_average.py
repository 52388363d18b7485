"""The group average in fractions and in floats, and the search for cases where they part."""

import streamlit as st

from gate.lab import presets, tables
from gate.lab.group_average import BASE, CANDIDATE, LARGEST_GROUP, MOST_GROUPS, SIZES, GroupCounts
from gate.lab.search import TARGETS, TRIES, search_with_fallback
from gate.lab.verdicts import case_verdicts
from gate.ui import session, show
from gate.ui.lab.bench import Bench, take_away

_BENCH = Bench("groups", presets.GROUP_AVERAGE, GroupCounts.read)
_ABOUT = {
    SIZES: f"One number for each group, with commas between: up to {MOST_GROUPS} groups of up to {LARGEST_GROUP}.",
    BASE: None,
    CANDIDATE: None,
}


def draw() -> None:
    show.text("The group average must not fall, and a tie passes. Floats can invent a fall, or miss a real one.")
    _BENCH.draw_presets()
    for column, (label, about) in zip(st.columns(3), _ABOUT.items(), strict=True):
        with column:
            _BENCH.field(label, about)
    if (counts := _BENCH.subject()) is None:
        return
    show.html(case_verdicts(counts.workings))
    take_away(counts.case, "groups")
    _draw_search(counts.sizes)
    show.heading("The rates that are averaged")
    show.html(tables.group_rates(counts))


def _draw_search(sizes: tuple[int, ...]) -> None:
    show.heading("Find more", f"Tries up to {TRIES} pass counts with your group sizes, each judged by the gate's rule.")
    name = st.segmented_control(
        "Look for",
        list(TARGETS),
        default=next(iter(TARGETS)),
        required=True,
        key="lab search",
        persist_state="session",
        label_visibility="collapsed",
    )
    target = TARGETS[name]
    found = session.keep(f"lab search {name}", sizes, lambda: search_with_fallback(target, sizes))
    show.text(tables.search_summary(found, target, sizes), " Click one to load it:")
    with st.container(horizontal=True, gap="xsmall"):
        for counts in found.finds:
            st.button(tables.find_label(counts), on_click=_BENCH.fill, args=(counts.typed,))
