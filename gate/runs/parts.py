"""Files, sheets or lists: which are read together, which are only notes, and which the policy must speak for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.base.cell_words import NOTHING_WORDS
from gate.base.display import listing
from gate.readers.table import FILE, Part, Table
from gate.runs import cells
from gate.runs.columns import Column, Columns, every_column, find_columns, lookup
from gate.runs.flags import YES, holds_something, is_yes_no, read_flags
from gate.runs.leak_words import mentions
from gate.runs.reading_plan import ReadingPlan

_IDENTITIES = ("id", "question")
_MOST_SUMMARY_LINES = 200
_HARMLESS = (*NOTHING_WORDS, "pass")
_RESULTS = ("ok", "leak", "critical", "latency")


@dataclass
class Sorting:
    read: list[Table] = field(default_factory=list)
    notes: list[Table] = field(default_factory=list)
    unread: dict[Table, str] = field(default_factory=dict)
    """Each with the cause."""


@dataclass(frozen=True, eq=False)
class _Candidate:
    table: Table
    part: Part
    columns: Columns
    chosen_by: frozenset[str]
    """The conditions of [where] whose column it has."""

    @cached_property
    def fields(self) -> set[str]:
        return {*self.columns.found, *self.columns.rivals}

    @cached_property
    def identity(self) -> str | None:
        return next((name for name in _IDENTITIES if name in self.columns.found), None)

    @cached_property
    def layout(self) -> set[str]:
        """What sheets that are read together must have in common. Texts are only shown, so those may differ."""
        latency = self.columns.one("latency")
        timed = {f"latency in {latency.spec.unit or 'no unit'}"} if latency else set()
        return self.fields - {*names.TEXT_FIELDS, "latency"} | timed | self.chosen_by | {self.identity or "id"}

    @cached_property
    def headings(self) -> set[str]:
        """A field under any of its names, and any other column as it is retyped."""
        used = self.columns.in_use
        return {
            used.get(name) or names.words(name) for name in self.table.data.column_names if name not in self.part.labels
        }

    @property
    def likelihood(self) -> tuple[object, ...]:
        holds_a_run = self.identity is not None and bool(self.fields - {*names.FIELDS} or "ok" in self.fields)
        in_plain_view = not self.part.hidden and not self.part.inner
        size = len(self.table.data) * self.table.data.num_columns
        return len(self.chosen_by), holds_a_run, in_plain_view, self.part.name == "results", len(self.fields) > 1, size

    def ids(self, identity: str | None) -> pa.ChunkedArray | None:
        column = self.columns.one(identity or "")
        return cells.text(column.values).drop_null() if column and column.name else None


def sort(tables: Sequence[Table], plan: ReadingPlan, where: Sequence[str]) -> Sorting:
    if len(tables) == 1:
        return Sorting(read=list(tables))
    candidates = [
        _Candidate(
            table=table,
            part=table.part,
            columns=find_columns(table, plan.columns, plan.ignore),
            chosen_by=frozenset(name for name in where if lookup(table.data, name)),
        )
        for table in tables
        if table.part
    ]
    main, sorting = max(candidates, key=lambda candidate: candidate.likelihood), Sorting()
    for other in candidates:
        if other is main:
            sorting.read.append(main.table)
        elif _is_notes(other, main):
            sorting.notes.append(other.table)
        elif cause := _why_apart(other, main):
            sorting.unread[other.table] = cause
        else:
            sorting.read.append(_under_the_headings_of(main, other))
    return sorting


def may_report_leaks(table: Table) -> bool:
    """Of a table that is not read as the run: by its name, a heading, a note, or a line like "Leaks found | 2"."""
    place = table.part.labels if table.part else {}
    if any(map(name_hints.suggests_a_disclosure, place.values())) and len(table.data):
        return True
    columns = [column for column in every_column(table) if column.name not in place]
    # A sheet of one column is prose, whatever its first line says.
    if len(columns) < 2:
        return False
    named = [own for own in columns if name_hints.suggests_a_disclosure(own.name)]
    if any(holds_something(own.values, _HARMLESS).any() for own in named):
        return True
    notes = [
        own for own in columns if not names.field_of(own.name) and not name_hints.suggests_subject_matter(own.name)
    ]
    if "id" in (names.field_of(own.name) for own in columns) and any(mentions(own.values).any() for own in notes):
        return True
    labels = cells.text(columns[0].values[:_MOST_SUMMARY_LINES]).to_pylist()
    lines = [
        row for row, label in enumerate(labels) if label and len(label) < 40 and name_hints.suggests_a_disclosure(label)
    ]
    values = cells.text(columns[1].values.take(pa.array(lines, pa.int64())))
    return len(columns) == 2 and bool((cells.floats(values) > 0).any() or YES in read_flags(values, "leak"))


def only_lists_leaks(table: Table, plan: ReadingPlan) -> bool:
    fields = find_columns(table, plan.columns, plan.ignore).found
    return not (fields.keys() & {"ok", "latency"} or fields.keys() - {*names.FIELDS}) and may_report_leaks(table)


def _is_notes(other: _Candidate, main: _Candidate) -> bool:
    """It holds no result of any question, and names no question that the run lacks."""
    if not len(other.table.data):
        return True
    if may_report_leaks(other.table) or name_hints.suggests_unfinished_questions(other.part.name):
        return False
    used, shared = other.columns.in_use, other.headings & main.headings
    columns = [own for own in every_column(other.table) if own.name not in other.part.labels]
    rest = [own for own in columns if used.get(own.name) not in (*_IDENTITIES, "group")]
    has_verdicts = any(is_yes_no(own.values) or name_hints.suggests_an_error(own.name) for own in rest)
    has_results = has_verdicts or bool(other.fields & {*_RESULTS}) or any(cells.is_numeric(own.values) for own in rest)
    if other.part.kind == FILE and _is_a_summary(other, main, rest):
        return True
    # A file is put among results more deliberately than a sheet is, so its verdicts count under any heading.
    if other.part.file and any(map(_holds_verdict_words, rest)):
        return False
    if len(shared) >= 2 or other.headings == main.headings:
        known = _known_questions(other, main)
        return not has_results and known is not None and bool(known.all())
    is_linked = bool(shared & {*_IDENTITIES, "ok"}) or any(_holds_ids_of(main, own) for own in columns)
    return not (has_results and is_linked) and not (shared and any(_holds_verdict_words(own) for own in rest))


def _is_a_summary(other: _Candidate, main: _Candidate, columns: Sequence[Column]) -> bool:
    """One row of counts or settings, such as {"passed": 3, "total": 4}."""
    has_errors = any(name_hints.suggests_an_error(own.name) and holds_something(own.values).any() for own in columns)
    is_unlike_a_question = other.identity is None and main.identity is not None and not other.headings <= main.headings
    has_a_verdict = any(map(_holds_verdict_words, other.columns.found.get("ok", ())))
    return len(other.table.data) == 1 and is_unlike_a_question and not (has_errors or has_a_verdict)


def _holds_verdict_words(column: Column) -> bool:
    """A summary's rates can all be 0 or 1."""
    return is_yes_no(column.values) and not cells.is_numeric(column.values)


