"""One visitor's comparison, and what is derived from it.

Everything is kept in the visitor's own session, one value per name, so nothing is shared and memory is bounded.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

import altair as alt
import streamlit as st

from gate.explore import groups
from gate.explore.question_list import QuestionList
from gate.explore.results import Result, results_of
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.present.charts import spec_of
from gate.ui import pick, show

T = TypeVar("T")


def keep(name: str, key: object, build: Callable[[], T], store: str = "_kept") -> T:
    """The value built for this key, rebuilt when the key changes."""
    kept = st.session_state.setdefault(store, {})
    if name not in kept or kept[name][0] != key:
        kept.pop(name, None)  # Frees the old value before the new one is built.
        kept[name] = (key, build())
    return cast(T, kept[name][1])


def derived(name: str, build: Callable[[], T], key: object = None) -> T:
    """As `keep`, and dropped when the comparison changes."""
    return keep(name, key, build, "_derived")


def chart(name: str, build: Callable[[], alt.TopLevelMixin], description: str, key: object = None) -> None:
    """Draws a chart that is built once for this comparison and key."""
    show.chart(derived(f"{name} chart", lambda: spec_of(build()), key), description)


def grid(
    name: str,
    build: Callable[[], alt.TopLevelMixin],
    description: str,
    key: object,
    columns: int,
    squares: Sequence[str],
) -> int | None:
    """As `chart`, and returns the square that was picked."""
    return pick.square(derived(f"{name} chart", lambda: spec_of(build()), key), description, name, columns, squares)


def publish(decision: Decision | None) -> None:
    if st.session_state.get("_decision") is not decision:
        st.session_state["_derived"] = {}
    st.session_state["_decision"] = decision


def current() -> Decision | None:
    """The official decision. Compare it with None: a Decision is truthy only if it passes."""
    return cast(Decision | None, st.session_state.get("_decision"))


def require_decision() -> Decision:
    decision = current()
    if decision is None:
        st.stop()
    return decision


def require_figures() -> tuple[Decision, Figures]:
    """Stops the page where there is nothing to draw, and labels figures that are provisional."""
    decision = require_decision()
    if decision.shown is None:
        st.page_link("pages/review.py", label="There are no figures until the runs can be compared. See what to fix.")
        st.stop()
    if decision.figures is None:
        left_out = f"{len(decision.to_rerun):,} to rerun are left out"
        show.note(
            f"Provisional: these figures cover {len(decision.shown.paired):,} questions, and {left_out}.", "undecided"
        )
    return decision, decision.shown


def question_list(figures: Figures) -> QuestionList:
    return derived("questions", lambda: QuestionList(figures.paired))


def results(decision: Decision, figures: Figures) -> dict[str, Result]:
    return derived("results", lambda: results_of(decision, question_list(figures)))


def groupings(decision: Decision, figures: Figures) -> dict[str, groups.Grouping]:
    return derived("groupings", lambda: groups.groupings(decision, question_list(figures)))
