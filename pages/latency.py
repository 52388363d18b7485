"""Is it slower, where, and can this many answers tell?"""

import streamlit as st

from gate.base.display import count, percentile_name, title_of
from gate.base.measures import LATENCY
from gate.explore.latency import Distribution, largest_slowdowns
from gate.present import charts, latency_tables
from gate.present.markup import join, table, tag
from gate.ui import comparison, links, pick, session, show

MOST_SLOWDOWNS = 50

decision, figures = comparison.require_figures()
base, candidate = runs = session.derived(
    "latencies", lambda: [Distribution(figures, side) for side in figures.paired.sides]
)
named = dict(zip(("Baseline", "Candidate"), runs, strict=True))
if any(run.gaps == len(run.side) for run in runs):
    show.note("Add a latency_ms column to both runs to compare their speed, or give your column's unit under Setup.")
    st.stop()
if gaps := base.gaps + candidate.gaps:
    filled = decision.policy.unscored == "worst-case"
    treatment = "count against the candidate" if filled else "are left out here, and the rule is not measured"
    show.note(f"Missing: {count(gaps, 'latency', 'latencies')}. Gaps {treatment}.", "undecided")

show.text(tag("b", latency_tables.first_sentence(base, candidate, decision.latency_limit)))

gated = figures.gated_percentile
name = percentile_name(gated)
left, right = st.container(key="charts").columns([3, 2], gap="medium")
with left:
    show.heading("How long answers took", "A curve further to the right is slower. The dots are the gated percentile.")
    show.chart(
        "curves",
        lambda: charts.distributions(runs, gated, decision.latency_limit),
        "Cumulative latency distributions of both runs, with the gated percentile and its limit",
    )
with right:
    show.heading(
        "Percentiles", "Nearest rank: the ceil(p × n / 100)-th smallest latency, always one that was measured."
    )
    show.html(table(latency_tables.percentiles(base, candidate, decision.latency_limit), "pg-numbers"))
    setters = session.derived("setters", lambda: [latency_tables.setter(run, gated) for run in runs])
    show.bullets(join([tag("b", f"{title} {name}: "), text]) for title, text in zip(named, setters, strict=True))

show.heading("What this sample can support", "95% confidence, from the order statistics alone.")
show.bullets(join([tag("b", f"{title}: "), run.support(gated)]) for title, run in named.items())
show.text("Latencies compare only under the same timing boundary, concurrency and cache state.", quiet=True)

has_groups = len(figures.paired.group_names) > 1
slowest = session.derived("slowdowns", lambda: largest_slowdowns(base, candidate, MOST_SLOWDOWNS))
boxes = st.container(key="tables").columns(2 if has_groups and len(slowest) else 1, gap="medium")
if has_groups:
    with boxes[0]:
        show.heading("p95 by group", "The rule judges all answers together, so one slow group can pass it.")
        groups, by_group = session.derived("group p95", lambda: latency_tables.by_group(base, candidate))
        if (picked := pick.row(by_group, "latency_groups", 8)) is not None:
            links.open_questions(group=groups[picked], measure=title_of(LATENCY))
if len(slowest):
    with boxes[-1]:
        show.heading("Largest slowdowns", "With trials, each question's mean.")
        if (picked := pick.row(latency_tables.slowdowns(base, candidate, slowest), "slowdowns", 8)) is not None:
            links.open_questions(measure=title_of(LATENCY), move="worse", question=int(slowest[picked]))
