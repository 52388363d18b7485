"""One question of the list as judged, found again in the decision after review."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from gate.explore.question_list import QuestionList
from gate.explore.results import Scored
from gate.judge.decision import Decision


@dataclass(frozen=True)
class AfterReview:
    questions: QuestionList
    number: int
    """Not that of the list as judged, since a review can bring an unscored question in."""

    @classmethod
    def find(cls, official: Decision, question: str) -> "AfterReview | None":
        """None where the question is not compared."""
        if official.shown is None:
            return None
        number = pc.index(official.shown.paired.ids, question).as_py()
        return cls(QuestionList(official.shown.paired), number) if number >= 0 else None

    @property
    def worse_scores(self) -> str:
        return self.questions.worse_scores(np.array([self.number]))[0]

    def of(self, as_judged: Scored) -> Scored | None:
        """The same score, if it is one that a review can correct."""
        return Scored(self.questions, as_judged.measure) if as_judged.measure.table == "scores" else None
