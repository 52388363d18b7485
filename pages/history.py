"""How have the folder's runs gone over time?"""

from functools import partial

import streamlit as st

from gate.base.display import abridge_all, count
from gate.base.measures import LATENCY, OK, Measure
from gate.explore.history import Point, flipping
from gate.explore.question_list import result_word
from gate.present.history_charts import Series, trend
from gate.ui import access, folder_picker, history_runs, navigation, session, show

MOST_LINES = 8
MOST_FLIPPING = 100

decision, folder = session.require_decision(), access.current().folder
if folder is None or st.session_state["show"] != folder_picker.FOLDER:
    show.note("History follows the runs in the server's folder. Choose “The folder” in the sidebar.")
    st.stop()
figures = decision.figures
if figures is None:
    show.note("History starts from two runs that can be compared. Review says what to fix.")
    st.stop()
if not figures.paired.has_pass_rates:
    show.note("History follows pass rates, and these runs have none. Give a score a pass mark in the policy.")
    st.stop()

measured = history_runs.measure(folder, decision, figures)
points = {name: point for name, point in measured.items() if isinstance(point, Point)}
runs, rates, paired = list(points), [point.rates for point in points.values()], figures.paired
show.text(
    f"{count(len(runs), 'run')} of the newest {history_runs.MOST_RUNS} files can be compared with the baseline. "
    "They are in the order that their files were last changed.",
    quiet=True,
)

if runs:
    worst = sorted(paired.group_names, key=lambda name: rates[-1].groups[name] - rates[0].groups[name])[:MOST_LINES]
    worst_only = f": the {MOST_LINES} that did worst" if len(paired.group_names) > MOST_LINES else ""
    lines: list[tuple[str, Measure, Series]] = [
        ("Pass rate", OK, {"Overall": [run.micro for run in rates], "Group average": [run.macro for run in rates]}),
        ("p95 latency, ms", LATENCY, {"p95": [run.p95_ms for run in rates]}),
        (f"By group{worst_only}", OK, {name: [run.groups[name] for run in rates] for name in worst}),
    ]
    *boxes, last = (*st.columns(2, gap="medium"), *st.columns(2, gap="medium"))
    for box, (title, measure, series) in zip(boxes, lines, strict=True):
        with box:
            show.heading(title)
            session.chart(title, partial(trend, runs, series, rates=measure == OK), f"{title} across runs", points)
    with last:
        restless, flips, total = flipping(list(points.values()), paired, MOST_FLIPPING)
        show.heading(f"Questions that keep flipping ({total:,})", "Their result changed between runs twice or more.")
        table = {
            "Question": abridge_all(paired.ids.take(restless).to_pylist(), 30),
            "Flips": flips.tolist(),
            "Oldest to newest": [
                ", ".join(result_word(point.passes[question], paired.trials[question]) for point in points.values())
                for question in restless
            ],
        }
        if not total:
            show.text("None." if len(runs) > 2 else "It takes three runs to see one.", quiet=True)
        elif (picked := show.pick_row(table, "flipping", 9)) is not None:
            navigation.open_questions(question=int(restless[picked]))

if left_out := [reason for reason in measured.values() if isinstance(reason, str)]:
    show.heading("Left out")
    show.bullets(left_out)
