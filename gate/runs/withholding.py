"""The one way from a file's cells to anything that people see.

Of a question that leaked, or may have, only the id, the group and the question itself are shown. That holds in both
runs, since the other answer may disclose the same thing. Problems and hints quote labels only, and never free text.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import compress, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import name_hints, names
from gate.base.cell_words import NO_VALUE_WORDS, RESULT_WORDS
from gate.base.chunks import take
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column, Columns, every_column, find_columns
from gate.runs.contents import LONGEST_LABEL
from gate.runs.flags import BLANK, NO, UNKNOWN, YES
from gate.runs.leak_words import mentions_by_column
from gate.runs.leaks import Leaks, read_leaks
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run, results_of, scores_of

HIDDEN = "[hidden]"
NAMELESS_COLUMN = "[column "
OPEN_FIELDS = ("id", "group", "question")

_LONGEST_NAME = 60
_UNBROKEN_NAME = re.compile(rf"[!-~]{{1,{_LONGEST_NAME}}}")
_SENTENCE = re.compile(r"[,!?;，。！？；]|\.(?:\s|$)|[\u3400-\u9fff]{9}")
_HOLDS_A_CREDENTIAL = re.compile(
    r"""://[^/\s]*@|(?:key|secret|token|password|pwd|sig)["']?\s*[=:]|--\S*(?:key|secret|token|password)\s"""
    r"""|\b(?:sk-|hf_|ghp_|bearer )\S{6}""",
    re.IGNORECASE,
)
_MOST_SURVEYED, _MOST_WORDS, _FIRST_LOOK = 5_000, 3, 20


@dataclass(frozen=True, eq=False)
class Doubt:
    """What a yes/no column with no role may flag, since nobody has said that it does not report leaks."""

    rows: Mapping[Table, Mask]
    any_answer: bool
    may_be_the_result: bool
    """Nothing else says what passed. Its rows are then the ones that changed, which figures cannot do without."""
    headings: frozenset[str]
    """Its names, where each run marks questions of its own under them. They then belong to no one question."""


