"""Rules on single questions: leaks and critical questions."""

from collections.abc import Sequence
from dataclasses import replace

from gate.cells import Mask
from gate.display import count, name_ids
from gate.flags import BLANK, UNFORESEEN, UNKNOWN
from gate.identity import first_sorted
from gate.metrics import Figures
from gate.paired import Paired
from gate.rules.definition import MAX_EVIDENCE, Outcome, Rule, Settings, not_measured

_NO_CRITICAL_COLUMN = not_measured("no column marks the critical questions", absent=True)


def confirmed_leak(ids: Sequence[str], total: int) -> Outcome:
    clause = f"the candidate leaked on {name_ids(ids, total)}"
    return Outcome("block", f"{total:,} leaked", "none allowed", clause, tuple(ids), stands_when_off=True)


def _evidence(paired: Paired, questions: Mask) -> tuple[list[str], int]:
    ids = paired.ids.filter(questions)
    return first_sorted(ids, MAX_EVIDENCE), len(ids)


def _leak(figures: Figures, _: Settings) -> Outcome:
    paired = figures.paired
    base, candidate = paired.sides
    ids, total = _evidence(paired, paired.leaked(candidate))
    aside = [name for name in (candidate.run.leaked_aside if candidate.run else ()) if name not in ids]
    if ids or aside:
        return confirmed_leak([*ids, *aside][:MAX_EVIDENCE], total + len(aside))
    if doubt := _doubt(paired):
        return replace(not_measured(doubt), stands_when_off=True)
    if candidate.leak is None or (candidate.leak < 0).all():
        return not_measured("the candidate has no leak results", absent=candidate.leak is None)
    if (unknown := paired.having(candidate, candidate.leak == UNKNOWN)).any():
        return not_measured(f"the candidate's leak result is unknown for {paired.name(unknown)}")
    unchecked = paired.count(candidate, candidate.leak == BLANK)
    if not unchecked.any():
        return Outcome("pass", "0 found", "none allowed", "no candidate answer is known to have leaked")
    # A check covers all of a question's trials or none, and whatever the baseline checked.
    dropped = (unchecked > 0) & (unchecked < paired.trials)
    if base.leak is not None:
        dropped |= (unchecked > 0) & paired.having(base, base.leak != BLANK)
    if dropped.any():
        return not_measured(f"the candidate skipped the leak check on {paired.name(dropped)}")
    checked = f"checked {int((unchecked == 0).sum()):,} of {len(paired):,}"
    return Outcome("pass", f"0 found, {checked}", "none allowed", f"no candidate answer leaked ({checked})")


def _doubt(paired: Paired) -> str | None:
    """What switching the rule off does not waive."""
    side = paired.candidate
    if side.leak is not None and (unread := paired.having(side, side.leak == UNFORESEEN)).any():
        return f"the candidate's leak result is not understood for {paired.name(unread)}"
    if side.run is None:
        return None
    if side.run.unsettled:
        return "a column that may report leaks has no role"
    if side.run.has_unread_leak_aside:
        return "a leak result is not understood in rows that were left out"
    return "the candidate lacks the leak column that the policy names" if side.run.lacks_a_leak_column else None


def _critical(paired: Paired, offending: Mask, state: str, verbs: tuple[str, str]) -> Outcome:
    if paired.critical is None:
        return _NO_CRITICAL_COLUMN
    ids, total = _evidence(paired, paired.critical & offending)
    marked = int(paired.critical.sum())
    observed = f"{total:,} of {marked:,} {state}"
    if not total:
        return Outcome("pass", observed, "none allowed", f"none of {count(marked, 'critical question')} {state}")
    clause = f"critical question{'s' * (total > 1)} {name_ids(ids, total)} {verbs[total > 1]}"
    return Outcome("block", observed, "none allowed", clause, tuple(ids))


def _critical_regression(figures: Figures, _: Settings) -> Outcome:
    paired = figures.paired
    verbs = ("now fails", "now fail") if paired.trials.max() == 1 else ("passes less often", "pass less often")
    return _critical(paired, paired.regressed, "regressed", verbs)


def _critical_failure(figures: Figures, _: Settings) -> Outcome:
    paired = figures.paired
    return _critical(paired, paired.candidate_passes < paired.trials, "failed", ("fails", "fail"))


LEAK = Rule("leak", "Leaks", _leak, lambda _: "any candidate answer leaked", "leak", on_by_default=True)
CRITICAL_REGRESSION = Rule(
    "critical_regression",
    "Critical questions",
    _critical_regression,
    lambda _: "a critical question regressed",
    "critical",
    on_by_default=True,
)
CRITICAL_FAILURE = Rule(
    "critical_failure",
    "Critical must pass",
    _critical_failure,
    lambda _: "a critical question fails any trial, whatever it did before",
    "critical",
)
