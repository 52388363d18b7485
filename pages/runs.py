"""Which of these runs is best, and may it ship?"""

from functools import partial

import streamlit as st

from gate.present.markup import tag
from gate.ranking import words
from gate.ranking.candidates import RankingError
from gate.ranking.ranking import ranked
from gate.ranking.trend import trend_of
from gate.ranking.words import runs_table
from gate.ui import comparison, links, pick, runs_panels, session, show

MOST_ROWS = 12

loaded = session.current().files
if loaded is None:
    st.stop()
try:
    outcomes = runs_panels.outcomes(loaded)
except RankingError as error:
    show.note(str(error), "undecided")
    st.stop()
policy = comparison.policy_for(loaded)
usual = ranked(loaded.base, policy, outcomes)

summary, order = st.columns([4, 1], gap="medium")
offered = {words.title(measure): measure.name for measure in usual.measures if measure.is_judged}
by = None
if usual.by and len(outcomes) > 1:
    with order:
        by = offered[links.selectbox("Rank by", offered, "rank", default=words.title(usual.by))]
ranking = session.keep("ranking", (outcomes, policy, by), partial(ranked, loaded.base, policy, outcomes, by))
with summary:
    show.text(tag("b", words.headline(ranking)))
    show.bullets(words.cautions(ranking))
    if ranking.by is None and not session.current().setup_in_force:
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
    runs_panels.open_pair(loaded, ranking.candidates[picked])
runs_panels.why_not(ranking)

if quality:
    runs_panels.by_group(ranking, quality)
    runs_panels.trade_off(ranking, quality)
    if trend := session.keep("trend", ranking, partial(trend_of, ranking, quality)):
        runs_panels.over_time(trend, quality)
