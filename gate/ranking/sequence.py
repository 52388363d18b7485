"""The order in which runs were made, and so the two that a folder opens on.

Runs say their order by recorded times or by their names; a file's own times say nothing. A folder opens on the last
release, or else by the names. What neither settles is left to be asked.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

from gate.base import name_hints, names
from gate.base.names import TIME_FACTS
from gate.policy.file import load_policy
from gate.readers.folder import Listing, sha256_of
from gate.review.log import Entry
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


_NO_RUN = re.compile(r"(?:\w+_)?(?:questions|question_set|reviews)|rerun|readme|requirements|notes")


@dataclass(frozen=True)
class Opening:
    baseline: str | None = None
    candidate: str | None = None
    questions: str | None = None
    why: str = ""
    """Why this is the baseline, where its name does not say so."""


def may_be_a_run(name: str) -> bool:
    return not _NO_RUN.fullmatch(names.words(PurePosixPath(name).stem))


def opening_runs(listed: Listing, release: Entry | None) -> Opening:
    runs = list(filter(may_be_a_run, listed.runs))
    return (release and _after(release, runs, listed)) or _by_names(runs)


def opening_policy(listed: Listing, release: Entry | None) -> str | None:
    plainly_named = [name for name in listed.policies if name.lower() == "policy.toml"]
    for name in (*plainly_named, *listed.policies):
        policy = load_policy(listed.policies[name])
        if release and not policy.problem and policy.fingerprint == release.policy_sha256:
            return name
    return _only(plainly_named or list(listed.policies))


def opening_reviews(listed: Listing) -> str | None:
    """The project's standing file, without which a leak that it holds would be shown."""
    return _only([name for name in listed.runs if PurePosixPath(name).with_suffix("").as_posix().lower() == "reviews"])


def _after(release: Entry, runs: Sequence[str], listed: Listing) -> Opening | None:
    """None where the released run is not one of the folder's files, as when it was some rows of one."""
    released = _with_hash(listed.runs, release.candidate_sha256, release.candidate_name)
    if not released or release.base_sha256 == release.candidate_sha256 or "candidate" in release.read_policy().where:
        return None
    replaced = _with_hash(listed.runs, release.base_sha256, release.base_name)
    questions = _with_hash(listed.runs, release.questions_sha256, "questions.csv")
    # Judging an earlier run against a later one would read a fall as a rise.
    later = [
        name
        for name in runs
        if name not in (released, replaced, release.base_name) and name_hints.side_of(name) != "base"
        if by_name([name, released]) != [name, released]
    ]
    if not later and replaced:
        return Opening(replaced, released, questions, "opened on the last release, as no run is newer")
    return Opening(released, _candidate(later), questions, "the baseline is the last release")


def _by_names(runs: Sequence[str]) -> Opening:
    if baselines := _named(runs, "base"):
        others = [name for name in runs if name not in baselines]
        return Opening(_last(baselines), _candidate(others))
    if len(runs) == 2 and (candidate := _only(_named(runs, "candidate"))):
        return Opening(next(name for name in runs if name != candidate), candidate)
    if len(runs) > 1 and (ordered := by_name(runs)):
        return Opening(
            ordered[-2], ordered[-1], why="opened on the last two runs by name: check that the baseline is what is live"
        )
    return Opening(_only(runs))


def _candidate(runs: Sequence[str]) -> str | None:
    return _last(_named(runs, "candidate") or runs)


def _named(runs: Sequence[str], side: str) -> list[str]:
    """A word that every name has, as in knowledge_base_v2, tells none apart."""
    found = [name for name in runs if name_hints.side_of(name) == side]
    return found if len(found) < len(runs) else []


def _last(runs: Sequence[str]) -> str | None:
    return _only(runs) or _only((by_name(runs) or [])[-1:])


def _only(found: Sequence[str]) -> str | None:
    return found[0] if len(found) == 1 else None


def _with_hash(files: Mapping[str, Path], sha256: str | None, likely_name: str) -> str | None:
    likely_first = sorted(files, key=lambda name: name != likely_name) if sha256 else []
    return next((name for name in likely_first if sha256_of(files[name]) == sha256), None)
