"""What a human review changed, and how far it can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.measures import OK
from gate.judge.verdict import Verdict
from gate.pairing.table import Paired
from gate.readers.reviews_file import Reviews
from gate.runs.cells import Mask, mask

if TYPE_CHECKING:
    from gate.pairing.reviews import AppliedReviews, Placed


@dataclass(frozen=True)
class Share:
    part: int
    whole: int


@dataclass(frozen=True, eq=False)
class ReviewSummary:
    source: Reviews
    placed: "Placed"
    ids: pa.Array
    """The id of each question, by the number that `applied` gives it."""
    verdict_as_judged: Verdict
    reasons_as_judged: Sequence[str]
    paired_as_judged: Paired | None

    @property
    def applied(self) -> "AppliedReviews":
        return self.placed.standing

    @cached_property
    def corrected(self) -> int:
        """The answers, in either run, on which a reviewer differs from the judge."""
        return len(np.unique(self.applied.answer[self.applied.is_corrected]))

    @cached_property
    def was_read(self) -> Mask:
        """The questions on which the candidate's answer was reviewed. A review of the baseline's does not count."""
        return self.having(self.applied.is_candidate)

    @cached_property
    def carried_over(self) -> int:
        """The questions that were read or corrected, and only on other runs."""
        read_here = self.having(self.applied.is_candidate & self.placed.of_the_candidate[self.applied.review])
        return int(((self.was_read | self.having(self.applied.is_corrected)) & ~read_here).sum())

    @cached_property
    def read(self) -> dict[str, Share]:
        """Of each kind of change that the judge saw, how many questions a reviewer read."""
        if (paired := self.paired_as_judged) is None:
            return {}
        kinds = {"regressions": paired.regressed, "fixes": paired.fixed, "unchanged": ~paired.regressed & ~paired.fixed}
        is_every_one = paired.ids.equals(self.ids)
        was_read = self.was_read if is_every_one else mask(pc.is_in(paired.ids, self.ids.filter(self.was_read)))
        return {
            name: Share(int((questions & was_read).sum()), int(questions.sum())) for name, questions in kinds.items()
        }

    @cached_property
    def agreement(self) -> dict[str, Share]:
        """How often the judge says what the reviews do, in either run."""
        applied, agrees = self.applied, ~self.applied.is_corrected
        kinds = {
            "passes": applied.is_of(OK) & (applied.judged == 1),
            "failures": applied.is_of(OK) & (applied.judged == 0),
            "scores": applied.is_of(*(measure for measure in applied.measures if measure.table))
            & ~np.isnan(applied.judged),
        }
        return {
            name: Share(int((chosen & agrees).sum()), int(chosen.sum()))
            for name, chosen in kinds.items()
            if chosen.any()
        }

    def having(self, chosen: Mask) -> Mask:
        """The questions with any of these applied reviews."""
        return np.bincount(self.applied.question[chosen], minlength=len(self.ids)) > 0
