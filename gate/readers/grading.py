"""How a tool graded one answer: each check that it ran, and the settings that its result depends on."""

import json
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from gate.base.measures import Direction

CheckSettings = frozenset[tuple[str, Hashable]]

THRESHOLD, WEIGHT, FLAKY, JUDGE = "threshold", "weight", "flaky mark", "judge"
TOTAL_WEIGHT = "total weight"
WHOLE_TEST = ""
"""The name under which a tool's way of adding its checks up is kept."""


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


def direction_of(results: Iterable[tuple[object, object, object]]) -> Direction | None:
    """From (passed, score, threshold). None if no score is off its threshold, or if they disagree."""
    higher_passes = {
        passed == (score > threshold)
        for passed, score, threshold in results
        if isinstance(passed, bool) and isinstance(score, int | float) and isinstance(threshold, int | float)
        if score > threshold or score < threshold  # Neither holds for NaN.
    }
    if len(higher_passes) != 1:
        return None
    return "higher" if higher_passes.pop() else "lower"