class Withholding:
    def __init__(
        self, tables: Sequence[Table], plan: ReadingPlan, runs: Sequence[Run] = (), doubts: Sequence[Doubt] = ()
    ) -> None:
        """`tables` are all that the files hold, since a leak in a row that is not read is still a leak."""
        self._tables, self._plan, self._runs, self._doubts = tables, plan, runs, doubts
        self._readings = {run.table: (run.columns, run.leaks) for run in runs}
        self._rows: dict[Table, Mask] = {}
        self._marks: dict[Table, Mask] = {}
        self._names: dict[tuple[Table, str], bool] = {}

    def for_runs(self, runs: Sequence[Run]) -> "Withholding":
        """For the same files, after a review that may have found more leaks."""
        return Withholding(self._tables, self._plan, runs)

    def doubting(self, doubts: Sequence[Doubt]) -> "Withholding":
        if not doubts:
            return self
        found = Withholding(self._tables, self._plan, self._runs, doubts)
        found._readings, found._marks = self._readings, self._marks
        return found

    @cached_property
    def all_answers(self) -> bool:
        """While a column that may report leaks has no role, nobody knows which answers are safe to quote."""
        if not self._plan.is_whole or any(run.has_doubtful_parts for run in self._runs):
            return True
        if any(doubt.any_answer for doubt in self._doubts):
            return True
        return any(self._reading(table)[1].unsettled or self._has_a_nameless_leak(table) for table in self._tables)

    def rows(self, table: Table) -> Mask:
        """Those whose cells are withheld."""
        if table not in self._rows:
            rows = self._marked(table)
            for identity, leaked in self._leaked.items():
                if len(leaked) and (column := self._reading(table)[0].one(identity)):
                    rows = rows | cells.mask(pc.is_in(cells.respelled(cells.text(column.values)), leaked))
            doubted = (own.rows[table] for own in self._doubts if table in own.rows and not own.may_be_the_result)
            self._rows[table] = reduce(np.logical_or, doubted, rows)
        return self._rows[table]

    def unquoted(self, table: Table) -> Mask:
        """Those whose text and names are withheld: `rows`, and any that keep their numbers and labels."""
        return reduce(np.logical_or, (own.rows[table] for own in self._doubts if table in own.rows), self.rows(table))

    def with_ids_withheld(self, run: Run) -> Run:
        """An id that is free text, and that no other run or question set has, may be the answer that leaked."""
        rows, aside = self._nameless(run, run.table), [self._nameless(run, own.left_out.table) for own in run.aside]
        if all(own is None for own in (rows, *aside)):
            return run
        marked = tuple(replace(own, nameless=found) for own, found in zip(run.aside, aside, strict=True))
        return replace(run, nameless=rows, aside=marked)

    def examples(self, table: Table, column: Column, rows: NDArray[np.intp]) -> list[str]:
        """These rows' cells, for a problem."""
        found = zip(cells.text(take(column.values, rows)).to_pylist(), self.rows(table)[rows].tolist(), strict=True)
        return [cell if self._may_quote(column, cell or "", withheld=withheld) else HIDDEN for cell, withheld in found]

    def labels(self, table: Table, column: Column, most: int) -> list[str]:
        """Some of the column's values, for a hint or a choice."""
        everywhere = _distinct(column.values)
        in_the_open = _distinct(column.values.filter(~self.rows(table))) if self.rows(table).any() else everywhere
        short = (cell for cell in in_the_open if len(cell) <= _LONGEST_NAME)
        labels = islice((cell for cell in short if self._may_quote(column, cell, withheld=False)), most)
        return list(dict.fromkeys([*labels, *filter(_is_our_word, everywhere)]))[:most]

    def may_name(self, table: Table, column: Column, value: str, rows: Mask) -> bool:
        """A label's value, or a run's one value, which these rows hold."""
        if _is_our_word(value):
            return True
        if is_credential(column.name, value) or name_hints.suggests_a_disclosure(column.name):
            return False
        is_prose = name_hints.suggests_prose(column.name) or self.all_answers or len(value) > LONGEST_LABEL
        withheld = self.rows(table) if is_label(value) else self.unquoted(table)
        return (is_label(value) or not is_prose) and bool((rows & ~withheld).any())

    def column_names(self, table: Table) -> list[str]:
        """For a problem. Where no heading is a known one, a sentence may be a cell of a file that has no header."""
        shown = [self.column_name(table, column) for column in every_column(table)]
        has_a_header = any(map(names.field_of, shown))
        return [name if has_a_header or len(name.split()) <= _MOST_WORDS else HIDDEN for name in shown]

    def column_name(self, table: Table, column: Column) -> str:
        """A name that only withheld rows have is one of their cells. `ignore` still takes the part that is left."""
        if self._has_openly(table, column.name):
            return column.name
        steps = column.name.split(".")
        holders = (".".join(steps[:end]) for end in range(len(steps) - 1, 0, -1))
        holder = next((own for own in holders if self._has_openly(table, own)), "")
        if all(map(_is_our_name, column.name.removeprefix(f"{holder}.").split("."))):
            return column.name
        return f"{holder}.…" if holder else f"{NAMELESS_COLUMN}{table.data.column_names.index(column.name) + 1}]"

    def shown_name(self, table: Table, name: str) -> str:
        """Of a column that is known by its name alone, or by that of the fact which it holds."""
        found = (own for own in every_column(table) if name in (own.name, names.fact_name(own.name)))
        return next((shown for own in found if (shown := self.column_name(table, own)) != own.name), name)

    def check_name(self, name: str) -> str:
        """Of a tool's check."""
        return name if not name or name in self._open_checks else HIDDEN

    def fact(self, table: Table, name: str, value: str) -> str:
        """A value that the file gives for the whole run, in a column or beside its rows."""
        if is_credential(name, value) or name_hints.suggests_a_disclosure(name):
            return HIDDEN
        # Beside the rows, a note or an example may quote any of them.
        if not names.fact_name(name) and (self.all_answers or self.unquoted(table).any()):
            return HIDDEN
        stated = (column for column in every_column(table) if names.fact_name(column.name) == name)
        for column in stated if self.rows(table).any() else ():
            held, in_the_open = _distinct(column.values), _distinct(column.values.filter(~self.rows(table)))
            # A tool's fact may have been shortened since, and is then in neither list.
            if value not in in_the_open and len(in_the_open) < len(held):
                return HIDDEN
        return value

    def _nameless(self, run: Run, table: Table) -> Mask | None:
        if not any(map(len, self._leaked.values())) or not (rows := np.flatnonzero(self.rows(table))).size:
            return None
        others = [table for table in self._tables if table.side == "questions"]
        for other in (own for own in self._runs if own is not run):
            others += [other.table, *(own.left_out.table for own in other.aside if own.left_out.why == "narrowed")]
        # Where some file has no ids, the question's text serves as one.
        by_text = any("id" not in self._reading(own)[0].found for own in (table, *others))
        found = np.zeros(len(table.data), bool)
        for identity in ("id", "question")[: 1 + by_text]:
            if not (column := self._reading(table)[0].one(identity)):
                continue
            ids = take(column.values, rows)
            if all(map(is_label, [*cells.sample(column.values).to_pylist(), *cells.sample(ids).to_pylist()])):
                continue
            ids, alone = cells.respelled(cells.text(ids)), np.ones(len(rows), bool)
            for theirs in filter(None, (self._reading(own)[0].one(identity) for own in others)):
                alone &= ~cells.mask(pc.is_in(ids, cells.respelled(cells.text(theirs.values)).combine_chunks()))
            found[rows[alone]] = True
        return found if found.any() else None

    def _has_openly(self, table: Table, name: str) -> bool:
        """Whether this name, of a column or of an object that holds some, is known from more than withheld rows."""
        if not self.unquoted(table).any() or _is_our_name(name) or name in self._headings:
            return True
        if (table, name) not in self._names:
            tables = dict.fromkeys([table, *(run.table for run in self._runs)])
            found = [(own, column) for own in tables for column in every_column(own)]
            inside = [(own, column) for own, column in found if f"{column.name}.".startswith(f"{name}.")]
            is_open = not inside or any(self._is_open(own, column, name) for own, column in inside)
            self._names[table, name] = is_open
        return self._names[table, name]

    def _is_open(self, table: Table, column: Column, name: str) -> bool:
        in_the_open = np.flatnonzero(~self.unquoted(table))
        if not cells.blank(take(column.values, in_the_open[:_FIRST_LOOK])).all():
            return True
        blank = cells.blank(column.values)
        if not blank[in_the_open].all() or column.name in (spec.column for spec in table.fields.values()):
            return True
        # What every row has, or none, is a heading. Inside an object, that shows nothing where every row leaked.
        if "." in name:
            flags = self._reading(table)[1].flags
            return not blank.any() and (flags is None or not (flags == YES).all())
        of_checks = {
            own for grading in set(table.grading) for check in grading for own in check.verdicts + check.scores
        }
        is_the_tools = column.name in table.accounted and name not in of_checks
        return is_the_tools or not blank.any() or (column.name == name and bool(blank.all()))

    @cached_property
    def _headings(self) -> set[str | None]:
        """Known to be no cells: those that the policy gives, and those under which both runs mark questions."""
        specs = (spec for own in self._plan.columns.values() for spec in own)
        given = {name for spec in specs for name in (spec.column, spec.baseline_column)}
        return given.union(*(doubt.headings for doubt in self._doubts))

    @cached_property
    def _open_checks(self) -> set[str]:
        graded = (run.table for run in self._runs if run.table.grading)
        gradings = {own for table in graded for own in compress(table.grading, ~self.unquoted(table))}
        return {check.name for grading in gradings for check in grading}

    def _may_quote(self, column: Column, cell: str, *, withheld: bool) -> bool:
        if _is_our_word(cell):
            return True
        is_text = names.field_of(column.name) in names.TEXT_FIELDS or name_hints.suggests_prose(column.name)
        if withheld or is_credential(column.name, cell):
            return False
        return _is_number(cell) or (is_label(cell) and not is_text)

    def _reading(self, table: Table) -> tuple[Columns, Leaks]:
        if table not in self._readings:
            columns = find_columns(table, self._plan.columns, self._plan.ignore)
            self._readings[table] = columns, read_leaks(table, columns, self._plan.ignore)
        return self._readings[table]

    def _has_a_nameless_leak(self, table: Table) -> bool:
        columns, leaks = self._reading(table)
        return leaks.any and not columns.found.keys() & {"id", "question"}

    def _marked(self, table: Table) -> Mask:
        """By the table's own columns."""
        if table not in self._marks:
            self._marks[table] = self._by_results(table) | self._by_mentions(table)
        return self._marks[table]

    def _by_mentions(self, table: Table) -> Mask:
        """A word about leaks on an answer that did not pass, whether it is new or not."""
        columns, run = self._reading(table)[0], next((run for run in self._runs if run.table is table), None)
        found = run.mentions if run else mentions_by_column(table, columns, self._plan.ignore)
        rows = reduce(np.logical_or, (own for _, own in found), np.zeros(len(table.data), bool))
        if not rows.any():
            return rows
        results = results_of(table, columns, run.scores if run else scores_of(table, columns, self._plan), self._plan)
        return rows if results is None else rows & (results != YES)

    def _by_results(self, table: Table) -> Mask:
        leaks = self._reading(table)[1]
        rows = np.full(len(table.data), not self._plan.is_whole)
        # A column that says nothing at all marks no row; in one that does, a gap may be a leak.
        if leaks.flags is not None and (leaks.flags != UNKNOWN).any():
            rows |= (leaks.flags != NO) & (leaks.flags != BLANK)
        for marked in (*leaks.unsettled.values(), *leaks.mentioned.values()):
            rows |= marked
        return rows if leaks.unproven is None else rows | leaks.unproven

    @cached_property
    def _leaked(self) -> dict[str, pa.Array]:
        """The marked rows of all tables, by each way of naming a question."""
        found: dict[str, list[pa.Array]] = {"id": [], "question": []}
        for table in dict.fromkeys([*self._tables, *(run.table for run in self._runs)]):
            rows, columns = self._marked(table), self._reading(table)[0]
            for identity, chunks in found.items():
                if rows.any() and (column := columns.one(identity)):
                    chunks += cells.respelled(cells.text(column.values.filter(rows))).drop_null().chunks
        return {identity: pa.chunked_array(chunks, pa.string()).unique() for identity, chunks in found.items()}


