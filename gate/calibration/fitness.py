"""Whether two runs are fit to set limits from. A limit that is too wide would pass a real fall."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from gate.base.display import count, listing, p_value, shorten
from gate.base.names import TIME_FACTS, fact_name, is_known_fact, words
from gate.base.problems import Problem
from gate.calibration.draws import Calibration
from gate.judge.decision import Decision
from gate.judge.open_changes import CLEAR_CHANGE
from gate.measure.figures import Figures

FEWEST_QUESTIONS = 30
RARE = Fraction(1, 100)
"""A result that chance gives less often than this speaks against the runs being of one system."""
RERUN = "Limits set from a real change would let that change through. Evaluate the baseline twice, and use those runs."
# The usual remedy asks for the candidate, which must never be calibrated on.
_REMEDIES = dict.fromkeys(("one_run", "same_run"), "Evaluate the same system again, and give that run too.")


def obstacles(decision: Decision) -> list[Problem]:
    """What no confirmation overrides. Gaps in a score leave fewer questions, whose mean is noisier than that of all."""
    found = [
        replace(own, remedy=_REMEDIES.get(own.kind, own.remedy))
        for own in decision.problems
        if (own.fatal or own.stops_pass or own.kind == "score_gap") and own.kind != CLEAR_CHANGE
    ]
    if decision.questions is not None and decision.questions < FEWEST_QUESTIONS:
        message = f"the runs have {count(decision.questions, 'question')}, too few to set limits from their noise"
        found.append(Problem("few_questions", "", message, f"Evaluate at least {FEWEST_QUESTIONS} questions."))
    return found


def doubts(decision: Decision, figures: Figures, calibration: Calibration) -> Iterator[str]:
    """Signs that the runs are of two systems, in which case a real change would be taken for noise."""
    if changed := [shorten(name, 40) for name in decision.changes if _describes_the_system(name)]:
        yield f"the files record a different {listing(changed)}"
    found = figures.uncertainty
    if (p := min(found.overall.p, *(group.p_holm for group in found.groups.values()))) < RARE:
        yield f"their pass rates differ by more than chance explains ({p_value(p, RARE)})"
    judged = {rule.measure: rule.title for rule in decision.policy.scores}
    tests = Figures(figures.paired, replace(figures.counting, tested=tuple(judged))).score_tests
    if moved := list(dict.fromkeys(judged[measure] for (measure, _), p in tests.items() if p < RARE)):
        yield f"they differ in {listing(moved)} by more than chance explains ({p_value(min(tests.values()), RARE)})"
    yield from (own.message for own in decision.open_changes if not own.measure.is_judged)
    for rule in decision.rules:
        if rule.rule.measure not in judged and (as_bad := calibration.as_bad_as(rule)) and as_bad.rate < RARE:
            yield f"under “{rule.title}” they do worse than almost every draw"


def _describes_the_system(fact: str) -> bool:
    """Any two runs may differ in their time, or in a fact of another name, such as a run's id."""
    return bool(fact_name(fact) or is_known_fact(fact)) and words(fact.rpartition(".")[2]) not in TIME_FACTS
