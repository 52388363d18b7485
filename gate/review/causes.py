"""Where the regressions' faults lie: by their evidence, and by the causes that reviewers gave."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.display import count
from gate.explore import faults
from gate.explore.groups import Grouping
from gate.explore.question_list import QuestionList
from gate.pairing.table import Paired
from gate.review.log import CAUSES, Entry

_BY_EVIDENCE, _BY_REVIEWERS = "Regressed with", "Reviewers' cause"
"""These stand where a column's name does in any other slice, and released links hold them."""
_FINDINGS = {
    "retrieval": "Reviewers say that retrieval was at fault on {size:,}",
    "context": "Reviewers say that context was at fault on {size:,}",
    "generation": "Reviewers say that generation was at fault on {size:,}",
    "wrong label": "Reviewers say that the judge was wrong on {size:,}",
}


def groupings(by_evidence: Grouping, questions: QuestionList, entries: Sequence[Entry]) -> dict[str, Grouping]:
    """Only those that count at least one question."""
    possible = {_BY_EVIDENCE: by_evidence} if questions.has_evidence else {}
    if entries:
        possible[_BY_REVIEWERS] = _by_reviewers(questions.paired, entries)
    return {title: grouping for title, grouping in possible.items() if faults.counts(grouping)}


def in_words(questions: QuestionList, entries: Sequence[Entry]) -> list[str]:
    lines = [
        label(title, kind, size)
        for title, grouping in groupings(faults.Faults(questions).grouping, questions, entries).items()
        for kind, size in faults.counts(grouping).items()
    ]
    if questions.paired.regressed.any() and not questions.has_evidence:
        lines.append(
            "The runs don't both list what was retrieved, so the fault could be in the search or in the answer."
        )
    return lines


def label(title: str, kind: str, size: int) -> str:
    """It holds no text from the runs, so it is safe as the label of a button."""
    return f"{count(size, 'regression')} with {kind}" if title == _BY_EVIDENCE else _FINDINGS[kind].format(size=size)


def _by_reviewers(paired: Paired, entries: Sequence[Entry]) -> Grouping:
    """Each question's latest cause. A question keeps it even once a correction has cleared its regression."""
    latest = {entry.question: CAUSES.index(entry.action) for entry in entries if entry.action in CAUSES}
    places = pc.fill_null(pc.index_in(paired.ids, pa.array(list(latest), pa.string())), len(latest))
    return Grouping(np.array([*latest.values(), -1], np.int32)[places.to_numpy()], list(CAUSES))
