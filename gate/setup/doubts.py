"""Columns that got no role, and yet may matter. While one may serve a rule, that rule is not proposed as off."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.pairing.inventory import Role
from gate.pairing.inventory_problems import likely_sources
from gate.runs.contents import Kind
from gate.runs.flags import holds_something
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use

_URGENT = r"(?i)^(?:x|p0|high|highest|must\b.*|critical|blocker|mandatory|required|sev ?[01])$"


def doubts(survey: Survey, uses: Mapping[str, Use], free: Mapping[str, Surveyed]) -> Iterator[tuple[str, Use]]:
    likely = {
        entry.profile.name: field
        for field in ("latency", "critical", "leak")
        for entry in likely_sources(survey.decision.inventory, field)
    }
    for name, column in free.items():
        if uses[name] != Use(Role.SHOWN):
            continue
        # Where the gate could not pair the runs by itself, such a column has no role yet.
        is_unpaired = column.role == Role.SHOWN and column.entry is not None and column.entry.profile.questions is None
        if column.role == Role.MAYBE_RESULT or (
            is_unpaired and column.profile.holds_verdicts and not column.profile.is_same
        ):
            yield name, Use(None, why="it holds a yes or no that differs between the runs")
        elif field := _may_hold(column, likely.get(name), survey.is_one_run):
            yield name, Use(Role.SHOWN, may_be=field)


def may_mark_critical(column: Surveyed) -> bool:
    """It is the same in both runs, and marks some questions only, or calls some urgent."""
    if not (column.holds_names or column.profile.holds_verdicts) or not column.profile.is_same:
        return False
    text = column.texts[0]
    is_a_mark = len(text.unique()) == 2 and (column.profile.holds_verdicts or text.null_count > 0)
    return bool(is_a_mark or pc.any(pc.match_substring_regex(text.unique(), _URGENT)).as_py())


def says_its_unit(column: Surveyed) -> bool:
    """In its cells, as "1.2s" does."""
    some = next(iter(column.profile.contents.values())).sample
    return bool(len(some) and pc.all(pc.match_substring_regex(some, r"^[\d.,]+\s*m?s$")).as_py())


def _may_hold(column: Surveyed, by_name: str | None, is_one_run: bool) -> str | None:
    is_a_known_fact = column.role == Role.FACT and names.fact_name(column.name)
    if column.role in (Role.TOOL, Role.REPEATS_OK) or is_a_known_fact or column.profile.kind == Kind.EMPTY:
        return by_name if by_name == "leak" else None
    if _may_report_leaks(column, is_one_run):
        return "leak"
    if may_mark_critical(column):
        return "critical"
    if says_its_unit(column):
        return "latency"
    return None if by_name == "critical" and column.holds_text and not column.labels else by_name


def _may_report_leaks(column: Surveyed, is_one_run: bool) -> bool:
    """Under any name, a leak column is quiet in the baseline, and says something new in the candidate."""
    profile = column.profile
    baseline, is_the_same = next(iter(profile.contents.values())), not is_one_run and profile.is_same
    if name_hints.suggests_a_breach(column.name):
        return not is_the_same or baseline.is_constant
    if is_the_same or len(profile.columns) < 2 or not baseline.is_constant:
        return False
    before, after = (text.unique() for text in column.texts)
    is_quiet = profile.kind != Kind.NUMBER or not holds_something(pa.chunked_array([before])).any()
    return is_quiet and len(after) > 1 and before[0].as_py() in after.to_pylist()
