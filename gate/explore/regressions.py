"""The questions that Review lists beside the bars."""

from dataclasses import dataclass

import numpy as np

from gate.base.display import abridge_all, shorten
from gate.explore.results import SLIPPED, Scored, changes_in_words, in_order
from gate.pairing.table import Counts

_ID_LENGTH, _CHANGE_LENGTH, _GROUP_LENGTH, _QUESTION_LENGTH = 24, 44, 18, 80


@dataclass(frozen=True, kw_only=True)
class Regressions:
    listed: Counts
    columns: dict[str, list[str]]
    worse: int
    slipped: int
    """Lower in a score, but by too little to count as a regression. They are listed last."""
    better: int
    leaks: int
    are_cut: bool


def regressions(shown: Scored, most: int) -> Regressions:
    """Beside the pass rate, all that regressed; beside a score, those that are worse in it, the worst first.

    Leaks and critical regressions come first under any measure, so that choosing one never hides them.
    """
    questions = shown.questions
    paired = questions.paired
    leaked = paired.leaked(paired.candidate)
    worse, better = (paired.regressed, paired.fixed) if shown.measure.counts_passes else (shown.worse, shown.better)
    urgent = leaked | (questions.critical & paired.regressed)
    others = in_order(shown, questions.order[(worse & ~urgent)[questions.order]])
    slipped = (paired.slipped if shown.measure.counts_passes else shown.kinds[SLIPPED]) & ~urgent
    last = in_order(shown, questions.sorted(slipped))
    listed = np.concatenate([questions.sorted(urgent), others, last])
    return Regressions(
        listed=listed[:most],
        columns=_columns(shown, listed[:most]),
        worse=int(worse.sum()),
        slipped=len(last),
        better=int(better.sum()),
        leaks=int(leaked.sum()),
        are_cut=len(listed) > most,
    )


def _columns(shown: Scored, listed: Counts) -> dict[str, list[str]]:
    questions = shown.questions
    rows, texts = questions.summary(listed), questions.about("question", listed, _QUESTION_LENGTH)
    changes, is_worse = [], shown.worse | shown.kinds[SLIPPED]
    for row, (own, scores) in enumerate(
        zip(changes_in_words(shown, listed.tolist()), questions.worse_scores(listed, however_little=True), strict=True)
    ):
        results = f"{rows['baseline'][row]} → {rows['candidate'][row]}" if "baseline" in rows else ""
        if rows["change"][row] == "leaked":
            change = "leaked"
        elif not shown.measure.counts_passes and is_worse[listed[row]]:
            change = own
        else:
            change = results if questions.paired.gain[listed[row]] < 0 else shorten(scores, _CHANGE_LENGTH)
        changes.append(f"critical: {change}" if rows["critical"][row] else change)
    columns = {} if questions.are_named_by_text(listed) else {"Id": abridge_all(rows["id"], _ID_LENGTH)}
    columns["Change"] = changes
    if len(questions.paired.group_names) > 1:
        columns["Group"] = abridge_all(rows["group"], _GROUP_LENGTH)
    return columns | ({"Question": texts} if any(texts) else {})
