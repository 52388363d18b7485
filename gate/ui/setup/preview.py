"""What a setup gives before it is confirmed: figures and problems, but no verdict, as limits come before verdicts."""

from gate.base.display import count, durations, percents
from gate.base.problems import merged
from gate.judge.decision import Decision
from gate.judge.open_changes import CLEAR_CHANGE
from gate.measure.figures import Figures
from gate.present.changes import measures_table
from gate.present.markup import join, table, tag
from gate.ui import show

_MOST_MEASURES = 12


def figures(decision: Decision) -> None:
    if decision.shown is None:
        show.text("Figures show here once the questions pair and something is measured.", quiet=True)
        return
    paired = decision.shown.paired
    groups = f" in {count(len(paired.group_names), 'group')}" if paired.has_groups else ""
    show.text(tag("b", f"{count(len(paired), 'question')} pair{groups}. "), *_overall(decision.shown))
    if measures := list(decision.measures.values()):
        show.html(table(measures_table(measures[:_MOST_MEASURES])))
    if measures[_MOST_MEASURES:]:
        show.text(f"Review shows all {len(measures)} measures.", quiet=True)


def problems(decision: Decision) -> None:
    for problem in merged(
        own for own in decision.problems if (own.fatal or own.stops_pass) and own.kind != CLEAR_CHANGE
    ):
        show.note(join([tag("b", problem, classes="pg-line"), problem.remedy]), "undecided")


def _overall(found: Figures) -> list[str]:
    sentences = []
    if found.paired.has_pass_rates:
        sentences.append("Pass rate {} → {}. ".format(*percents(found.base.micro, found.candidate.micro)))
    before, after = map(found.p95, found.paired.sides)
    if before and after:
        sentences.append("p95 latency {} → {}.".format(*durations(before, after, unit=found.latency_unit)))
    return sentences
