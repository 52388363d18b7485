"""From files to runs: which rows of which file are the baseline, the candidate and the question set."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from gate import split
from gate.columns import lookup
from gate.display import shorten
from gate.inputs import Input, unreadable
from gate.names import SIDES
from gate.pairing import ONE_RUN_TWICE
from gate.problems import Problem, UnreadableError
from gate.readers.table import Table
from gate.reading_plan import ReadingPlan
from gate.run import Run, read_run
from gate.selection import NoSuchRowsError, chosen_rows, select, with_part_names
from gate.withholding import Withholding


@dataclass(frozen=True, eq=False)
class Source:
    """A file in its role as the baseline, the candidate or the question set."""

    name: str
    sha256: str | None
    run: Run | None
    problem: Problem | None = None


@dataclass(frozen=True, eq=False)
class Sources:
    by_role: dict[str, Source]
    """Under "base", "candidate" and, if there is one, "questions"."""
    withholding: Withholding
    problems: list[Problem]


def read_sources(base: Input, candidate: Input | None, questions: Input | None, plan: ReadingPlan) -> Sources:
    files = {"baseline": base, "candidate": candidate or base} | ({"questions": questions} if questions else {})
    whole = {file: with_part_names(file.table) if file.table else [] for file in files.values()}
    tables = {role: whole[file] for role, file in files.items()}
    is_paired = candidate is None and any(map(split.is_paired, whole[base]))
    if is_paired:
        tables |= {side: [split.paired_side(table, side, plan.columns) for table in whole[base]] for side in SIDES}
    withholding = Withholding(list(dict.fromkeys(table for own in tables.values() for table in own)), plan)
    is_one_file = not is_paired and (candidate is None or (base.origin is not None and base.origin == candidate.origin))
    names = _names(files, plan)

    def read(role: str) -> Source:
        file = files[role]
        if file.problem:
            name = names[role] if candidate else file.name
            return Source(name, file.sha256, None, replace(file.problem, file=name))
        if candidate is None and is_one_file and role in SIDES and not plan.where.keys() >= set(SIDES):
            return Source(file.name, file.sha256, None, split.which_runs(file.name, tables[role], withholding))
        return _read(names[role], file.sha256, tables[role], role, plan, withholding)

    with ThreadPoolExecutor() as pool:
        found = dict(zip(files, pool.map(read, files), strict=True))
    problems = [source.problem for source in found.values() if source.problem]
    before, after = found["baseline"].run, found["candidate"].run
    # Without latencies, a deterministic system may well write the same bytes twice.
    if before and after and (is_one_file or (candidate and candidate.sha256 == base.sha256 and before.is_timed)):
        problems += _same_rows(base.name, whole[base], plan)
    return Sources({"base" if role == "baseline" else role: own for role, own in found.items()}, withholding, problems)


def _names(files: Mapping[str, Input], plan: ReadingPlan) -> dict[str, str]:
    """Problems name their file, so the two runs need different names."""
    names = {role: file.name for role, file in files.items()}
    if names["baseline"] != names["candidate"]:
        return names
    marks = {side: shorten(", ".join(plan.where.get(side, {}).values()), 40) for side in SIDES}
    if not all(marks.values()) or marks["baseline"] == marks["candidate"]:
        marks = {side: side for side in SIDES}
    return names | {side: f"{names[side]} ({marks[side]})" for side in SIDES}


def _read(
    name: str, sha256: str | None, tables: list[Table], role: str, plan: ReadingPlan, withholding: Withholding
) -> Source:
    choosing = plan.where.get(role, {})
    narrowing = {column: value for column, value in plan.where.get("both", {}).items() if column not in choosing}
    if role == "questions":
        narrowing = {key: value for key, value in narrowing.items() if any(lookup(own.data, key) for own in tables)}
    problem = None
    # Where `both` finds no row, the run is still read whole, so that a leak in it blocks.
    for rows in (narrowing, {}):
        try:
            run = read_run(name, select(tables, plan, choosing, rows), plan, questions_only=role == "questions")
        except NoSuchRowsError as error:
            problem = problem or split.no_such_rows(name, error, withholding)
        except UnreadableError as error:
            problem = problem or unreadable(name, error).problem
        else:
            if role != "questions":
                withholding.learn(run.table, run.columns, run.leaks)
            return Source(name, sha256, run, problem)
    return Source(name, sha256, None, problem)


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
