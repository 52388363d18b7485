"""The loaded runs, judged again under each arithmetic."""

from gate.lab.your_runs import your_runs
from gate.ui import session, show


def draw() -> None:
    show.text(
        "Computers store most decimals, such as 0.1, as a nearby binary number: a float. The gate works in exact "
        "fractions instead. Would floats have judged your runs differently?"
    )
    decision = session.current()
    if decision is None or (figures := decision.figures) is None:
        show.note("This needs two runs that can be compared. The other three sections work without any.")
    else:
        show.html(session.derived("three ways", lambda: your_runs(decision, figures)))
