"""Which of these runs is best, and may it ship?"""

from functools import partial

import streamlit as st

from gate.present.markup import tag
from gate.ranking import words
from gate.ranking.candidates import RankingError
from gate.ranking.ranking import ranked
from gate.ranking.trend import trend_of
from gate.ranking.words import runs_table
from gate.ui import files, pick, session, show
from gate.ui.runs import judging, sections
from gate.ui.setup import confirmed

MOST_ROWS = 12

loaded = files.loaded()
if loaded is None:
    st.stop()
try:
    outcomes = judging.outcomes(loaded)
except RankingError as error:
    show.note(str(error), "undecided")
    st.stop()
policy = confirmed.policy_for(loaded)
usual = ranked(loaded.base, policy, outcomes)

summary, order = st.columns([4, 1], gap="medium")
offered = {words.title(measure): measure.name for measure in usual.measures if measure.is_judged}
by = None
if usual.by and len(outcomes) > 1:
    by = offered[order.selectbox("Rank by", offered, list(offered).index(words.title(usual.by)))]
ranking = session.keep("ranking", (outcomes, policy, by), partial(ranked, loaded.base, policy, outcomes, by))
with summary:
    show.text(tag("b", words.headline(ranking)))
    show.bullets(words.cautions(ranking))
    if ranking.by is None and not confirmed.in_force():
        show.text("There is nothing to rank by yet. Open a row, and settle that pair in Setup: it then holds for all.")
    elif len(outcomes) == 1:
        show.text(
            "To rank several, upload more candidates in the sidebar, upload one file that holds them all and choose "
            "its baseline in Setup, or start the dashboard on a folder.",
            quiet=True,
        )

quality = usual.by if ranking.by in ranking.prices else ranking.by
hint = "A row opens that pair. Click a heading to sort; scroll right for more. Verdicts are those after review."
if (picked := pick.row(runs_table(ranking, quality), "runs", MOST_ROWS, hint, pinned="Run")) is not None:
    judging.open_pair(loaded, ranking.candidates[picked])
sections.why_not(ranking)

if quality:
    sections.by_group(ranking, quality)
    sections.trade_off(ranking, quality)
    if trend := session.keep("trend", ranking, partial(trend_of, ranking, quality)):
        sections.over_time(trend, quality)
