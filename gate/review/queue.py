"""What is worth a reviewer's reading, and in which order: the changes, a sample of the rest, and unscored answers."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.explore.faults import Faults
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.pairing.matching import pair
from gate.pairing.table import Counts, Paired, Side
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.run import Run

SAMPLE_SIZE = 20
TO_REVIEW, SAMPLED = "to review", "sample of unchanged"
"""Keys of `Queue.kinds`. Released links hold them."""


@dataclass(frozen=True, eq=False)
class Queue:
    questions: QuestionList
    seed: int
    is_of_unscored: bool = False
    judged_before: Collection[str] = ()
    """The ids of the questions whose answers were all reviewed in an earlier run."""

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
        """The lists that a reviewer can choose from. A leak is always to review, even if it was judged before."""
        paired = self.questions.paired
        if not paired.judges_questions:
            return self.questions.changes
        worth_reading = (paired.regressed | paired.fixed | self._sampled) & ~self._carried
        to_review = paired.leaked(paired.candidate) | worth_reading
        return {TO_REVIEW: to_review, **self.questions.changes, SAMPLED: self._sampled}

    @property
    def carried_over(self) -> int:
        """How many questions need no second reading."""
        return int(self._carried.sum())

    @cached_property
    def _carried(self) -> Mask:
        return self.among(self.judged_before)

    @cached_property
    def _sampled(self) -> Mask:
        paired = self.questions.paired
        is_sampled = np.zeros(len(paired), bool)
        is_sampled[self._shuffled(~paired.regressed & ~paired.fixed, "sample")[:SAMPLE_SIZE]] = True
        return is_sampled

    @cached_property
    def faults(self) -> Faults:
        return Faults(self.questions)

    @cached_property
    def order(self) -> Counts:
        """Leaks come first, and then the same answers that were graded worse, which are the quickest to put right."""
        order = self.questions.order
        places = np.select([self.questions.candidate_leaked, self.faults.regraded_worse], [0, 1], 2)
        return np.asarray(order[np.argsort(places[order].astype(np.int8), kind="stable")])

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


def unscored(decision: Decision) -> Paired | None:
    """The questions with an answer that the judge did not score, which a review can. None if there are none.

    The table is for reading only: no figure or verdict is taken from it.
    """
    runs = decision.reviewable_runs
    if decision.identified is None or not any(gaps.any() for run in runs.values() for gaps in _gaps_in(run)):
        return None
    # The decision's own table leaves these questions out, so the runs are paired again with all of them.
    allowance = replace(decision.policy.allowance, max_gaps=Fraction(0))
    paired = pair(decision.identified.index, runs, allowance, fill_gaps=True, leak_rule_on=False).paired
    if paired is None:
        return None
    has_a_gap = reduce(np.logical_or, (paired.having(side, gaps) for side in paired.sides for gaps in _gaps_in(side)))
    is_in_both = paired.trials == np.bincount(paired.candidate.question, minlength=len(paired))
    chosen = has_a_gap & is_in_both
    return replace(paired, withholding=decision.withholding).keep(chosen) if chosen.any() else None


def unscored_ids(decision: Decision) -> set[str]:
    return set() if (paired := unscored(decision)) is None else set(paired.ids.to_pylist())


def _gaps_in(answers: Run | Side) -> Iterator[Mask]:
    """For the result and for each score, the answers that lack it."""
    return (values.missing for measure, values in answers.values.items() if measure.judges_quality)
