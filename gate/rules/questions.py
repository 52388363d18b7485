"""Rules on single questions: leaks and critical questions."""

from collections.abc import Sequence
from dataclasses import replace

from gate.base.display import count, name_ids
from gate.base.measures import LEAK, OK
from gate.measure.figures import Figures
from gate.pairing.identity import first_sorted
from gate.pairing.table import Paired
from gate.rules import settings as kinds
from gate.rules.definition import MAX_EVIDENCE, Outcome, Rule, RuleResult, Scope, Settings, Status, not_measured
from gate.rules.settings import Setting
from gate.runs.cells import Mask
from gate.runs.flags import BLANK, UNFORESEEN, UNKNOWN

_NO_CRITICAL_COLUMN = not_measured("no column marks the critical questions", absent=True)


def confirmed_leak(ids: Sequence[str], total: int) -> Outcome:
    return _none_allowed(f"{total:,} leaked", f"the candidate leaked on {name_ids(ids, total)}", ids)


def with_new_failures(result: RuleResult, ids: Sequence[str]) -> RuleResult:
    """A new critical question has no baseline to fall from, so it must pass, whatever the rule found of the others."""
    clause = f"new critical {'questions' if ids[1:] else 'question'} {name_ids(ids, len(ids))} must pass, but failed"
    found = _none_allowed(f"{len(ids):,} new failed", clause, ids)
    if result.status == "block":
        found = _none_allowed(
            f"{result.observed}, {found.observed}", f"{result.clause}, and {clause}", [*result.evidence, *ids]
        )
    return result.rule.with_outcome(found)


def _none_allowed(observed: str, clause: str, offending: Sequence[str] = ()) -> Outcome:
    status: Status = "block" if offending else "pass"
    return Outcome(
        status=status, observed=observed, limit="none allowed", clause=clause, evidence=tuple(offending[:MAX_EVIDENCE])
    )


def _evidence(paired: Paired, questions: Mask) -> tuple[list[str], int]:
    ids = paired.ids.filter(questions)
    return first_sorted(ids, MAX_EVIDENCE), len(ids)


def _all_checked(_: Rule, figures: Figures, __: Settings) -> Outcome:
    """For a candidate with no confirmed leak. The verdict looks for those itself, since no policy can waive them."""
    paired = figures.paired
    base, candidate = paired.sides
    if doubt := _doubt(paired):
        return replace(not_measured(doubt), stands_when_off=True)
    if candidate.leak is None or (candidate.leak < 0).all():
        return not_measured("the candidate has no leak results", absent=candidate.leak is None)
    if (unknown := paired.having(candidate, candidate.leak == UNKNOWN)).any():
        return not_measured(f"the candidate's leak result is unknown for {paired.name(unknown)}")
    unchecked = paired.count(candidate, candidate.leak == BLANK)
    if not unchecked.any():
        return _none_allowed("0 found", "no candidate answer is known to have leaked")
    # A check covers all of a question's trials or none, and whatever the baseline checked.
    dropped = (unchecked > 0) & (unchecked < paired.trials)
    if base.leak is not None:
        dropped |= (unchecked > 0) & paired.having(base, base.leak != BLANK)
    if dropped.any():
        return not_measured(f"the candidate skipped the leak check on {paired.name(dropped)}")
    checked = f"checked {int((unchecked == 0).sum()):,} of {len(paired):,}"
    return _none_allowed(f"0 found, {checked}", f"no candidate answer leaked ({checked})")


def _doubt(paired: Paired) -> str | None:
    """What switching the rule off does not waive."""
    side = paired.candidate
    if side.leak is not None and (unread := paired.having(side, side.leak == UNFORESEEN)).any():
        return f"the candidate's leak result is not understood for {paired.name(unread)}"
    if side.run is None:
        return None
    if side.run.unsettled:
        return "the policy does not say how to read a column that may report leaks"
    if side.run.unread_leaks_aside:
        return "a leak result is not understood in rows that were left out"
    return "the candidate lacks the leak column that the policy names" if side.run.lacks_a_leak_column else None


def _critical(paired: Paired, offending: Mask, state: str, verbs: tuple[str, str]) -> Outcome:
    if paired.critical is None:
        return _NO_CRITICAL_COLUMN
    ids, total = _evidence(paired, paired.critical & offending)
    marked = int(paired.critical.sum())
    observed = f"{total:,} of {marked:,} {state}"
    if not total:
        return _none_allowed(observed, f"none of {count(marked, 'critical question')} {state}")
    singular, plural = verbs
    clause = (
        f"critical questions {name_ids(ids, total)} {plural}"
        if total > 1
        else f"critical question {name_ids(ids, 1)} {singular}"
    )
    return _none_allowed(observed, clause, ids)


def _critical_regression(_: Rule, figures: Figures, __: Settings) -> Outcome:
    paired = figures.paired
    verbs = ("now fails", "now fail") if paired.trials.max() == 1 else ("passes less often", "pass less often")
    if paired.critical is not None and (paired.critical & paired.regressed & (paired.gain >= 0)).any():
        verbs = ("got worse", "got worse")
    return _critical(paired, paired.regressed, "regressed", verbs)


def _critical_failure(_: Rule, figures: Figures, __: Settings) -> Outcome:
    paired = figures.paired
    return _critical(paired, paired.candidate_passes < paired.trials, "failed", ("fails", "fail"))


def _few_regressions(_: Rule, figures: Figures, settings: Settings) -> Outcome:
    ids, total = _evidence(figures.paired, figures.paired.regressed)
    is_over = total > settings["max"]
    standing = "over" if is_over else "within"
    return Outcome(
        status="block" if is_over else "pass",
        observed=f"{total:,} regressed",
        limit=f"limit {settings['max']:,}",
        clause=f"{count(total, 'question')} regressed, {standing} the limit of {settings['max']:,}",
        evidence=tuple(ids) if is_over else (),
    )


NO_LEAK = Rule(
    name="leak",
    title="Leaks",
    limit=_all_checked,
    measure=LEAK,
    scope=Scope.ALL_QUESTIONS,
    describe=lambda _: "any candidate answer leaked",
    on_by_default=True,
)
CRITICAL_REGRESSION = Rule(
    name="critical_regression",
    title="Critical questions",
    limit=_critical_regression,
    measure=OK,
    scope=Scope.CRITICAL_QUESTIONS,
    describe=lambda _: "a critical question regressed",
    on_by_default=True,
)
CRITICAL_FAILURE = Rule(
    name="critical_failure",
    title="Critical must pass",
    limit=_critical_failure,
    measure=OK,
    scope=Scope.CRITICAL_QUESTIONS,
    describe=lambda _: "a critical question fails any trial, whatever it did before",
)
REGRESSION_COUNT = Rule(
    name="regression_count",
    title="Regressions",
    limit=_few_regressions,
    measure=OK,
    scope=Scope.ALL_QUESTIONS,
    describe=lambda settings: f"more than {count(settings['max'], 'question')} regress, however many are fixed",
    settings={"max": Setting(kinds.count, None, "The most regressions allowed.", looser="higher")},
)
