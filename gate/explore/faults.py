"""Where to look for the fault behind each regression, going by its evidence. It is a hint, never a finding."""

import numpy as np

from gate.explore.question_detail import passages
from gate.explore.question_list import QuestionList
from gate.explore.slicing import Grouping

SAME, LOST, MORE, UNRECORDED = KINDS = (
    "the same evidence: look at generation",
    "lost evidence: look at retrieval",
    "more evidence: see whether it misled",
    "no evidence recorded",
)


def by_evidence(questions: QuestionList) -> Grouping:
    """A question that did not regress has the code -1."""
    paired = questions.paired
    regressed, codes = np.flatnonzero(paired.regressed), np.full(len(paired), -1, np.int32)
    codes[regressed] = KINDS.index(UNRECORDED)
    if questions.has_evidence:
        # Only the kind leaves this function, so withheld evidence counts too.
        before, after = (
            questions.cells(side, "evidence", questions.telling_trial(side)[regressed], revealed=True)
            for side in paired.sides
        )
        codes[regressed] = [KINDS.index(_kind_of(old, new)) for old, new in zip(before, after, strict=True)]
    return Grouping(codes, list(KINDS))


def _kind_of(before: str, after: str) -> str:
    old = set(passages(before))
    new = old if after == before else set(passages(after))
    return UNRECORDED if not old else LOST if old - new else MORE if new - old else SAME


def counts(grouping: Grouping) -> dict[str, int]:
    """Those above zero, the largest first."""
    found = np.bincount(grouping.codes[grouping.codes >= 0], minlength=len(grouping.names)).tolist()
    return {
        name: size for name, size in sorted(zip(grouping.names, found, strict=True), key=lambda own: -own[1]) if size
    }
