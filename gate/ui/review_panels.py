"""Review's panels: the bars, the regressions, latency and the table of measures."""

from collections.abc import Mapping
from fractions import Fraction

import streamlit as st

from gate.base.display import count, duration, durations, percentile_name
from gate.explore.results import SLIPPED, Scored, regressions
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.present import charts, score_charts
from gate.present.changes import sortable_measures
from gate.present.charts import mean_bars
from gate.ui import navigation, pick, reviews, session, show

_MOST_GROUPS = 6
_MOST_REGRESSIONS = 200
_MOST_MEASURES_IN_VIEW = 8
_MOST_GRADES_IN_VIEW = 8


def bars(figures: Figures, name: str, shown: Scored) -> None:
    about = "The means of the baseline and the candidate: overall, group average and by group"
    session.chart("bars", lambda: mean_bars(figures, shown.measure, _MOST_GROUPS), about, name)
    groups = len(figures.paired.group_names)
    if groups > _MOST_GROUPS:
        st.page_link("pages/groups.py", label=f"These {_MOST_GROUPS} did worst. See all {groups:,} groups →")
    elif groups == 1 and not shown.measure.counts_passes and len(shown.grades.names) <= _MOST_GRADES_IN_VIEW:
        about = "How many questions have each grade, in both runs"
        show.text("Questions at each grade", quiet=True)
        session.chart("grades", lambda: score_charts.distribution(shown.grades, 13, legend=False), about, name)


def regression_table(name: str, shown: Scored) -> None:
    found = session.derived("regressions", lambda: regressions(shown, _MOST_REGRESSIONS), name)
    worse, better = shown.directions
    title = "Regressions" if shown.measure.counts_passes else f"{worse.capitalize()} in this measure"
    leaks = f" and leaks ({found.leaks:,})" if found.leaks else ""
    slipped = f", and {SLIPPED} ({found.slipped:,})" if found.slipped else ""
    about = "Leaks and critical regressions come first. A slight fall is too small to count as a regression."
    show.heading(f"{title} ({found.worse:,}){leaks}{slipped}", about)
    cut = f"The first {_MOST_REGRESSIONS} are listed. " if found.are_cut else ""
    hint = f"{cut}{count(found.better, 'question')} got {better}."
    if not len(found.listed):
        show.text(f"No question got {worse}. {hint}", quiet=True)
    elif (picked := pick.row(found.columns, "review_regressions", 9, hint)) is not None:
        _open(name, shown, int(found.listed[picked]))


def gated_latencies(decision: Decision, figures: Figures) -> list[Fraction]:
    """Empty unless both runs have one."""
    before, after = (figures.percentile(side, figures.gated_percentile) for side in figures.paired.sides)
    return [found.ms(decision.policy.counting.read_as) for found in (before, after)] if before and after else []


def latency(decision: Decision, figures: Figures, values: list[Fraction]) -> None:
    limit = decision.latency_limit
    show.heading(f"{percentile_name(figures.gated_percentile)} latency")
    about = "Latency: baseline {}, candidate {}".format(*durations(*values, unit=figures.latency_unit))
    session.chart("latency", lambda: charts.latency_bars(values, limit, figures.latency_unit), about)
    if limit is not None:
        side = "over the limit" if values[1] > limit else "of headroom"
        show.text(f"{duration(abs(limit - values[1]), figures.latency_unit)} {side}.", quiet=True)


def measures(decision: Decision, results: Mapping[str, Scored]) -> None:
    show.heading(
        f"Measures, worst first ({len(decision.measures):,})",
        "Only those that the policy names can block. Any other that clearly gets worse stops a pass.",
    )
    summaries, table = session.derived("measures", lambda: sortable_measures(decision))
    if (picked := pick.row(table, "review_measures", _MOST_MEASURES_IN_VIEW)) is not None:
        navigation.open_score(next(name for name, own in results.items() if own.measure == summaries[picked].measure))


def _open(name: str, shown: Scored, question: int) -> None:
    """Under the filter that it was listed by, so that Next goes on through the same questions."""
    paired = shown.questions.paired
    # The filters go by the judge's results, so they would lack a question that only a correction made worse.
    if _was_corrected(paired.ids[question].as_py()):
        navigation.open_questions(question=question)
    if paired.leaked(paired.candidate)[question]:
        navigation.open_questions(change="leaked", question=question)
    if not shown.measure.counts_passes and shown.worse[question]:
        navigation.open_questions(measure=name, move=shown.directions[0], question=question)
    if shown.kinds[SLIPPED][question]:
        navigation.open_questions(measure=name, move=SLIPPED, question=question)
    if not paired.regressed[question]:
        navigation.open_questions(question=question)
    navigation.open_questions(change="regressed", question=question)


def _was_corrected(question: str) -> bool:
    review = reviews.current().official.review
    return review is not None and question in review.ids.filter(review.having(review.cells.is_corrected)).to_pylist()
