"""What is each column, and what is judged?"""

from gate.ui import files, session, show
from gate.ui.setup import page

loaded, decision = files.loaded(), session.current()
if loaded is not None and loaded.policy.problem:
    show.note("The policy file is invalid, and a setup starts from it. Review says what to correct.", "undecided")
elif loaded is not None:
    page.set_up(loaded)
if decision is not None:
    page.in_force(decision)
