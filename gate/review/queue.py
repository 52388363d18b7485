"""What is worth a reviewer's reading, in which order, and how far they have got."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.pairing.table import Counts, Side
from gate.review.findings import Recorded, latest
from gate.runs import cells
from gate.runs.cells import Mask

SAMPLE_SIZE = 20
TO_REVIEW, SAMPLED = "to review", "sample of unchanged"


@dataclass(frozen=True, eq=False)
class Queue:
    questions: QuestionList
    seed: int
    is_of_unscored: bool = False

    @classmethod
    def of(cls, decision: Decision, questions: QuestionList, *, is_of_unscored: bool = False) -> "Queue":
        """Seeded by the runs, so every reviewer gets the same sample and nobody can draw again."""
        seed = int(sha256("".join(decision.run_hashes.values()).encode()).hexdigest(), 16)
        return cls(questions, seed, is_of_unscored)

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        paired = self.questions.paired
        if not paired.judges_questions:
            return self.questions.changes
        changed, sampled = paired.regressed | paired.fixed, np.zeros(len(paired), bool)
        sampled[self._shuffled(~changed, "sample")[:SAMPLE_SIZE]] = True
        return {
            TO_REVIEW: paired.leaked(paired.candidate) | changed | sampled,
            **self.questions.changes,
            SAMPLED: sampled,
        }

    @cached_property
    def blind_order(self) -> Counts:
        """Mixed, so that a question's place does not say which way it changed."""
        return self._shuffled(self.kinds[TO_REVIEW], "order")

    def sides(self, question: int, *, blind: bool) -> dict[str, Side]:
        """By the name that the reviewer sees, from left to right."""
        base, candidate = self.questions.paired.sides
        if not blind:
            return {"Baseline": base, "Candidate": candidate}
        is_swapped = self._random(f"side {question}").integers(2)
        return {"Left": candidate, "Right": base} if is_swapped else {"Left": base, "Right": candidate}

    def among(self, ids: Iterable[str]) -> Mask:
        return cells.mask(pc.is_in(self.questions.paired.ids, pa.array(list(ids), pa.string())))

    def _shuffled(self, chosen: Mask, purpose: str) -> Counts:
        return self._random(purpose).permutation(np.flatnonzero(chosen))

    def _random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose.encode()])


def statuses(recorded: Iterable[Recorded]) -> dict[str, str]:
    """By id, for each question on which this candidate's answer was reviewed."""
    last = latest(recorded)
    read = {own.question for own in last if own.side == "candidate"}
    standing = [own for own in last if own.question in read]
    return (
        dict.fromkeys(read, "agreed")
        | {own.question: "corrected" for own in standing if not own.agrees}
        | {own.question: "leak" for own in standing if own.field == "leak"}
    )
