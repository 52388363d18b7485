"""How did my area do, and which score fell where?"""

import streamlit as st

from gate.explore import groups
from gate.explore.groups import heat
from gate.explore.results import averaged
from gate.present.changes import explain_gap, where_it_fell
from gate.present.markup import tag
from gate.ui import group_panels, link, session, show

OWN_GROUPS = "Group, as in the verdict"

decision, figures = session.require_figures()
by_column, results = session.groupings(decision, figures), averaged(session.results(decision, figures))
if not results:
    show.note("These runs hold no score or result in common. Add a column that grades each answer.")
    st.stop()


def slices_of(name: str) -> list[groups.GroupRow]:
    return session.derived(f"slices of {name}", lambda: groups.slice_rows(figures, by_column, results[name].measure))


def rows_of(name: str, column: str) -> list[groups.GroupRow]:
    if column != OWN_GROUPS:
        return [row for row in slices_of(name) if row.column == column]
    if len(figures.paired.group_names) == 1:
        return []
    return session.derived(f"groups of {name}", lambda: groups.group_rows(figures, results[name].measure))


about, regroup = st.columns([3, 1], vertical_alignment="bottom") if by_column else (st.container(), st.empty())
with regroup:
    column = link.choose("Group by", [OWN_GROUPS, *by_column], "by")
found = session.derived(
    "heat", lambda: heat(results, {name: rows_of(name, column) for name in results}, group_panels.MOST_CHARTED), column
)
with about:
    if found.cells:
        show.text(tag("b", where_it_fell(found)))
        if column == OWN_GROUPS and all(own.measure.counts_passes for own in results.values()):
            show.text(session.derived("gap", lambda: explain_gap(figures)))
    elif column == OWN_GROUPS:
        show.note("These runs have no groups to compare. Add a column named group, or a question set that has one.")
        st.page_link("pages/scores.py", label="See how each score moved over all questions →")
    if column != OWN_GROUPS:
        left_out = f"Slices of fewer than {groups.SMALLEST_SLICE} questions are left out."
        show.note(f"Exploration only: grouping by {column} does not touch the verdict. {left_out}", "whatif")

name = next(iter(results))
if len(results) > 1 and (found.cells or by_column):
    if found.cells:
        group_panels.heat_map(found, column)
    with st.columns([1, 3])[0]:
        name = link.choose("One measure in detail", list(results), "detail")
if rows := rows_of(name, column):
    group_panels.table(rows, name, column)
    group_panels.changes(figures, rows, (name, column))
group_panels.worst_slices(slices_of(name), name)
if results[name].measure.counts_passes:
    group_panels.similar_questions(figures)
