"""Where the ids of retrieval may be, besides in plain columns: in objects, in the question set, or in a second role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.base import name_hints, names
from gate.base.column_spec import ColumnSpec
from gate.pairing.inventory import Role
from gate.pairing.profile import Profile
from gate.runs.columns import Column, find_columns, written_columns
from gate.runs.contents import Contents
from gate.runs.graded_objects import with_whole_objects
from gate.runs.run import Run
from gate.setup.id_samples import ids_in, open_rows
from gate.setup.survey import Survey, Surveyed, Use, again_as


def with_sources_of_ids(survey: Survey) -> dict[str, Surveyed]:
    """The columns, with each graded object as one. Beside lists, also the question set's and those in a second role."""
    lists = [column for column in survey.columns.values() if column.is_in_both and column.holds_lists]
    listed = frozenset[str]().union(*(column.listed_ids for column in lists))
    columns = _with_objects_whole(survey.columns, survey.runs, listed, survey)
    if not lists:
        return columns
    for column in survey.columns.values():
        if field := _second_field(column):
            name = again_as(column.name, field)
            columns.setdefault(name, replace(column, name=name, use=Use(Role.SHOWN), entry=None, only_as=field))
    if (questions := survey.decision.run("questions")) and not survey.in_question_set("relevant"):
        in_the_set = _with_objects_whole(_unread_in_the_set(questions, survey), [questions], listed, survey)
        columns |= {name: column for name, column in in_the_set.items() if name not in columns}
    return columns


def _second_field(column: Surveyed) -> str | None:
    """The passages may carry their ids, and what is expected may be a document."""
    if column.use.role == "expected":
        return "relevant"
    is_named_like_evidence = column.use.role == Role.SHOWN and name_hints.suggests_field(column.name, "evidence")
    is_evidence = (column.use.role == "evidence" and column.holds_lists) or (is_named_like_evidence and column.keys)
    return "retrieved" if is_evidence else None


def _unread_in_the_set(questions: Run, survey: Survey) -> dict[str, Surveyed]:
    withholding = survey.decision.withholding
    assert withholding is not None
    return {
        column.name: _as_relevant({questions: column}, survey)
        for column in written_columns(questions.table)
        if questions.columns.in_use.get(column.name) in (None, "expected")
        and withholding.column_name(questions.table, column) == column.name
    }


def _as_relevant(by_run: Mapping[Run, Column], survey: Survey) -> Surveyed:
    assert survey.decision.withholding is not None
    name = next(iter(by_run.values())).name
    profile = Profile({run: Contents(run.table, column) for run, column in by_run.items()}, None)
    use = Use(Role.IGNORED if names.is_among(name, survey.files.policy.ignore) else Role.SHOWN)
    return Surveyed(name, ColumnSpec(name), profile, use, survey.decision.withholding, only_as="relevant")


def _with_objects_whole(
    columns: Mapping[str, Surveyed], runs: Sequence[Run], listed: frozenset[str], survey: Survey
) -> dict[str, Surveyed]:
    """A reader spreads {"d7": 2} over columns such as "gold.d7". `listed` are ids that some list holds."""
    whole = dict(columns)
    for holder in _holders_of_grades(columns, listed):
        parts = [column for name, column in whole.items() if f"{name}.".startswith(f"{holder}.")]
        if parts and all(map(_may_be_a_grade, parts)):
            found = {run: column for run in runs if (column := _whole(holder, run))}
            if found:
                whole = {name: column for name, column in whole.items() if column not in parts}
                whole[holder] = _as_relevant(found, survey)
    return whole


def _whole(holder: str, run: Run) -> Column | None:
    specs = [ColumnSpec(holder)]
    return find_columns(with_whole_objects(run.table, specs, ()), {"relevant": specs}).one("relevant")


def _holders_of_grades(columns: Mapping[str, Surveyed], listed: frozenset[str]) -> list[str]:
    cuts = [(name[: dot.start()], name[dot.end() :]) for name in columns for dot in re.finditer(r"\.", name)]
    holders = [holder for holder, key in cuts if key in listed or names.field_of(holder) == "relevant"]
    # Where there are many ids, the objects stay in one column, and only a summary of them is spread beside it.
    for column in (columns[name] for name in dict(cuts) if name in columns):
        for run, side in list(column.profile.columns.items())[:1]:
            ids = ids_in(side.values, open_rows(run, column.withholding), graded=True)
            holders += [column.name] if any(listed & each for each in ids) else []
    return list(dict.fromkeys(holders))


def _may_be_a_grade(column: Surveyed) -> bool:
    """One that differs between the runs, or needs a role, must stay in view."""
    if column.entry is None:
        return column.only_as == "relevant" and column.use.role != "relevant"
    return not column.entry.is_open and column.profile.is_same
