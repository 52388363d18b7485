"""Would another arithmetic have decided otherwise?"""

from functools import partial

from gate.lab.catalogue import EXPERIMENTS
from gate.lab.view import runs_view
from gate.ui import lab_panels, links, session, show

YOUR_RUNS = "runs"

decision = session.current().decision
floats_differ = decision is not None and any(notice.kind == "arithmetic" for notice in decision.notices)
tabs = {"Your runs": YOUR_RUNS} | {experiment.title: experiment.key for experiment in EXPERIMENTS}

show.text(
    "Computers round most decimals very slightly, and on a close call that can change a verdict. "
    "The gate does not round. This page compares it with the usual rounded numbers, called floats."
)
section, tab = links.tabs(tabs, default=None if floats_differ else EXPERIMENTS[0].title)
with tab:
    if section != YOUR_RUNS:
        lab_panels.draw(next(experiment for experiment in EXPERIMENTS if experiment.key == section))
    elif decision is None or (figures := decision.figures) is None:
        show.note("This needs two runs that can be compared. The other tabs work without any.")
    else:
        show.html(session.derived("three ways", partial(runs_view, decision, figures)))
