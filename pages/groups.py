"""How did my area do?"""

import streamlit as st

from gate.base.display import abridge_all, interval, percent, points
from gate.explore import slicing
from gate.explore.contributions import contributions, explain_gap
from gate.measure.uncertainty import wilson
from gate.present import charts
from gate.present.markup import tag
from gate.present.tables import slice_table
from gate.present.uncertainty_words import questions_needed
from gate.ui import navigation, session, show

MOST_CHARTED = 12
MOST_FALLEN = 8
OWN_GROUPS = "Group, as in the verdict"
COLUMNS = {
    "Likely range": st.column_config.Column(help="A 95% interval for the change on similar questions."),
    "Is it noise?": st.column_config.Column(
        help="Among many groups, one will move by luck, so each p-value allows for the number tried (Holm). "
        "One that “stands out” would be clear had you picked that group in advance. "
        "“Could be chance” does not mean that it is."
    ),
}

decision, figures = session.require_figures()
by_column = session.groupings(decision, figures)
slice_rows = session.derived("slices", lambda: slicing.slice_rows(figures.paired, by_column))

about, regroup = st.columns([3, 1], vertical_alignment="bottom")
column = regroup.selectbox(
    "Group by",
    [OWN_GROUPS, *by_column],
    key="by",
    bind="query-params",
    persist_state="session",
    help="Any column that describes the questions, such as language or difficulty, shows here.",
)
exploring = column != OWN_GROUPS
with about:
    if exploring:
        show.note(f"Exploration only: grouping by {column} does not touch the verdict.", "whatif")
    elif figures.paired.has_groups:
        show.text(tag("b", session.derived("gap", lambda: explain_gap(figures))))
    else:
        show.note("These runs have no groups. Add a column named group, or upload a question set that has one.")

if exploring:
    rows = [row for row in slice_rows if row.column == column]
else:
    rows = session.derived("groups", lambda: slicing.group_rows(figures))
table = session.derived("group table", lambda: slice_table(rows, abridge_all([row.part.name for row in rows])), column)
picked = show.pick_row(table, f"groups_{exploring}", 9, COLUMNS)
if picked is not None:
    label = rows[picked].label
    navigation.open_questions(group=None if exploring else label, part=label if exploring else None)
show.text("Worst first. Click a row to open its questions.", quiet=True)

left, right = st.container(key="charts").columns(2, gap="medium")
with left:
    worst = f": the worst {MOST_CHARTED}" if len(rows) > MOST_CHARTED else ""
    show.heading(f"Change, with its likely range{worst}")
    session.chart(
        "changes",
        lambda: charts.changes(rows[:MOST_CHARTED]),
        "Each group's change in pass rate, with a 95% interval",
        column,
    )
with right:
    moved = session.derived("contributions", lambda: contributions(figures))
    if moved and len(figures.groups) > 1 and not exploring:
        largest = f": the largest {MOST_CHARTED}" if len(moved) > MOST_CHARTED else ""
        show.heading(
            f"What each group adds{largest}",
            "The overall pass rate (*micro*) weighs a group by its size. The group average (*macro*) weighs groups "
            "equally, or as the policy says. Over all groups, the bars of one colour add up to that measure's change.",
        )
        session.chart(
            "shares",
            lambda: charts.contributions(moved[:MOST_CHARTED]),
            "Each group's contribution to the overall pass rate and to the group average",
        )

if fallen := [row for row in slice_rows if row.part.change < 0][:MOST_FALLEN]:
    show.heading("Slices that fell most")
    show.text(f"Exploration only. {len(slice_rows):,} slices were tried, and each p-value allows for that.", quiet=True)
    picked = show.pick_row(
        slice_table(fallen, abridge_all([row.label for row in fallen]), "Slice"), "slices", MOST_FALLEN, COLUMNS
    )
    if picked is not None:
        navigation.open_questions(part=fallen[picked].label)
elif not by_column:
    show.text("Add columns such as language or difficulty to find the slices that fell most.", quiet=True)

show.heading("How far this carries to similar questions", "95% intervals. The exact rules decide; these only inform.")
found, overall = figures.uncertainty, figures.overall
ranges = [
    "{} to {}".format(*map(percent, wilson(float(passed), overall.questions)))
    for passed in (overall.base_total, overall.candidate_total)
]
facts, power = st.columns([3, 1], gap="medium")
drop = power.slider("A fall worth catching, in points", 1, 25, 5, key="drop", persist_state="session")
with facts:
    show.bullets(
        [
            f"The baseline likely passes {ranges[0]} of such questions, and the candidate {ranges[1]}.",
            f"The overall pass rate changed by {points(overall.change)}: "
            f"likely {interval(found.overall.low, found.overall.high)}.",
            f"The group average changed by {points(figures.candidate.macro - figures.base.macro)}: "
            f"likely {interval(*found.macro)}.",
            questions_needed(figures, drop),
        ]
    )
