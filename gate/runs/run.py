"""One run: the rows chosen from a file, with their fields read into arrays."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
import pyarrow as pa

from gate.base.display import shorten
from gate.base.limits import MAX_GROUPS
from gate.base.measures import LATENCY, OK, Measure, Values
from gate.base.names import QUESTION_FIELDS, words
from gate.base.problems import MAX_EXAMPLES
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.cells import Codes, Mask
from gate.runs.columns import Column, Columns, every_column, find_columns
from gate.runs.contents import Contents, numbers_in
from gate.runs.facts import Facts, read_facts
from gate.runs.flags import BLANK, INVALID, NO, UNKNOWN, YES, Flags, strongest
from gate.runs.latencies import Latencies, read_latencies
from gate.runs.leak_words import mentions_by_column
from gate.runs.leaks import Leaks, errored_rows, read_leaks
from gate.runs.numbers import meets
from gate.runs.parts import may_report_leaks
from gate.runs.reading_plan import ReadingPlan
from gate.runs.selection import LeftOut, Selection

_EXEMPT = -5


@dataclass(frozen=True, eq=False)
class Aside:
    """Rows of this run that are not compared. A leak counts there too."""

    left_out: LeftOut
    columns: Columns
    leaks: Leaks
    nameless: Mask | None = None

    @property
    def leaked(self) -> list[str]:
        return self.named(None if self.leaks.flags is None else self.leaks.flags == YES)

    def named(self, marked: Mask | None) -> list[str]:
        if marked is None:
            return []
        part = self.left_out.table.part
        place = f" of {part}" if part else " of those left out"
        rows = np.flatnonzero(marked)
        ids = _ids(self.columns, rows, self.nameless)
        return [name or f"row {row + 1}{place}" for name, row in zip(ids, rows, strict=True)]


@dataclass(frozen=True, eq=False)
class Run:
    """A field is None where the file lacks it. A run with problems is still read as far as it can be."""

    name: str
    selection: Selection
    columns: Columns
    group: tuple[Codes, list[str]] | None
    too_many_groups: bool
    critical: Flags | None
    ok: Flags | None
    ok_as_judged: Flags | None
    """Before any review. The file's other columns are held against this."""
    leaks: Leaks
    latency: Latencies | None
    scores: Mapping[Measure, Values]
    """Those that the policy judges, costs too. One whose column is missing is all gaps."""
    facts: Facts
    aside: tuple[Aside, ...]
    contents: Sequence[Contents]
    """Of every column."""
    mentions: Sequence[tuple[Column, Mask]]
    """The labels, notes and reasons that hold a word about leaks."""
    nameless: Mask | None = None
    """The rows whose id is withheld. They go by their number."""

    def __len__(self) -> int:
        return int(self.table.data.num_rows)

    @property
    def table(self) -> Table:
        return self.selection.table

    @property
    def leak(self) -> Flags | None:
        return self.leaks.flags

    @cached_property
    def values(self) -> dict[Measure, Values]:
        """Of each measure that it has."""
        found = {} if self.ok is None else {OK: Values(self.ok == YES, gaps=self.ok < 0)}
        if self.latency is not None and not self.latency.mixes_units:
            found[LATENCY] = Values.of(self.latency.values, self.latency.unit or "")
        return found | dict(self.scores)

    def contents_of(self, column: Column) -> Contents:
        """A policy may also name a value inside a cell, which is no column of the table."""
        found = [own for own in self.contents if own.column.name == column.name]
        return found[0] if len(found) == 1 else Contents(self.table, column)

    @property
    def leaked_aside(self) -> list[str]:
        """Whose leak a row of no run holds is unknown, so that one is not confirmed."""
        ours = (aside for aside in self.aside if aside.left_out.why != "no run")
        return list(dict.fromkeys(name for aside in ours for name in aside.leaked))

    @property
    def unsettled(self) -> list[str]:
        """The columns that may report leaks, in the rows that were read or narrowed away."""
        narrowed = [aside.leaks for aside in self.aside if aside.left_out.why == "narrowed"]
        return list(dict.fromkeys(name for own in (self.leaks, *narrowed) for name in (*own.unsettled, *own.mentioned)))

    @property
    def unread_leaks_aside(self) -> list[str]:
        """The rows that were narrowed away, and whose leak cell is not understood."""
        narrowed = (aside for aside in self.aside if aside.left_out.why == "narrowed")
        return [name for aside in narrowed for name in aside.named(aside.leaks.unread)]

    @cached_property
    def has_doubtful_parts(self) -> bool:
        """Whether something that nothing accounts for may report leaks."""
        unaccounted = [aside for aside in self.aside if aside.left_out.why in ("unread", "no run")]
        return any(aside.leaks.any or may_report_leaks(aside.left_out.table) for aside in unaccounted)

    @property
    def lacks_a_leak_column(self) -> bool:
        """A file that has none of the policy's leak columns may still have one of an accepted name."""
        return "leak" in self.columns.absent and (self.leak is None or "leak" in self.columns.mapped)

    @property
    def may_have_leaked(self) -> bool:
        """Confirmed, suspected or unreadable, in any of its rows."""
        narrowed = [aside.leaks for aside in self.aside if aside.left_out.why == "narrowed"]
        return bool(self.leaked_aside) or self.has_doubtful_parts or any(own.any for own in (self.leaks, *narrowed))

    def text(self, field: str) -> pa.ChunkedArray | None:
        """A column with nothing in it counts as absent."""
        column = self.columns.one(field)
        values = None if column is None else cells.text(column.values)
        return None if values is None or values.null_count == len(values) else values

    def name_rows(self, rows: Mask, most: int | None = MAX_EXAMPLES) -> list[str]:
        """The first of these rows, as a reader would look them up."""
        first = np.flatnonzero(rows)[:most]
        ids = _ids(self.columns, first, self.nameless)
        return [shorten(name) if name else f"data row {row + 1}" for name, row in zip(ids, first, strict=True)]

    @property
    def is_timed(self) -> bool:
        return self.latency is not None and not np.isnan(self.latency.values).all()

    @property
    def unscored(self) -> Mask:
        """By the judge."""
        return _unscored(self.ok_as_judged, len(self))

    @property
    def still_unscored(self) -> Mask:
        return _unscored(self.ok, len(self))


