"""A file's sheets or lists: which are read together, which are only notes, and which the policy must speak for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.base.display import listing, shorten
from gate.readers.table import Part, Table
from gate.runs import cells
from gate.runs.columns import Columns, every_column, find_columns, lookup
from gate.runs.flags import holds_something, is_yes_no
from gate.runs.reading_plan import ReadingPlan

_IDENTITIES = ("id", "question")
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
        return {used.get(name) or names.words(name) for name in self.table.data.column_names if name != self.part.kind}

    @property
    def likelihood(self) -> tuple[object, ...]:
        holds_a_run = self.identity is not None and "ok" in self.fields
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


def _is_notes(other: _Candidate, main: _Candidate) -> bool:
    """It has next to nothing in common with the run, or only adds words to the run's own questions."""
    columns = [column for column in every_column(other.table) if column.name != other.part.kind]
    if any(name_hints.suggests_a_disclosure(own.name) and holds_something(own.values).any() for own in columns):
        return False
    shared = other.headings & main.headings
    if len(shared) < 2 and not shared & {*_IDENTITIES, "ok"} and other.headings != main.headings:
        return True
    used = other.columns.in_use
    results = [
        column
        for column in columns
        if used.get(column.name) not in (*_IDENTITIES, "group")
        if is_yes_no(column.values) or cells.is_numeric(column.values) or name_hints.suggests_an_error(column.name)
    ]
    known = _known_questions(other, main)
    return not results and not other.fields & {*_RESULTS} and known is not None and bool(known.all())


def _known_questions(other: _Candidate, main: _Candidate) -> cells.Mask | None:
    """Which of its rows are questions of the main table; None if the two name theirs in different ways."""
    for identity in _IDENTITIES:
        if (theirs := other.ids(identity)) is not None and (ours := main.ids(identity)) is not None:
            return cells.mask(pc.is_in(theirs, ours.combine_chunks()))
    return None


def _why_apart(other: _Candidate, main: _Candidate) -> str:
    beside = f'{main.part.kind} "{shorten(main.part.name, 40)}"'
    if other.part.inner != main.part.inner:
        return f"it stands inside the rows of {beside}" if other.part.inner else f"it holds the rows of {beside}"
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
    return replace(other.table, data=data.rename_columns(renamed)) if len(set(renamed)) == len(renamed) else other.table
