"""The order in which runs were made, where they say so themselves. A file's own times say nothing."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from gate.base.names import TIME_FACTS
from gate.runs.run import Run

_DATE = re.compile(r"(?<!\d)(20\d\d)[-_./]?(0[1-9]|1[0-2])[-_./]?([0-3]\d)(?:[-_T ]?(\d\d(?:[-_:.]?\d\d){1,2}))?(?!\d)")
_NUMBERED = re.compile(r"(\D*)(\d+(?:[-_./]\d+)*)")
# In chunk_512 the number is a setting, and a larger one is not a later one.
_COUNTS_RUNS = re.compile(
    r"(?:^|/|(?<![a-z])(?:v|r|w|version|run|release|build|week|day|round|sprint|nightly|eval|results?|baseline|candidate))"
    r"[-_ #.]*$"
)


def recorded_time(run: Run | None) -> datetime | None:
    for fact in TIME_FACTS:
        with suppress(ValueError):
            (text,) = run.facts.get(fact, ()) if run else ()
            time = datetime.fromisoformat(text)
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def in_sequence(times: Mapping[str, datetime | None]) -> list[str] | None:
    """These runs from first to last, by their recorded times or else their names. None where they have no order."""
    return _sorted_by(times, times.get) or by_name(times)


def by_name(names: Collection[str]) -> list[str] | None:
    """By a date in each name, or by a number that follows the same text in each."""
    starts = {match[1] if (match := _NUMBERED.match(name.casefold())) else None for name in names}
    return _sorted_by(names, _date) or (_sorted_by(names, _number) if len(starts) == 1 else None)


def _date(name: str) -> tuple[str, ...] | None:
    match = _DATE.search(name)
    return match and (*match.groups()[:3], re.sub(r"\D", "", match[4] or ""))


def _number(name: str) -> tuple[int, ...] | None:
    match = _NUMBERED.match(name.casefold()[:200])
    # 03-01-2026 may be in January or in March.
    if not match or not _COUNTS_RUNS.search(match[1]) or re.search(r"\d\D20\d\d$", match[2]):
        return None
    return tuple(map(int, re.findall(r"\d+", match[2])))


def _sorted_by(names: Collection[str], key: Callable[[str], Any]) -> list[str] | None:
    keys = {key(name) for name in names}
    return sorted(names, key=key) if None not in keys and len(keys) == len(names) else None
