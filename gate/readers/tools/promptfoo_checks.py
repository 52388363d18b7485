"""promptfoo's assertions as checks. Weights and thresholds can pass a test whose leak assertion failed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from gate.readers.tools.results import ERROR, Outcome, Record, as_outcome, one_check

_GRADER_CRASHED = re.compile(r"Custom function threw error|(?:Python|Ruby) code execution failed|Webhook error")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def checks_of(result: Record, variables: Record) -> dict[str, Outcome]:
    """One check for each `metric`, or for each type among the assertions that have none."""

    def rendered(name: str) -> str:
        return _VARIABLE.sub(lambda match: str(variables.get(match[1], match[0])), name)

    assertions = (result.get("testCase") or {}).get("assert") or []
    found = defaultdict(list)
    for name, outcome in _outcomes(result.get("gradingResult") or {}, assertions):
        found[rendered(name)].append(outcome)
    assigned: dict[str, Outcome] = {rendered(name): ERROR for name in _names(assertions)}
    scored = {name: from_score(score) for name, score in (result.get("namedScores") or {}).items()}
    return assigned | scored | {name: one_check(outcomes) for name, outcomes in found.items()}


def from_score(score: object) -> Outcome:
    """A score between 0 and 1 does not say whether its assertions passed."""
    return score == 1 if score in (0, 1) else ERROR


def is_unscored(grading: Mapping[str, object]) -> bool:
    """Nothing was checked, which promptfoo calls a pass, or a grader broke, which it calls a failure."""
    return grading.get("reason") == "No assertions" or any(map(_crashed, _with_parts(dict(grading))))


def _with_parts(result: Record) -> Iterator[Record]:
    yield result
    for part in filter(None, result.get("componentResults") or ()):
        yield from _with_parts(part)


def _crashed(result: Record) -> bool:
    return bool((result.get("metadata") or {}).get("graderError") or _GRADER_CRASHED.match(str(result.get("reason"))))


def _outcome(result: Record) -> Outcome:
    # A set repeats the reason of its last failure, which must not hide an earlier one.
    if _crashed(result) and not result.get("componentResults"):
        return ERROR
    # An assertion of weight 0 is always recorded as passed.
    if (result.get("assertion") or {}).get("weight") == 0:
        return from_score(result.get("score"))
    return as_outcome(result.get("pass"))


def _name(assertion: Record) -> str | None:
    return assertion.get("metric") or (None if assertion.get("type") == "assert-set" else assertion.get("type"))


def _names(assertions: list[Record]) -> Iterator[str]:
    for assertion in assertions:
        yield from filter(None, [_name(assertion)])
        yield from _names(assertion.get("assert") or [])


def _outcomes(grading: Record, assertions: list[Record]) -> Iterator[tuple[str, Outcome]]:
    # Old versions do not name a set in its result; the results are in the order of the test's sets.
    sets = (assertion for assertion in assertions if assertion.get("type") == "assert-set")
    for component in filter(None, grading.get("componentResults") or ()):
        is_set = "componentResults" in component and not component.get("assertion")
        declared = next(sets, {}) if is_set else {}
        set_name = _name((component.get("metadata") or {}).get("assertionSet") or declared)
        for part in _with_parts(component):
            if name := _name(part.get("assertion") or {}):
                yield name, _outcome(part)
            if set_name and part is not component:
                yield set_name, _outcome(part)
