"""Would another arithmetic have decided otherwise?"""

from functools import partial
from pathlib import Path

import streamlit as st

from gate.lab.catalogue import EXPERIMENTS
from gate.lab.view import runs_view
from gate.present import markup
from gate.ui import session, show
from gate.ui.lab import bench

decision = session.current()
floats_differ = decision is not None and any(notice.kind == "arithmetic" for notice in decision.notices)
titles = ["Your runs", *(experiment.title for experiment in EXPERIMENTS)]

show.html(markup.stylesheet(Path(bench.__file__).with_name("lab.css")))
show.text(
    "Computers round most decimals very slightly, and on a close call that can change a verdict. "
    "The gate does not round. This page compares it with the usual rounded numbers, called floats."
)
your_runs, *tabs = st.tabs(titles, default=titles[0 if floats_differ else 1], key="section", bind="query-params")
if your_runs.open:
    with your_runs:
        if decision is None or (figures := decision.figures) is None:
            show.note("This needs two runs that can be compared. The other tabs work without any.")
        else:
            show.html(session.derived("three ways", partial(runs_view, decision, figures)))
for tab, experiment in zip(tabs, EXPERIMENTS, strict=True):
    if tab.open:
        with tab:
            bench.draw(experiment)