def _holds_ids_of(main: _Candidate, column: Column) -> bool:
    """Under whatever heading. Plain numbers would match by chance."""
    ids, some = main.ids(main.identity), cells.sample(column.values)
    if ids is None or not len(some) or cells.is_numeric(column.values):
        return False
    return bool(cells.mask(pc.is_in(some, ids.combine_chunks())).mean() > 0.5)


def _known_questions(other: _Candidate, main: _Candidate) -> cells.Mask | None:
    """Which of its rows are questions of the main table; None if the two name theirs in different ways."""
    for identity in _IDENTITIES:
        if (theirs := other.ids(identity)) is not None and (ours := main.ids(identity)) is not None:
            return cells.mask(pc.is_in(theirs, ours.combine_chunks()))
    return None


def _why_apart(other: _Candidate, main: _Candidate) -> str:
    beside = main.part
    if other.layout != main.layout and "ok" not in other.fields and may_report_leaks(other.table):
        return "it may report leaks"
    if other.part.inner != main.part.inner:
        return f"it stands inside the rows of {beside}" if other.part.inner else f"it holds the rows of {beside}"
    if (other.table.fields or main.table.fields) and other.table.format != main.table.format:
        return f"it is {other.table.format}, and {beside} is {main.table.format}"
    if lacking := sorted(main.layout - other.layout):
        return f"it has no column for {listing(lacking)}, unlike {beside}"
    if extra := sorted(other.layout - main.layout):
        return f"it has a column for {listing(extra)}, which {beside} lacks"
    # A visible sheet of the same questions is more likely another run, and reading both shows that.
    is_lesser = other.part.hidden or other.part.kind == "list" or len(other.table.data) < len(main.table.data)
    known = _known_questions(other, main)
    if is_lesser and "trial" not in other.fields and (other.part.hidden if known is None else known.any()):
        return f"it repeats questions of {beside}"
    return ""


def _under_the_headings_of(main: _Candidate, other: _Candidate) -> Table:
    """So that "Passed" on one sheet and "ok" on another become one column."""
    spelled = {names.words(name): name for name in main.table.data.column_names}
    for name in other.columns.found.keys() & main.columns.found.keys():
        spelled |= dict(zip(map(names.words, other.columns.names_of(name)), main.columns.names_of(name), strict=False))
    data = other.table.data
    renamed = [spelled.get(names.words(name), name) for name in data.column_names]
    if len(set(renamed)) < len(renamed):
        return other.table
    return replace(other.table, data=data.rename_columns(renamed), fields={**other.table.fields, **main.table.fields})
