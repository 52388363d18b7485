"""A run is prepared once: its file remembers it, by the rows that were chosen and the way they were read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gate.base.column_spec import for_each_side
from gate.base.problems import UnreadableError
from gate.readers.inputs import Input
from gate.readers.table import Table
from gate.runs import split
from gate.runs.columns import lookup
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run, read_run
from gate.runs.selection import NoSuchRowsError, select, with_part_names

_MOST_REMEMBERED = 3
"""Enough for a baseline to outlast the candidates that are taken from its own file, one after another."""


@dataclass(frozen=True, eq=False)
class Prepared:
    tables: list[Table]
    """All that the file holds for this role, before any rows are chosen."""
    run: Run | None
    error: NoSuchRowsError | UnreadableError | None


def prepare(file: Input, name: str, role: str, plan: ReadingPlan, *, is_paired: bool = False) -> Prepared:
    choosing = plan.where.get(role, {})
    narrowing = {column: value for column, value in plan.where.get("both", {}).items() if column not in choosing}
    role_matters = is_paired or role == "questions" or bool(for_each_side(plan.columns))
    key = repr((name, role_matters and role, choosing, narrowing, replace(plan, where={})))
    found = file.prepared.pop(key, None)
    if not isinstance(found, Prepared):
        found = _prepare(tables_of(file, role, plan, is_paired=is_paired), name, role, plan, choosing, narrowing)
    file.prepared[key] = found
    for stale in list(file.prepared)[:-_MOST_REMEMBERED]:
        file.prepared.pop(stale, None)
    return found


def tables_of(file: Input, role: str, plan: ReadingPlan, *, is_paired: bool = False) -> list[Table]:
    tables = [replace(table, side=role) for table in with_part_names(file.table)] if file.table else []
    return [split.paired_side(table, role, plan.columns) for table in tables] if is_paired else tables


def _prepare(
    tables: list[Table],
    name: str,
    role: str,
    plan: ReadingPlan,
    choosing: Mapping[str, str],
    narrowing: Mapping[str, str],
) -> Prepared:
    if role == "questions":
        narrowing = {key: value for key, value in narrowing.items() if any(lookup(own.data, key) for own in tables)}
    first_error = None
    # Where `both` finds no row, the run is still read whole, so that a leak in it blocks.
    for rows in (narrowing, {}):
        try:
            selection = select(tables, plan, choosing, rows)
        except (NoSuchRowsError, UnreadableError) as error:
            first_error = first_error or error
        else:
            return Prepared(tables, read_run(name, selection, plan, questions_only=role == "questions"), first_error)
    return Prepared(tables, None, first_error)