def is_label(text: str) -> bool:
    """One unbroken name, or a few short words that are no sentence."""
    is_short = len(text) <= 30 and len(text.split()) <= 3
    return bool(_UNBROKEN_NAME.fullmatch(text)) or (is_short and not _SENTENCE.search(text))


def is_credential(name: str, value: str) -> bool:
    return name_hints.suggests_a_credential(name) or bool(_HOLDS_A_CREDENTIAL.search(value))


def _is_our_word(cell: str) -> bool:
    """Such a word discloses nothing, and a reader needs it to say which value means what."""
    return cell.lower() in (*RESULT_WORDS, *NO_VALUE_WORDS, "maybe")


def _is_our_name(name: str) -> bool:
    """That of a field, or a plain one for leaks, which a reader needs in order to give it a role."""
    if "." in name:
        return False
    only_alarms = all(own.isalpha() and name_hints.suggests_a_disclosure(own) for own in names.words(name).split("_"))
    is_plain = only_alarms or re.fullmatch("[a-z_]{1,20}", name)
    return bool(names.field_of(name) or (is_plain and name_hints.suggests_a_disclosure(name)))


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]{1,24}(?:[eE][-+]?\d+)?(?: ?[a-zµ%]{1,3})?", cell))


def _distinct(column: pa.ChunkedArray) -> list[str]:
    """The first of them, which in a column of answers or scores all lie near its top."""
    found = cells.distinct(column[: 2 * _MOST_SURVEYED])[1].drop_null()
    if len(found) < _MOST_SURVEYED:
        found = cells.distinct(column)[1].drop_null()
    return list(found[:_MOST_SURVEYED].unique().to_pylist())