def read_run(name: str, selection: Selection, plan: ReadingPlan, *, questions_only: bool = False) -> Run:
    table = selection.table
    columns = find_columns(table, plan.columns, plan.ignore)
    if questions_only:
        columns = columns.only(QUESTION_FIELDS)
    scores = {} if questions_only else scores_of(table, columns, plan)
    ok = results_of(table, columns, scores, plan)
    marks = [column.flags("critical") for column in columns.found.get("critical", ())]
    latency = columns.one("latency")
    group = _groups(columns)
    return Run(
        name=name,
        selection=selection,
        columns=columns,
        group=group if group and group[1] else None,
        too_many_groups="group" in columns.found and group is None,
        critical=strongest(marks, (INVALID, YES, NO, UNKNOWN, BLANK)) if marks else None,
        ok=ok,
        ok_as_judged=ok,
        leaks=Leaks(None, {}) if questions_only else read_leaks(table, columns, plan.ignore),
        latency=read_latencies(latency.values, latency.spec.unit, table.comma_locale) if latency else None,
        scores=scores,
        facts=read_facts(table, columns.in_use),
        aside=tuple(
            _aside(own, plan)
            for own in selection.left_out
            if own.why not in ("another run", "totals") and not questions_only
        ),
        contents=[Contents(table, column) for column in every_column(table)],
        mentions=[] if questions_only else list(mentions_by_column(table, columns, plan.ignore)),
    )


def scores_of(table: Table, columns: Columns, plan: ReadingPlan) -> dict[Measure, Values]:
    return {measure: _score(table, columns.one(measure.key)) for measure in plan.scores}


def results_of(table: Table, columns: Columns, scores: Mapping[Measure, Values], plan: ReadingPlan) -> Flags | None:
    """An answer passes if it meets every column of `ok` and every pass mark."""
    marked = {measure: mark for measure, mark in plan.scores.items() if measure in scores and mark is not None}
    results = [column.flags("ok") for column in columns.found.get("ok", ())]
    for flags in results:
        flags[errored_rows(table)] = UNKNOWN
    results += [_against(mark, measure, scores[measure]) for measure, mark in marked.items()]
    if not results:
        return None
    found = strongest(results, (INVALID, NO, UNKNOWN, BLANK, YES, _EXEMPT))
    # An answer to which nothing applies has not passed anything.
    found[found == _EXEMPT] = BLANK
    return found


def _unscored(ok: Flags | None, rows: int) -> Mask:
    return np.zeros(rows, bool) if ok is None else (ok == BLANK) | (ok == UNKNOWN)


def share_a_latency_column(base: Run, candidate: Run) -> bool:
    """Latencies with no unit have a ratio only then."""
    before, after = base.columns.one("latency"), candidate.columns.one("latency")
    if not (before and after) or any(
        LATENCY not in run.values or run.values[LATENCY].unit for run in (base, candidate)
    ):
        return False
    return before.spec == after.spec or words(before.name) == words(after.name)


def _score(table: Table, column: Column | None) -> Values:
    if column is None:
        return Values.of(np.full(len(table.data), np.nan))
    if not column.spec.test:
        return numbers_in(table, column)
    flags = column.flags("ok")
    return Values.of(np.where((flags < 0) | errored_rows(table), np.nan, flags))


def _against(pass_mark: Fraction, measure: Measure, values: Values) -> Flags:
    passed = meets(values.numbers, pass_mark, at_least=measure.better == "higher")
    return np.select([values.missing, values.gaps], [UNKNOWN, _EXEMPT], passed).astype(np.int8)


def _groups(columns: Columns) -> tuple[Codes, list[str]] | None:
    if column := columns.one("group"):
        with suppress(OverflowError):
            return cells.labels(column.values, MAX_GROUPS)
    return None


def _aside(left_out: LeftOut, plan: ReadingPlan) -> Aside:
    columns = find_columns(left_out.table, plan.columns, plan.ignore)
    return Aside(left_out, columns, read_leaks(left_out.table, columns, plan.ignore))


def _ids(columns: Columns, rows: np.ndarray, nameless: Mask | None) -> list[str | None]:
    column = columns.one("id") or columns.one("question")
    if column is None:
        return [None] * len(rows)
    shown = pa.array(rows, mask=None if nameless is None else nameless[rows])
    return list(cells.text(column.values.take(shown)).to_pylist())
