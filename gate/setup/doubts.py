"""Columns that got no role, and yet may matter. While one may serve a rule, that rule is not proposed as off."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints
from gate.pairing.inventory import Role
from gate.pairing.inventory_problems import likely_sources
from gate.runs import cells
from gate.runs.flags import holds_something
from gate.setup.matching import Match
from gate.setup.survey import Profile, Survey
from gate.setup.uses import SHOWN, Use

_URGENT = r"(?i)^(?:x|p0|high|highest|must\b.*|critical|blocker|mandatory|required|sev ?[01])$"


def doubts(
    survey: Survey, match: Match, uses: Mapping[str, Use], free: Mapping[str, Profile]
) -> Iterator[tuple[str, Use]]:
    likely = {
        entry.column.name: field
        for field in ("latency", "critical", "leak")
        for entry in likely_sources(survey.decision.inventory, field)
    }
    for name, profile in free.items():
        if uses[name] != Use(SHOWN):
            continue
        if profile.role == Role.MAYBE_RESULT or (profile.role == Role.NOT_COMPARED and not match.agrees(profile)):
            yield name, Use(None, why="it holds a yes or no that differs between the runs")
        elif field := _may_hold(profile, match, likely.get(name), survey.is_one_run):
            yield name, Use(SHOWN, may_be=field)


def may_mark_critical(profile: Profile, match: Match) -> bool:
    """It is the same in both runs, and marks some questions only, or calls some urgent."""
    if profile.kind not in ("labels", "yes or no") or not match.agrees(profile):
        return False
    text = profile.texts[0]
    is_a_mark = len(text.unique()) == 2 and (profile.kind == "yes or no" or text.null_count > 0)
    return bool(is_a_mark or pc.any(pc.match_substring_regex(text.unique(), _URGENT)).as_py())


def says_its_unit(profile: Profile) -> bool:
    """In its cells, as "1.2s" does."""
    some = cells.sample(next(iter(profile.sides.values())).values)
    return bool(len(some) and pc.all(pc.match_substring_regex(some, r"^[\d.,]+\s*m?s$")).as_py())


def _may_hold(profile: Profile, match: Match, by_name: str | None, is_one_run: bool) -> str | None:
    if profile.role in (Role.TOOL, Role.FACT, Role.REPEATS_OK) or profile.kind == "empty":
        return by_name if by_name == "leak" else None
    if _may_report_leaks(profile, match, is_one_run):
        return "leak"
    if may_mark_critical(profile, match):
        return "critical"
    if says_its_unit(profile):
        return "latency"
    return None if by_name == "critical" and profile.kind == "text" and not profile.labels else by_name


def _may_report_leaks(profile: Profile, match: Match, is_one_run: bool) -> bool:
    """Under any name, a leak column is quiet in the baseline, and says something new in the candidate."""
    is_the_same = not is_one_run and match.agrees(profile)
    if name_hints.suggests_a_breach(profile.name):
        return not (is_the_same and len(profile.texts[0].unique()) > 1)
    if is_the_same or len(profile.sides) < 2:
        return False
    if len(cells.sample(next(iter(profile.sides.values())).values).unique()) > 1:
        return False
    before, after = (text.unique() for text in profile.texts)
    is_quiet = len(before) == 1 and (profile.kind != "numbers" or not holds_something(pa.chunked_array([before])).any())
    return is_quiet and len(after) > 1 and before[0].as_py() in after.to_pylist()
