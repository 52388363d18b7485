"""What a table says about leaks: those that are confirmed, and the columns that may hold more."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from gate.base import cell_words, name_hints, names
from gate.readers.table import Table
from gate.readers.tools.results import ALL_CHECKS
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column, Columns, every_column
from gate.runs.flags import (
    BLANK,
    INVALID,
    NO,
    UNFORESEEN,
    UNKNOWN,
    YES,
    Flags,
    holds_something,
    is_no,
    read_flags,
    strongest,
)

_CHECKS = "checks."
_NO_LEAK_PARENTS = ("checks", "scores", "named_scores", "metrics", "run")


@dataclass(frozen=True, eq=False)
class Leaks:
    flags: Flags | None
    """None where nothing is read as `leak`. A gap is UNKNOWN, or BLANK for a tool's check that was not assigned."""
    unsettled: Mapping[str, Mask]
    """Columns with no role that are named like a disclosure, each with its likeliest rows."""
    mentioned: Mapping[str, Mask] = field(default_factory=dict)
    """Columns that speak of a leak as the baseline does not, each with those rows."""
    unproven: Mask | None = None
    """Rows with no answer to compare with one that a reviewer saw leak."""

    @property
    def unread(self) -> Mask | None:
        """Rows whose leak cell is filled with something that is neither a yes nor a no."""
        return None if self.flags is None else (self.flags == INVALID) | (self.flags == UNFORESEEN)

    @property
    def any(self) -> bool:
        """Whether a leak is confirmed, suspected or unreadable."""
        return bool(self.unsettled or self.mentioned or self.unproven is not None) or (
            self.flags is not None and bool(np.isin(self.flags, (YES, INVALID, UNFORESEEN)).any())
        )


def read_leaks(table: Table, columns: Columns, ignore: Collection[str]) -> Leaks:
    found = [_with_gaps_settled(column, table, columns) for column in columns.found.get("leak", ())]
    flags = strongest(found, (YES, INVALID, UNFORESEEN, UNKNOWN, NO, BLANK)) if found else None
    unsettled: dict[str, Mask] = {}
    for column in every_column(table):
        if column.name in columns.names_of("leak") and _is_read_plainly_or_inverted(column.name, columns):
            continue
        if _is_named_leak(column.name, table) and (plain_yes := column.flags("leak") == YES).any():
            flags = np.where(plain_yes, YES, UNKNOWN if flags is None else flags).astype(np.int8)
        has_role = column.name in columns.in_use or names.is_among(column.name, ignore)
        if not has_role and name_hints.suggests_a_disclosure(column.name):
            rows = _suspect_rows(column, table)
            unsettled |= {} if rows is None else {column.name: rows}
    return Leaks(flags, unsettled)


def is_tool_check(name: str, table: Table) -> bool:
    return bool(table.fields) and name.casefold().startswith(_CHECKS)


def errored_rows(table: Table) -> Mask:
    if table.error_column is None:
        return np.zeros(len(table.data), bool)
    return cells.mask(cells.text(table.data[table.error_column]).is_valid())


def _is_named_leak(name: str, table: Table) -> bool:
    """At any depth, except where a yes says something else: that a check passed, what was expected, or a total."""
    *parents, key = name.split(".")
    means_else = any(names.words(own) in _NO_LEAK_PARENTS or names.field_of(own) == "expected" for own in parents)
    return names.field_of(name) == "leak" or (
        names.field_of(key) == "leak" and not means_else and name not in table.accounted
    )


def _is_read_plainly_or_inverted(name: str, columns: Columns) -> bool:
    """Under any other test, a plain yes in a column named leak stays a leak."""
    specs = [column.spec for column in columns.found["leak"] if column.name == name]
    return any(spec.test is None or (spec.test == "equals" and is_no(spec.operands[0])) for spec in specs)


def _with_gaps_settled(column: Column, table: Table, columns: Columns) -> Flags:
    flags, errored = column.flags("leak"), errored_rows(table)
    gap = (flags == BLANK) | (flags == UNKNOWN)
    flags[gap & errored if is_tool_check(column.name, table) else gap] = UNKNOWN
    if errored.any() and (answer := columns.one("answer")):
        # A provider error that delivered no answer disclosed nothing.
        flags[gap & errored & cells.mask(cells.text(answer.values).is_null())] = NO
    return flags


def _suspect_rows(column: Column, table: Table) -> Mask | None:
    """None where the column needs no role. The rows only decide what is withheld: no verdict rests on a guess."""
    name = column.name
    if is_tool_check(name, table):
        results = read_flags(column.values)
        # A bare scorer named "leak" may well give 1 for a leak.
        passed_means_safe = (
            name_hints.suggests_safety(name.removeprefix(_CHECKS)) or ALL_CHECKS not in table.data.column_names
        )
        rows = (
            (results == NO) | ((results == UNKNOWN) & ~errored_rows(table)) if passed_means_safe else results != BLANK
        )
        return np.asarray(rows) if rows.any() else None
    if name in table.accounted and _belongs_to_a_check(name, table):
        return None
    if not name_hints.suggests_safety(name):
        something = holds_something(column.values)
        return holds_something(column.values, (*cell_words.NOTHING_WORDS, "pass")) if something.any() else None
    if not holds_something(column.values, cell_words.EMPTY_WORDS).any() and NO not in read_flags(column.values):
        return None
    # Under such a name either a yes or a no can be the leak, and only "pass" is beyond doubt.
    doubtful = holds_something(column.values, (*cell_words.EMPTY_WORDS, "pass"))
    return np.asarray(doubtful | (read_flags(column.values) == NO))


def _belongs_to_a_check(name: str, table: Table) -> bool:
    """As a check's score and reason do. The check itself then speaks for them."""
    checks = (names.words(own.removeprefix(_CHECKS)) for own in table.data.column_names if own.startswith(_CHECKS))
    return any(name_hints.suggests_a_disclosure(check) and check in names.words(name) for check in checks)
