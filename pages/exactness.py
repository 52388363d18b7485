"""Would another arithmetic have decided otherwise?"""

from pathlib import Path

import streamlit as st

from gate.present import markup
from gate.ui import lab, show
from gate.ui.lab import group_average, latency_limit, percentile, your_runs

SECTIONS = {
    "Your runs": your_runs.draw,
    "Latency limit": latency_limit.draw,
    "Group average": group_average.draw,
    "Percentile": percentile.draw,
}

show.html(markup.stylesheet(Path(lab.__file__).with_name("lab.css")))
for tab, draw in zip(st.tabs(list(SECTIONS), key="section", bind="query-params"), SECTIONS.values(), strict=True):
    if tab.open:
        with tab:
            draw()
