"""What the Runs page draws below its table."""

from collections.abc import Callable

import altair as alt
import pyarrow.compute as pc
import streamlit as st

from gate.base.display import abridge_all, shorten
from gate.base.measures import Measure
from gate.present.charts import spec_of
from gate.present.markup import join, tag
from gate.present.tables import Numbers, SortableTable
from gate.ranking import charts, words
from gate.ranking.ranking import Ranking
from gate.ranking.trend import Trend
from gate.ui import navigation, pick, session, show

_MOST_FLIPPING = 100


def why_not(ranking: Ranking) -> None:
    if held := [own for own in ranking.candidates if own.verdict != "pass"]:
        show.heading("Why these do not pass")
        show.bullets(join([tag("b", shorten(own.name), ": "), words.why_not(own)]) for own in held)


def by_group(ranking: Ranking, quality: Measure) -> None:
    groups = charts.groups_of(ranking, quality)
    if len(groups) > 1:
        show.heading("By group")
        unit = ", in points" if quality.unit == "rate" else ""
        worst = f" These are the worst {charts.MOST_GROUPS} of {len(groups):,}." if groups[charts.MOST_GROUPS :] else ""
        show.text(f"The change in {words.in_a_sentence(quality)} from the baseline{unit}.{worst}", quiet=True)
        _chart("heat map", lambda: charts.heat_map(ranking, quality), "Each run's change in each group", ranking)


def trade_off(ranking: Ranking, quality: Measure) -> None:
    if offered := {words.title(own): own for own in ranking.prices if ranking.having(quality, own)}:
        show.heading("What quality costs")
        name = st.selectbox("Against", offered, width=300) if len(offered) > 1 else next(iter(offered))
        about = "Each run's quality against its latency or cost"
        _chart("trade-off", lambda: charts.trade_off(ranking, quality, offered[name]), about, (ranking, name))


def over_time(trend: Trend, quality: Measure) -> None:
    line, questions = st.columns(2, gap="medium")
    with line:
        show.heading("From first to last", "By the time that each run records, or else the date or number in its name.")
        _chart("trend", lambda: charts.over_time(trend, quality), "Quality from the first run to the last", trend)
    with questions:
        show.heading(f"Questions that keep flipping ({trend.restless:,})", "Their result changed twice or more.")
        if trend.restless:
            _flipping(trend)
        else:
            show.text("None.", quiet=True)


def _flipping(trend: Trend) -> None:
    found = session.keep("flipping", trend, lambda: trend.flipping(_MOST_FLIPPING))
    table: SortableTable = {
        "Question": abridge_all([own.question for own in found], 30),
        "Flips": Numbers([own.flips for own in found]),
        "Against the baseline, first to last": [", ".join(own.moves) for own in found],
    }
    picked, decision = pick.row(table, "flipping", 9), session.current()
    if picked is not None and decision is not None and decision.shown:
        position = pc.index(decision.shown.paired.ids, found[picked].question).as_py()
        navigation.open_questions(question=position if position >= 0 else None)


def _chart(name: str, build: Callable[[], alt.TopLevelMixin], description: str, key: object) -> None:
    show.chart(session.keep(f"{name} chart", key, lambda: spec_of(build())), description)
