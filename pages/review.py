"""May it ship, and why?"""

import streamlit as st

from gate.base.display import abridge_all, count, duration, durations, percentile_name, shorten
from gate.explore.advice import advice
from gate.present import charts
from gate.present.markup import join, tag
from gate.present.uncertainty_words import one_line
from gate.ui import downloads, navigation, session, show, to_fix

MOST_GROUPS = 6
MOST_REGRESSIONS = 200

decision = session.require_decision()
to_fix.draw(decision)
if decision.shown is None:
    downloads.report_menu(decision)
    st.stop()
decision, figures = session.require_figures()
paired = figures.paired

with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    lead = st.container().empty()
    downloads.report_menu(decision)
rates, regressions, latency = st.container(key="evidence").columns([9, 11, 4], gap="medium")

with rates:
    show.heading(
        "Pass rate",
        "The overall pass rate (*micro*) counts every question once. The group average (*macro*) counts every "
        "group once, or by its weight, so a small group that breaks is not drowned out.",
    )
    session.chart(
        "rates",
        lambda: charts.pass_rates(figures, MOST_GROUPS),
        "Pass rates of the baseline and the candidate: overall, group average and by group",
    )
    if len(figures.groups) > MOST_GROUPS:
        st.page_link(
            "pages/groups.py", label=f"These {MOST_GROUPS} did worst. See all {len(figures.groups):,} groups →"
        )

with regressions:
    questions = session.question_list(figures)
    leaked = paired.leaked(paired.candidate)
    worst = session.derived("regressions", lambda: questions.sorted(paired.regressed | leaked)[:MOST_REGRESSIONS])
    leaks = f" and leaks ({int(leaked.sum()):,})" if leaked.any() else ""
    show.heading(f"Regressions ({figures.overall.regressions:,}){leaks}", "Critical questions come first.")
    if len(worst):
        rows = questions.summary(worst)
        table = {
            "Id": abridge_all(rows["id"], 24),
            "Change": [
                ("critical: " if critical else "") + ("leaked" if change == "leaked" else f"{before} → {after}")
                for change, before, after, critical in zip(
                    rows["change"], rows["baseline"], rows["candidate"], rows["critical"], strict=True
                )
            ],
            "Group": abridge_all(rows["group"], 18),
        }
        texts = session.derived("regression texts", lambda: questions.about("question", worst, 80))
        table |= {"Question": texts} if any(texts) and texts != rows["id"] else {}
        picked = show.pick_row(table, "review_regressions", 9)
        if picked is not None:
            navigation.open_questions(change=rows["change"][picked], question=int(worst[picked]))
    cut = f"The first {MOST_REGRESSIONS} are listed. " if len(worst) == MOST_REGRESSIONS else ""
    hint = "Click a row to read both answers." if len(worst) else "No question got worse."
    show.text(f"{cut}{hint} {count(figures.overall.fixes, 'question')} got better.", quiet=True)

with latency:
    show.heading(f"{percentile_name(figures.gated_percentile)} latency")
    before, after = (figures.percentile(side, figures.gated_percentile) for side in paired.sides)
    if before and after:
        limit, values = (
            decision.latency_limit,
            [found.ms(decision.policy.counting.read_as) for found in (before, after)],
        )
        about = "Latency: baseline {}, candidate {}".format(*durations(*values))
        session.chart("latency", lambda: charts.latency_bars(values, limit), about)
        room = ""
        if limit is not None:
            room = f"{duration(abs(limit - values[1]))} {'over the limit' if values[1] > limit else 'of headroom'}. "
        show.text(room, tag("span", f"Rank {after.rank:,} of {after.count:,}.", classes="pg-line"), quiet=True)
    else:
        show.text("Not measured: both runs need a latency_ms for every answer.", quiet=True)

through, changed = st.columns([9, 5], gap="medium")
with through:
    show.heading("What the rules let through")
    show.bullets(notice.text for notice in decision.notices)
    if not decision.notices:
        show.text("Nothing to note." if decision.figures else "This needs runs that can be compared.", quiet=True)
with changed:
    show.heading("What changed between the runs")
    if decision.changes:
        show.bullets(
            join([tag("b", shorten(name, 40)), f": {shorten(old, 60)} → {shorten(new, 60)}"])
            for name, (old, new) in list(decision.changes.items())[:12]
        )
    else:
        show.text("The files record no difference. Columns such as model, index or prompt show here.", quiet=True)

# Drawn last, because advice judges many edited runs, and the evidence should not wait for it.
with lead:
    next_step = session.derived("advice", lambda: advice(decision))
    show.text(tag("b", next_step) if next_step else None, tag("span", one_line(figures), classes="pg-line"))
