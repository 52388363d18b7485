"""One run: a table's fields read into arrays, with whatever is wrong with them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from gate import cells, column_problems, leak_checks
from gate.cells import BLANK, INVALID, NO, UNKNOWN, YES, Codes, Flags, Mask
from gate.column_spec import ColumnSpec
from gate.columns import Columns, find_columns
from gate.display import count, shorten
from gate.latency_cells import Latencies, read_latencies
from gate.limits import MAX_GROUPS
from gate.names import QUESTION_FIELDS
from gate.problems import MAX_EXAMPLES, Problem
from gate.readers.table import Table

_HARMLESS = re.compile(r"(?i:pass|passed|fail|failed|ok|maybe)|[\d.,]{1,4}")
_FLAG_REMEDIES = {
    "ok": "Write true or false, or give a pass mark for scores.",
    "leak": "Write true for a confirmed disclosure and false for none, or say which value means a leak.",
    "critical": "Write true for a critical question and leave the others blank, or say which value is the mark.",
}


@dataclass(frozen=True, eq=False)
class Run:
    """A field is None where the file lacks it. A run with problems is still read as far as it can be."""

    name: str
    table: Table
    columns: Columns
    group: tuple[Codes, list[str]] | None
    critical: Flags | None
    ok: Flags | None
    leak: Flags | None
    """BLANK only where a tool's leak check was not assigned; any other gap is UNKNOWN."""
    latency: Latencies | None
    suspected: Mask | None = None
    """Rows that failed what may be a leak check, if there are any."""
    problems: tuple[Problem, ...] = ()

    def __len__(self) -> int:
        return int(self.table.data.num_rows)

    def text(self, field: str) -> pa.ChunkedArray | None:
        """A column with nothing in it counts as absent."""
        column = self.columns.found.get(field)
        values = None if column is None else cells.text(column.values)
        return None if values is None or values.null_count == len(values) else values

    def name_rows(self, rows: Mask) -> list[str]:
        """The first of these rows, as a reader would look them up."""
        first = np.flatnonzero(rows)[:MAX_EXAMPLES]
        ids = [None] * len(first) if self._names is None else cells.text(self._names.take(first)).to_pylist()
        return [shorten(name) if name else f"data row {row + 1}" for name, row in zip(ids, first, strict=True)]

    def count_ids(self, rows: Mask) -> int:
        return int(rows.sum()) if self._names is None else len(cells.text(self._names.filter(rows)).unique())

    @property
    def _names(self) -> pa.ChunkedArray | None:
        column = self.columns.found.get("id") or self.columns.found.get("question")
        return None if column is None else column.values

    @property
    def is_timed(self) -> bool:
        return self.latency is not None and not np.isnan(self.latency.values).all()

    @property
    def unscored(self) -> Mask:
        return np.zeros(len(self), bool) if self.ok is None else (self.ok == BLANK) | (self.ok == UNKNOWN)


def read_run(name: str, table: Table, mapping: Mapping[str, ColumnSpec], *, questions_only: bool = False) -> Run:
    columns = find_columns(table, mapping)
    if questions_only:
        columns = columns.only(QUESTION_FIELDS)
    found = columns.found
    critical, ok, leak = (
        cells.flags(found[field].values, field, found[field].spec) if field in found else None
        for field in ("critical", "ok", "leak")
    )
    latency = None
    if "latency" in found:
        latency = read_latencies(found["latency"].values, found["latency"].spec.unit, table.comma_locale)
    errored = _errored(table)
    if ok is not None:
        ok[errored] = UNKNOWN
    if leak is not None:
        _settle_leak_gaps(leak, errored, table, columns)
    run = Run(name, table, columns, None, critical, ok, leak, latency)
    problems = [*column_problems.find(run, needs_ok=not questions_only), *_invalid_values(run)]
    if not questions_only:
        run = replace(run, suspected=leak_checks.suspected(run))
        problems += leak_checks.find_problems(run)
    if table.unfinished:
        problems.append(Problem("unfinished", name, table.unfinished, "Run the evaluation again, to its end."))
    try:
        group = cells.labels(found["group"].values, MAX_GROUPS) if "group" in found else None
    except OverflowError:
        group = None
        message = f"it has more than {MAX_GROUPS:,} groups"
        problems.append(Problem("too_many_groups", name, message, "Group by a coarser column.", field="group"))
    return replace(run, group=group if group and group[1] else None, problems=tuple(problems))


def _errored(table: Table) -> Mask:
    if table.error_column is None:
        return np.zeros(table.data.num_rows, bool)
    return cells.mask(cells.text(table.data[table.error_column]).is_valid())


def _settle_leak_gaps(leak: Flags, errored: Mask, table: Table, columns: Columns) -> None:
    is_tool_check = bool(table.fields) and (columns.found["leak"].spec.column or "").casefold().startswith("checks.")
    gap = (leak == BLANK) | (leak == UNKNOWN)
    leak[gap & (errored if is_tool_check else True)] = UNKNOWN
    if errored.any() and "answer" in columns.found:
        # A provider error that delivered no answer disclosed nothing.
        leak[gap & errored & cells.mask(cells.text(columns.found["answer"].values).is_null())] = NO


def _invalid_values(run: Run) -> Iterator[Problem]:
    for field, flags in (("critical", run.critical), ("ok", run.ok), ("leak", run.leak)):
        if flags is not None and (flags == INVALID).any():
            is_score = run.columns.found[field].spec.test in ("at_least", "at_most")
            wanted = "a number" if is_score else "true or false"
            remedy = "Write a plain number, such as 0.75." if is_score else _FLAG_REMEDIES[field]
            problem = _bad_cells(run, field, flags == INVALID, f"that cannot be read as {wanted}", remedy)
            yield replace(problem, policy_lines="" if is_score else column_problems.test_lines(run, field))
    if run.latency is not None and run.latency.invalid.any():
        remedy = "Write a finite number above zero, or leave the cell blank."
        yield _bad_cells(run, "latency", run.latency.invalid, "that cannot be a latency", remedy)
    if run.latency is not None and run.latency.ambiguous.any():
        what = "whose comma or dot could mark either thousands or decimals"
        problem = _bad_cells(run, "latency", run.latency.ambiguous, what, "Write them as 1200 or as 1.2.")
        yield replace(problem, kind="ambiguous_latency")
    for rival in run.columns.rivals.get("leak", ()):
        if (leaked := cells.flags(rival.values, "leak", rival.spec) == YES).any():
            message = "one of its leak columns reports a leak"
            examples = tuple(run.name_rows(leaked))
            yield Problem("disputed_leak", run.name, message, "Keep one leak column.", int(leaked.sum()), examples)
            break


def _bad_cells(run: Run, field: str, rows: Mask, what: str, remedy: str) -> Problem:
    column, total = run.columns.found[field], int(rows.sum())
    first = np.flatnonzero(rows)[:MAX_EXAMPLES]
    values = cells.text(column.values.take(first)).to_pylist()
    if run.leak is not None:
        # A wrongly mapped column may hold the answer itself.
        values = ["hidden: it leaked" if run.leak[row] == YES else v for row, v in zip(first, values, strict=True)]
    if field == "leak":
        # People type what was disclosed into this column.
        values = [value if _HARMLESS.fullmatch(value) else "hidden text" for value in values]
    examples = tuple(f'"{shorten(value, 30)}" ({row})' for value, row in zip(values, run.name_rows(rows), strict=True))
    message = f'column "{column.spec.column}" has {count(total, "value")} {what}'
    return Problem(f"invalid_{field}", run.name, message, remedy, total, examples, field)
