"""Where the regressions' faults lie: by their evidence, and by what reviewers found."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.display import count
from gate.explore import faults
from gate.explore.question_list import QuestionList
from gate.explore.slicing import Grouping
from gate.pairing.table import Paired
from gate.review.log import CAUSES, Entry

BY_EVIDENCE, BY_REVIEWERS = "Regressed with", "Reviewers' cause"


def by_reviewers(paired: Paired, entries: Sequence[Entry]) -> Grouping:
    """Each question's latest cause. One that a correction has since cleared keeps it."""
    latest = {entry.question: CAUSES.index(entry.action) for entry in entries if entry.action in CAUSES}
    places = pc.fill_null(pc.index_in(paired.ids, pa.array(list(latest), pa.string())), len(latest))
    return Grouping(np.array([*latest.values(), -1], np.int32)[places.to_numpy()], list(CAUSES))


def groupings(by_evidence: Grouping, questions: QuestionList, entries: Sequence[Entry]) -> dict[str, Grouping]:
    """Those that say something."""
    found = {BY_EVIDENCE: by_evidence} if questions.has_evidence else {}
    found |= {BY_REVIEWERS: by_reviewers(questions.paired, entries)} if entries else {}
    return {title: own for title, own in found.items() if faults.counts(own)}


def in_words(questions: QuestionList, entries: Sequence[Entry]) -> list[str]:
    found = groupings(faults.by_evidence(questions), questions, entries)
    lines = [label(title, kind, size) for title, own in found.items() for kind, size in faults.counts(own).items()]
    if questions.paired.regressed.any() and not questions.has_evidence:
        lines.append(
            "The runs don't both list what was retrieved, so the fault could be in the search or in the answer."
        )
    return lines


def label(title: str, kind: str, size: int) -> str:
    """Holds no text from the runs."""
    if title == BY_EVIDENCE:
        return f"{count(size, 'regression')} with {kind}"
    fault = "the judge was wrong" if kind == "wrong label" else f"{kind} was at fault"
    return f"Reviewers say that {fault} on {size:,}"
