"""What a promptfoo test's verdict depends on. Each row's `testCase` has it, with `defaultTest` already merged in."""

import re
from collections.abc import Iterator
from functools import lru_cache

from gate.readers.grading import JUDGE, THRESHOLD, TOTAL_WEIGHT, WEIGHT, WHOLE_TEST, Check, Grading, settings_of
from gate.readers.tools.facts import judge_settings
from gate.readers.tools.results import Record

SET = "assert-set"

_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
# Any other type, and so any new one, is taken to ask a model.
_NEEDS_NO_JUDGE = re.compile(
    r"(?:not-)?(?:i?contains|is-|equals|regex|starts-with|javascript|python|ruby|webhook|latency|cost|levenshtein"
    r"|rouge|bleu|gleu|meteor|perplexity|word-count|finish-reason|guardrails|trace-|tool-call)"
)
_HANDLED_APART = ("metric", "weight", "provider", "rubricPrompt", "value", "assert")


@lru_cache(maxsize=256)
def asks_a_judge(kind: str) -> bool:
    return kind != SET and not _NEEDS_NO_JUDGE.match(kind)


def name_of(assertion: Record, variables: Record) -> str | None:
    """Its `metric`, or else its type. A set without a metric has no name."""
    name = assertion.get("metric") or (None if assertion.get("type") == SET else assertion.get("type"))
    return name and _rendered(name, variables)


def grading_of(result: Record, variables: Record) -> Grading:
    test = result.get("testCase") or {}
    assertions = test.get("assert") or []
    whole = {
        THRESHOLD: test.get("threshold"),
        TOTAL_WEIGHT: _total_weight(test),
        "scoring function": test.get("assertScoringFunction"),
    }
    options = test.get("options") or {}
    checks = list(_checks(assertions, options, variables, ()))
    # Old versions write no test case, but each result names its assertion.
    parts = filter(None, (result.get("gradingResult") or {}).get("componentResults") or ())
    declared = {check.name for check in checks}
    ran = [found for part in parts if (found := part.get("assertion")) and name_of(found, variables) not in declared]
    checks += _checks(ran, options, variables, ())
    # A script can return scores under names of its own, on which no verdict rests.
    columns = {column for check in checks for column in check.verdicts}
    extra = [name for name in result.get("namedScores") or () if f"checks.{name}" not in columns]
    return (
        Check(WHOLE_TEST, settings_of(whole), ("failureReason",)),
        *checks,
        *(Check(name, None, columns_of(name), counted=False) for name in extra),
    )


def columns_of(name: str) -> tuple[str, ...]:
    """A named score is weighted, and for many assertions it is the verdict itself."""
    return f"checks.{name}", f"namedScores.{name}"


def _checks(assertions: list[Record], options: Record, variables: Record, sets: tuple[Record, ...]) -> Iterator[Check]:
    for assertion in assertions:
        if assertion.get("type") == SET:
            yield from _checks(assertion.get("assert") or [], options, variables, (*sets, assertion))
            continue
        names = [name for part in (assertion, *sets) if (name := name_of(part, variables))]
        counted = all(_weight(part) != 0 for part in (assertion, *sets))
        verdicts = [column for name in names for column in columns_of(name)]
        if counted:
            verdicts += ["score", "failureReason"]
        settings = _own_settings(assertion, options, variables) | _set_settings(sets)
        yield Check(names[0] if names else "assertion", settings_of(settings), tuple(verdicts), counted=counted)


def _own_settings(assertion: Record, options: Record, variables: Record) -> Record:
    settings = {key: value for key, value in assertion.items() if key not in _HANDLED_APART}
    settings[WEIGHT] = None if _weight(assertion) == 1 else _weight(assertion)
    settings["test's transform"] = options.get("transform") or options.get("postprocess")
    value = assertion.get("value")
    if not asks_a_judge(assertion.get("type") or ""):
        return settings | {"value": _rendered(value, variables) if isinstance(value, str) else value}
    # A rubric stays unrendered: its variables may be what the system retrieved, which is free to change.
    return settings | {
        "value": value,
        JUDGE: judge_settings(assertion.get("provider") or options.get("provider")),
        "rubric prompt": assertion.get("rubricPrompt") or options.get("rubricPrompt"),
        "factuality scoring": options.get("factuality"),
    }


def _set_settings(sets: tuple[Record, ...]) -> Record:
    return {
        "assert-set's threshold": [part["threshold"] for part in sets if part.get("threshold") is not None],
        "assert-set's weight": [_weight(part) for part in sets if _weight(part) != 1],
        "assert-set's total weight": [total for part in sets if (total := _total_weight(part))],
        "assert-set's config": [part["config"] for part in sets if part.get("config")],
    }


def _weight(assertion: Record) -> float:
    weight: float | None = assertion.get("weight")
    return 1 if weight is None else weight


def _total_weight(test: Record) -> float | None:
    """A threshold applies to the weighted mean, which an added assertion can lift over it."""
    if test.get("threshold") is None:
        return None
    return sum(sorted(map(_weight, test.get("assert") or ())))


def _rendered(text: str, variables: Record) -> str:
    return _VARIABLE.sub(lambda match: str(variables.get(match[1], match[0])), text) if "{{" in text else text
