"""The slices of the regressions: by where the evidence puts the fault, and by the cause that reviewers gave."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.explore.faults import KINDS, Faults, counts
from gate.explore.groups import Grouping, slice_label
from gate.pairing.table import Paired
from gate.present.faults import LABELS, known
from gate.review.log import ACTION_WORDS, CAUSES, Entry

_FAULT, _CAUSE = "Fault", "Reviewers' cause"
"""These stand where a column's name does in any other slice."""
_FINDINGS = {
    "retrieval": "Reviewers say that retrieval was at fault on {size:,}",
    "context": "Reviewers say that context was at fault on {size:,}",
    "generation": "Reviewers say that generation was at fault on {size:,}",
    "wrong label": "Reviewers say that the judge was wrong on {size:,}",
}


def fault_key(kind: str) -> str:
    return f"_fault_{kind}"


def cause_key(cause: str) -> str:
    return f"_cause_{cause}"


SLICE_KEYS = {slice_label(_FAULT, LABELS[kind]): fault_key(kind) for kind in KINDS} | {
    slice_label(_CAUSE, ACTION_WORDS[cause]): cause_key(cause) for cause in CAUSES
}
"""What stands for each of these slices in a link."""


def groupings(faults: Faults, entries: Sequence[Entry]) -> dict[str, Grouping]:
    """Only those that count at least one question."""
    by_title = {_FAULT: Grouping(faults.grouping.codes, [LABELS[kind] for kind in KINDS])} if known(faults) else {}
    if entries and counts(causes := _by_reviewers(faults.questions.paired, entries)):
        by_title[_CAUSE] = Grouping(causes.codes, [ACTION_WORDS[cause] for cause in CAUSES])
    return by_title


def findings(paired: Paired, entries: Sequence[Entry]) -> dict[str, str]:
    """A sentence for each cause that reviewers gave. It holds no text from the runs, so it is safe on a button."""
    sizes = counts(_by_reviewers(paired, entries)) if entries else {}
    return {cause: _FINDINGS[cause].format(size=size) for cause, size in sizes.items()}


def _by_reviewers(paired: Paired, entries: Sequence[Entry]) -> Grouping:
    """Each question's latest cause. A question keeps it even once a correction has cleared its regression."""
    latest = {entry.question: CAUSES.index(entry.action) for entry in entries if entry.action in CAUSES}
    places = pc.fill_null(pc.index_in(paired.ids, pa.array(list(latest), pa.string())), len(latest))
    return Grouping(np.array([*latest.values(), -1], np.int32)[places.to_numpy()], list(CAUSES))
