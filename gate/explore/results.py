"""Whatever the questions can be sorted and filtered by: each measure, and each column of labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gate.base.display import title_of
from gate.base.measures import LATENCY, UNITLESS_LATENCY, Measure
from gate.explore.grades import Floats, Grades, grade_numbers, value_texts
from gate.explore.labels import label_columns
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.pairing.measure_pair import MeasurePair
from gate.pairing.table import Counts
from gate.runs.cells import Mask
from gate.runs.withholding import HIDDEN

WORST, BEST, LOWEST, HIGHEST = ORDERS = ("Worst change first", "Best change first", "Lowest first", "Highest first")
SLIPPED = "slightly worse"


@dataclass(frozen=True, eq=False)
class Scored:
    """A measure, question by question. With trials, a value is their mean."""

    questions: QuestionList
    measure: Measure

    @property
    def pair(self) -> MeasurePair:
        return self.questions.paired.measures[self.measure]

    @cached_property
    def hidden(self) -> Mask:
        """A number that no rule reads is just another cell of a leaked row, and may be what leaked."""
        return self.questions.paired.secret & (not self.measure.is_judged)

    @cached_property
    def grades(self) -> Grades:
        has_no_unit = self.measure == LATENCY and not self.questions.paired.candidate.latency_unit
        return grade_numbers(
            UNITLESS_LATENCY if has_no_unit else self.measure,
            self.pair.base.means,
            self.pair.candidate.means,
            self.hidden,
        )

    @property
    def directions(self) -> tuple[str, str]:
        return ("worse", "better") if self.measure.better else ("lower", "higher")

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        """Each question that is not hidden is of one of these."""
        pair, (worse, better) = self.pair, self.directions
        same, slipped = "within tolerance" if self.measure.tolerance else "the same", pair.slipped
        steady = pair.in_both & ~pair.worse & ~pair.better & ~slipped
        found = {worse: pair.worse, SLIPPED: slipped, better: pair.better, same: steady, "missing": ~pair.in_both}
        return {name: questions & ~self.hidden for name, questions in found.items()}

    @property
    def worse(self) -> Mask:
        return self.kinds[self.directions[0]]

    @property
    def better(self) -> Mask:
        return self.kinds[self.directions[1]]

    def sort_key(self, order: str) -> Floats:
        """The smallest comes first, and NaN last."""
        worsening, value = self.measure.worsening(self.pair.change), self.pair.candidate.means
        return np.where(
            self.hidden, np.nan, {WORST: -worsening, BEST: worsening, LOWEST: value, HIGHEST: -value}[order]
        )

    def texts(self, question: int, *, revealed: bool = False) -> list[str]:
        """The baseline's value and the candidate's."""
        if self.hidden[question] and not revealed:
            return [HIDDEN, HIDDEN]
        runs = (run.with_withheld_values if revealed else run for run in self.pair.runs)
        return value_texts(self.measure, (run.means.item(question) for run in runs))


@dataclass(frozen=True, eq=False)
class Labelled:
    grades: Grades

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        shown = np.array([name != HIDDEN for name in self.grades.names])[self.grades.base]
        changed = self.grades.base != self.grades.candidate
        return {"changed": changed, "the same": ~changed & shown}

    def sort_key(self, order: str) -> Floats:
        """Labels have no order, so under any the commonest change comes first."""
        grades = self.grades
        return np.where(self.kinds["changed"], -grades.counts[grades.base, grades.candidate], np.nan)

    def texts(self, question: int, *, revealed: bool = False) -> list[str]:
        """A withheld label stays hidden here; once revealed, it is among the question's other columns."""
        return [self.grades.names[codes[question]] for codes in (self.grades.base, self.grades.candidate)]


Result = Scored | Labelled


def results_of(decision: Decision, questions: QuestionList) -> dict[str, Result]:
    """By the name that pages give it. Pages open on the first, so what stops a pass leads, then what is judged."""
    paired, blocking = questions.paired, {rule.rule.measure for rule in decision.rules_that("block")}
    fields = [measure for measure in paired.measures if measure.is_field]
    measures = [*(own for own in fields if own.is_averaged), *(own.measure for own in decision.measures.values())]
    stopping = {own.measure for own in decision.open_changes}
    measures.sort(key=lambda measure: (measure not in blocking, measure not in stopping, not measure.is_judged))
    named: list[tuple[str, Result]] = [(title_of(measure), Scored(questions, measure)) for measure in measures]
    named += [(name, Labelled(grades)) for name, grades in label_columns(decision, questions)]
    named += [(title_of(measure), Scored(questions, measure)) for measure in fields if not measure.is_averaged]
    found: dict[str, Result] = {}
    for name, result in named:
        found[f"{name} (column)" if name in found else name] = result
    return found


def averaged(results: dict[str, Result]) -> dict[str, Scored]:
    """Those that have a mean for each group."""
    return {name: own for name, own in results.items() if isinstance(own, Scored) and own.measure.is_averaged}


def moves(result: Result) -> list[str]:
    """The filters that would leave some question."""
    return [*(kind for kind, questions in result.kinds.items() if questions.any()), *result.grades.moves]


def making(result: Result, move: str) -> Mask:
    return result.kinds[move] if move in result.kinds else result.grades.making(move)


def in_order(result: Result, listed: Counts, order: str = WORST) -> Counts:
    """Ties stay as they are listed."""
    return np.asarray(listed[np.argsort(result.sort_key(order)[listed], kind="stable")])


def changes_in_words(result: Result, listed: Sequence[int]) -> list[str]:
    return [" → ".join(result.texts(question)) for question in listed]
