"""One latency against its limit, float by float."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import streamlit as st

from gate.base.numbers import number_text
from gate.lab import charts, presets, tables
from gate.lab.fields import RATIO
from gate.lab.latency_limit import BASE, CANDIDATE, LatencyPair
from gate.lab.sweep import BASELINES, STEP, Sweep, sweep
from gate.lab.verdicts import case_verdicts
from gate.present.charts import spec_of
from gate.ui import show
from gate.ui.lab.bench import Bench, take_away

_BENCH = Bench("latency", presets.LATENCY_LIMIT, LatencyPair.read)
_STEPS: dict[str, Callable[[LatencyPair], str]] = {
    "−1 µs": lambda pair: pair.next_microsecond(-1),
    "−1 float": lambda pair: pair.next_float(-1),
    "To the limit": LatencyPair.on_the_limit,
    "+1 float": lambda pair: pair.next_float(1),
    "+1 µs": lambda pair: pair.next_microsecond(1),
}


def draw() -> None:
    show.text("A candidate exactly on the latency limit passes. With floats, that depends on the last digit.")
    _BENCH.draw_presets()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for label, width in ((BASE, 130), (RATIO, 130), (CANDIDATE, 190)):
            _BENCH.field(label, width=width)
        with st.container(horizontal=True, gap="xsmall", width="content"):
            for label, step in _STEPS.items():
                st.button(label, on_click=_move, args=(step,))
    if (pair := _BENCH.subject()) is None:
        return
    show.html(case_verdicts(pair.workings))
    if pair.cut_short:
        show.text(tables.cut_short(pair), quiet=True)
    spec = _BENCH.keep("chart", lambda: spec_of(charts.float_line(pair)))
    show.chart(spec, "A number line of the floats around the limit, with the candidate under each arithmetic")
    take_away(pair.case, "latency")

    left, right = st.columns(2, gap="medium")
    with left:
        show.heading("Whole microseconds remove the doubt")
        show.text("Whole numbers in a latency_us column are stored exactly, and cross-multiplying keeps them whole.")
        show.html(tables.microseconds(pair))
        take_away(pair.microsecond_case, "microseconds")
    with right:
        _draw_sweep(pair.ratio)


def _move(step: Callable[[LatencyPair], str]) -> None:
    # Nonsense in a field has no next step, and the page says what is wrong with it.
    with suppress(ValueError):
        _BENCH.fill({CANDIDATE: step(LatencyPair.read(_BENCH.typed))})


def _draw_sweep(ratio: Fraction) -> None:
    show.heading("How often does it happen?")
    show.text(
        f"Take every baseline from {number_text(STEP)} to {number_text(STEP * BASELINES)} ms in steps of "
        f"{number_text(STEP)}, with the candidate at exactly {number_text(ratio)} times it. All should pass."
    )
    found: Sweep | None = st.session_state.get("_lab_sweep")
    place = st.empty()
    if found is None or found.ratio != ratio:
        # On request, because it takes seconds and every other click should not.
        if not place.button(f"Judge all {BASELINES:,} pairs", icon=":material/play_arrow:"):
            return
        found = st.session_state["_lab_sweep"] = sweep(ratio, report=place.progress)
    with place.container():
        show.html(tables.sweep_table(found))
        if left_out := BASELINES - found.pairs:
            show.text(f"{left_out:,} are left out: their limit has more digits than a float keeps.", quiet=True)
