"""The questions on which a yes/no column with no role differs. Under any name, it may be the one that reports leaks."""

from collections.abc import Iterable

import numpy as np

from gate.pairing.identity import Index
from gate.pairing.inventory import InventoryEntry, Role
from gate.pairing.profile import Profile
from gate.runs import cells
from gate.runs.flags import BLANK, read_gist
from gate.runs.withholding import Doubt


def find_doubts(inventory: Iterable[InventoryEntry], index: Index) -> list[Doubt]:
    return [_doubt(entry.profile, index) for entry in inventory if entry.role == Role.MAYBE_RESULT]


def _doubt(profile: Profile, index: Index) -> Doubt:
    filled = {run: own.column.values for run, own in profile.contents.items() if not own.is_empty}
    gists = {run: np.where(cells.blank(own), BLANK, read_gist(own)) for run, own in filled.items()}
    differs, any_answer, headings = np.zeros(len(index.ids), bool), False, frozenset[str]()
    if len(gists) == 2:
        before, after = map(index.rows_per_question, gists)
        for gist in np.union1d(*map(np.unique, gists.values())):
            old, new = (
                np.bincount(index.questions[run][own == gist], None, len(differs)) for run, own in gists.items()
            )
            # As shares, so that neither the order nor the number of a question's trials counts.
            differs |= old * after != new * before
        first, second = (index.having(run, own != BLANK) for run, own in gists.items())
        if (first != second).any():
            headings = frozenset(own.name for own in profile.columns.values() if "." not in own.name)
    else:
        # With nothing to compare, the odd ones out are the likeliest flags. But the commonest value may be one too.
        ((run, own),) = gists.items()
        values, counts = np.unique(own, return_counts=True)
        commonest = values[counts.argmax()]
        differs, any_answer = index.having(run, own != commonest), bool(commonest != BLANK)
    assert profile.questions is not None
    rows = {run.table: differs[index.questions[run]] for run in profile.questions}
    return Doubt(rows, any_answer, may_be_the_result=profile.run.ok is None, headings=headings)
