"""What is worth a reviewer's reading, in which order, and how far they have got."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.pairing.table import Counts, Side
from gate.runs import cells
from gate.runs.cells import Mask

SAMPLE_SIZE = 20
TO_REVIEW, SAMPLED = "to review", "sample of unchanged"


@dataclass(frozen=True, eq=False)
class Queue:
    questions: QuestionList
    seed: int
    is_of_unscored: bool = False
    judged_before: Collection[str] = ()

    @classmethod
    def of(
        cls,
        decision: Decision,
        questions: QuestionList,
        *,
        is_of_unscored: bool = False,
        judged_before: Collection[str] = (),
    ) -> "Queue":
        """Seeded by the runs, so every reviewer gets the same sample and nobody can draw again."""
        seed = int(sha256("".join(decision.run_hashes.values()).encode()).hexdigest(), 16)
        return cls(questions, seed, is_of_unscored, judged_before)

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        paired = self.questions.paired
        if not paired.judges_questions:
            return self.questions.changes
        worth_reading = (paired.regressed | paired.fixed | self._sampled) & ~self._carried
        to_review = paired.leaked(paired.candidate) | worth_reading
        return {TO_REVIEW: to_review, **self.questions.changes, SAMPLED: self._sampled}

    @property
    def carried_over(self) -> int:
        """The questions whose answers need no second reading."""
        return int(self._carried.sum())

    @cached_property
    def _carried(self) -> Mask:
        return self.among(self.judged_before)

    @cached_property
    def _sampled(self) -> Mask:
        paired = self.questions.paired
        found = np.zeros(len(paired), bool)
        found[self._shuffled(~paired.regressed & ~paired.fixed, "sample")[:SAMPLE_SIZE]] = True
        return found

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
