"""What stands between these files and a verdict. Whatever Setup can settle is settled there."""

from functools import partial

import streamlit as st

from gate.base.display import count
from gate.base.problems import merged
from gate.judge.decision import Decision
from gate.judge.open_changes import CLEAR_CHANGE
from gate.present.markup import join, tag
from gate.present.spreadsheet import to_csv
from gate.setup.carry_over import Mark, is_for_setup, needs_setup
from gate.ui import downloads, files, show
from gate.ui.setup import confirmed

_MOST_CHANGES = 3


def draw(decision: Decision) -> None:
    loaded, problems = files.loaded(), merged(own for own in decision.problems if own.kind != CLEAR_CHANGE)
    assert loaded is not None
    if needs_setup(decision) and not confirmed.in_force():
        _open_setup_once(Mark.of(loaded), decision)
        problems = [problem for problem in problems if not is_for_setup(problem)]
    if problems and decision.figures is None:
        show.heading("What to fix")
    for problem in problems:
        show.note(join([tag("b", problem, classes="pg-line"), problem.remedy]), "undecided")
    if needs_setup(decision):
        label = "Some columns or rules are not settled. Open Setup to say what each column is →"
        st.page_link("pages/setup.py", label=label, icon=":material/tune:")
    _open_changes(decision)
    if decision.provisional:
        label = f"Download the {count(len(decision.to_rerun), 'id')} to rerun"
        downloads.button(label, partial(to_csv, {"id": decision.to_rerun}), "rerun.csv", mime="text/csv")


def _open_changes(decision: Decision) -> None:
    """Briefly, so that the evidence stays in view."""
    if not decision.open_changes:
        return
    unsaid = [own.message for own in decision.open_changes if own.message not in decision.headline]
    more = f" And {len(unsaid) - _MOST_CHANGES:,} more." if unsaid[_MOST_CHANGES:] else ""
    if unsaid:
        show.text(
            tag("b", "Also with no rule: " if len(unsaid) < len(decision.open_changes) else "With no rule: "),
            "; ".join(unsaid[:_MOST_CHANGES]),
            ".",
            more,
        )
    label = f"Judge or accept {count(len(decision.open_changes), 'clear change')} on Setup →"
    st.page_link("pages/setup.py", label=label, icon=":material/tune:")


def _open_setup_once(files: Mark, decision: Decision) -> None:
    """Once, so that Back and the menu still reach Review. A block is seen first."""
    opened = st.session_state.setdefault("_setup_opened", set())
    if files not in opened and decision.verdict == "undecided":
        opened.add(files)
        st.switch_page("pages/setup.py")
