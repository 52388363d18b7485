"""The same latencies under each definition of a percentile."""

import streamlit as st

from gate.lab import charts, presets
from gate.lab.fields import RATIO
from gate.lab.percentile import BASE, CANDIDATE, MOST_LATENCIES, PERCENTILE, LatencyLists
from gate.lab.verdicts import case_verdicts
from gate.present.charts import spec_of
from gate.ui import show
from gate.ui.lab.bench import Bench, take_away

_BENCH = Bench("percentile", presets.PERCENTILE, LatencyLists.read)
_ABOUT_LISTS = f"Up to {MOST_LATENCIES}, in any order, with commas between and no thousands separators."


def draw() -> None:
    show.text(
        "Sort the latencies, fastest first, and go 95% of the way along: that is the p95. "
        "Tools differ on exactly where to stop, in both runs, and that can change the verdict."
    )
    _BENCH.draw_presets()
    runs, settings = st.columns([5, 1])
    with runs:
        _BENCH.field(BASE, _ABOUT_LISTS)
        _BENCH.field(CANDIDATE, _ABOUT_LISTS)
    with settings:
        _BENCH.field(PERCENTILE)
        _BENCH.field(RATIO)
    if (lists := _BENCH.subject()) is None:
        return
    show.html(case_verdicts(lists.workings, fractions="none"))
    spec = _BENCH.keep("chart", lambda: spec_of(charts.percentile_line(lists)))
    show.chart(spec, "The candidate's latencies on a number line, with the value and the limit of each definition")
    take_away(lists.case, "percentile")
