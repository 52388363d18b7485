"""From files to runs: which rows of which file are the baseline, the candidate and the question set."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from gate.base.column_spec import for_each_side
from gate.base.display import shorten
from gate.base.names import ROLE_WORDS, SIDES, fold
from gate.base.problems import Problem
from gate.readers.inputs import Input, unreadable
from gate.readers.table import Table
from gate.runs import split
from gate.runs.columns import lookup
from gate.runs.leak_mentions import with_new_mentions
from gate.runs.preparing import Prepared, prepare, tables_of
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run
from gate.runs.selection import NoSuchRowsError, chosen_rows
from gate.runs.withholding import Withholding

ONE_RUN_TWICE = "Give the candidate's own run: this is one run, twice."


@dataclass(frozen=True, eq=False)
class Source:
    """A file in its role as the baseline, the candidate or the question set."""

    name: str
    sha256: str | None
    run: Run | None


@dataclass(frozen=True, eq=False)
class Sources:
    by_role: dict[str, Source]
    """Under "base", "candidate" and, if there is one, "questions"."""
    withholding: Withholding
    problems: list[Problem]


def run_hashes(base_sha256: str, candidate_sha256: str, plan: ReadingPlan) -> dict[str, str]:
    """For each side, its file's own hash, or one that also covers the rows or columns that pick it out."""
    found = {}
    for side, digest in zip(SIDES, (base_sha256, candidate_sha256), strict=True):
        picked: list[object] = [*sorted((fold(name), fold(value)) for name, value in plan.where.get(side, {}).items())]
        if base_sha256 == candidate_sha256 and not picked:
            picked = [*sorted({fold(spec.column_of(side) or "") for spec in for_each_side(plan.columns)})]
        found[side] = hashlib.sha256(json.dumps([digest, *picked]).encode()).hexdigest() if picked else digest
    return found


def read_sources(base: Input, candidate: Input | None, questions: Input | None, plan: ReadingPlan) -> Sources:
    files = {"base": base, "candidate": candidate or base} | ({"questions": questions} if questions else {})
    chooses_rows = plan.where.keys() >= set(SIDES)
    chooses_columns = bool(for_each_side(plan.columns)) and not chooses_rows
    is_paired = (
        candidate is None
        and base.table is not None
        and (chooses_columns or any(map(split.is_paired, base.table.tables)))
    )
    lacks_a_choice = candidate is None and not is_paired and not chooses_rows
    # One file that yields no two runs is one thing to fix.
    is_refused = candidate is None and (lacks_a_choice or base.table is None)
    names = {role: file.name for role, file in files.items()} if is_refused else _names(files, plan)

    def read(role: str) -> Prepared:
        if files[role].table is None or (lacks_a_choice and role in SIDES):
            return Prepared(tables_of(files[role], role, plan), None, None)
        return prepare(files[role], names[role], role, plan, is_paired=is_paired and role in SIDES)

    with ThreadPoolExecutor() as pool:
        prepared = dict(zip(files, pool.map(read, files), strict=True))
    if (before := prepared["base"].run) and (after := prepared["candidate"].run):
        prepared["candidate"] = replace(prepared["candidate"], run=with_new_mentions(before, after))
    runs = [own.run for role, own in prepared.items() if own.run and role in SIDES]
    withholding = Withholding([table for own in prepared.values() for table in own.tables], plan, runs)
    problems = [_why_unread(files[role], names[role], own, withholding) for role, own in prepared.items()]
    is_one_file = not is_paired and (candidate is None or (base.origin is not None and base.origin == candidate.origin))
    # Without latencies, a deterministic system may well write the same bytes twice.
    if len(runs) == 2 and (is_one_file or (candidate and candidate.sha256 == base.sha256 and runs[0].is_timed)):
        problems += _same_rows(base.name, prepared["base"].tables, plan)
    shown = {run: withholding.with_ids_withheld(run) for run in runs}
    by_role = {
        role: Source(names[role], files[role].sha256, own.run and shown.get(own.run, own.run))
        for role, own in prepared.items()
    }
    return Sources(by_role, withholding, list(filter(None, problems)))


def _names(files: Mapping[str, Input], plan: ReadingPlan) -> dict[str, str]:
    """Problems name their file, so the two runs need different names."""
    names = {role: file.name for role, file in files.items()}
    if names["base"] != names["candidate"]:
        return names
    marks = {side: shorten(" / ".join(plan.where.get(side, {}).values()), 40) for side in SIDES}
    if not all(marks.values()) or marks["base"] == marks["candidate"]:
        marks = ROLE_WORDS
    return names | {side: f"{names[side]} ({marks[side]})" for side in SIDES}


def _why_unread(file: Input, name: str, prepared: Prepared, withholding: Withholding) -> Problem | None:
    if file.problem:
        return replace(file.problem, file=name)
    if isinstance(prepared.error, NoSuchRowsError):
        return split.no_such_rows(name, prepared.error, withholding)
    if prepared.error:
        return unreadable(name, prepared.error).problem
    return None if prepared.run else split.which_runs(name, prepared.tables, withholding)


def _same_rows(name: str, tables: list[Table], plan: ReadingPlan) -> Iterator[Problem]:
    choices = [plan.where.get(side, {}) for side in SIDES]
    # A sheet that lacks the column, such as one of notes, is in neither run.
    tables = [own for own in tables if all(lookup(own.data, column) for where in choices for column in where)]
    try:
        overlap = any(
            (one & other).any() for one, other in zip(*(chosen_rows(tables, own) for own in choices), strict=True)
        )
    except NoSuchRowsError:
        return
    if overlap:
        yield Problem(
            "same_run", name, "the baseline and the candidate are the same rows of the same bytes", ONE_RUN_TWICE
        )
