"""How a tool graded one answer: each check that it ran, the settings behind it, and how outcomes add up."""

import json
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Literal, NamedTuple

from gate.base.measures import Direction

CheckSettings = frozenset[tuple[str, Hashable]]
CheckResult = bool | Literal["error"]

ERROR: Literal["error"] = "error"
ALL_CHECKS = "all_checks"
"""The column for the verdict that the gate adds up, where a tool has scorers and no verdict of its own."""
THRESHOLD, WEIGHT, FLAKY, JUDGE = "threshold", "weight", "flaky mark", "judge"
TOTAL_WEIGHT = "total weight"
WHOLE_TEST = ""
"""The name under which a tool's way of adding its checks up is kept."""

_HOW_TO_CONNECT = (
    r"(?i)api_?key\w*|(?:access|auth|session|bearer|api)_?token|\w*headers|env|label|delay|cache|\w*timeout\w*"
    r"|max_?(?:connections|retries|concurrency)|(?:api)?_?base_?url|api_?host"
)


class Check(NamedTuple):
    """One assertion, metric or scorer. Several may share a name."""

    name: str
    settings: CheckSettings | None
    """None where the file does not record them. They can hold the very secret that is tested for: never show one."""
    verdicts: tuple[str, ...]
    """The columns that depend on its verdict."""
    scores: tuple[str, ...] = ()
    """The columns that hold its score, before any threshold or weight."""
    counted: bool = True
    """Whether the tool's verdict on the question rests on it."""


Grading = tuple[Check, ...]


def settings_of(named: Mapping[str, object]) -> CheckSettings:
    """A setting that is empty or off is left out, since versions differ in whether they write it."""
    return frozenset(
        (name, json.dumps(value, sort_keys=True, default=str) if isinstance(value, list | dict) else value)
        for name, value in named.items()
        if value is not False and value not in (None, "", [], {})
    )


def judge_settings(judge: object) -> object:
    """A judge without the way to reach it: a new key, host or timeout changes no grade."""
    if isinstance(judge, list):
        return list(map(judge_settings, judge))
    if not isinstance(judge, dict):
        return judge
    settings = {key: judge_settings(value) for key, value in judge.items() if not re.fullmatch(_HOW_TO_CONNECT, key)}
    settings = {key: value for key, value in settings.items() if value not in (None, {})}
    # A judge with no settings may be written as its name alone.
    return next(iter(settings.values())) if settings.keys() in ({"id"}, {"model"}) else settings


def direction_of(results: Iterable[tuple[object, object, object]]) -> Direction | None:
    """Which end of a score is better, as shown by results of the form (passed, score, threshold).

    None if the results disagree, or if every score equals its threshold.
    """
    higher_passes = {
        passed == (score > threshold)
        for passed, score, threshold in results
        if isinstance(passed, bool) and isinstance(score, int | float) and isinstance(threshold, int | float)
        if score > threshold or score < threshold  # Neither holds for NaN.
    }
    if len(higher_passes) != 1:
        return None
    return "higher" if higher_passes.pop() else "lower"


def as_outcome(passed: object) -> CheckResult:
    return passed if isinstance(passed, bool) else ERROR


def one_check(outcomes: Iterable[CheckResult]) -> CheckResult:
    """One outcome for several under one name. A failure outranks an error, since it may be a confirmed leak."""
    distinct = set(outcomes)
    return False if False in distinct else ERROR if ERROR in distinct else True


def all_checks(outcomes: Iterable[CheckResult]) -> CheckResult | None:
    """A question's verdict. It is unscored if any check is in error, or if there are no checks."""
    distinct = set(outcomes)
    return ERROR if ERROR in distinct else all(distinct) if distinct else None
