"""Where to look for the fault behind a regression, going by its evidence. It is a hint, never a finding."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gate.explore.groups import Grouping
from gate.explore.question_list import QuestionList
from gate.readers.records import cell_text
from gate.runs import cells

SAME, LOST, MORE, UNRECORDED = KINDS = (
    "the same evidence: look at generation",
    "lost evidence: look at retrieval",
    "more evidence: see whether it misled",
    "no evidence recorded",
)
HINTS = {
    SAME: "Both runs had the same evidence, so look at generation, or at the grader.",
    LOST: "The candidate did not retrieve all that the baseline had. If the answer was in that, look at retrieval.",
    MORE: "The candidate had all the baseline's evidence, and more. See whether the extra context misled it.",
}


def passages(evidence: str) -> tuple[str, ...]:
    """A list's items, or a text's paragraphs."""
    items = cells.as_list(evidence)
    parts = re.split(r"\n\s*\n", evidence) if items is None else [cell_text(item) or "" for item in items]
    return tuple(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts))))


def kind_of(before: Sequence[str], after: Sequence[str]) -> str:
    """One of `KINDS`, from the baseline's passages and the candidate's."""
    old, new = set(before), set(after)
    return UNRECORDED if not old else LOST if old - new else MORE if new - old else SAME


def by_evidence(questions: QuestionList) -> Grouping:
    """A question that did not regress has the code -1."""
    paired = questions.paired
    regressed, codes = np.flatnonzero(paired.regressed), np.full(len(paired), -1, np.int32)
    codes[regressed] = KINDS.index(UNRECORDED)
    if questions.has_evidence:
        # Only the kind leaves this function, so withheld evidence counts too.
        before, after = (questions.texts(side, "evidence", regressed, revealed=True) for side in paired.sides)
        # Evidence is often the same in both runs, and then it is split only once.
        split = lru_cache(maxsize=1)(passages)
        codes[regressed] = [
            KINDS.index(kind_of(split(old), split(new))) for old, new in zip(before, after, strict=True)
        ]
    return Grouping(codes, list(KINDS))


def counts(grouping: Grouping) -> dict[str, int]:
    """How many questions are of each kind that occurs, the commonest first."""
    sizes = np.bincount(grouping.codes[grouping.codes >= 0], minlength=len(grouping.names))
    return {grouping.names[code]: int(sizes[code]) for code in np.argsort(-sizes, kind="stable") if sizes[code]}
