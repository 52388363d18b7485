"""What the adapters share on the way from a tool's records to a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from gate.base.column_spec import ColumnSpec
from gate.base.limits import MAX_COLUMNS
from gate.base.measures import Direction
from gate.base.name_hints import suggests_a_disclosure
from gate.base.names import field_of
from gate.readers.grading import ALL_CHECKS, ERROR, CheckResult, Grading, all_checks
from gate.readers.records import Record, cell_text, first_filled, has_value, table_of, without
from gate.readers.table import Table

Fields = Mapping[str, str | ColumnSpec | None]
"""Where a tool keeps each field, or None where it has none."""


def tool_table(
    rows: Sequence[Record], format: str, fields: Fields, tool_columns: str, grading: Sequence[Grading] = ()
) -> Table:
    """A row's `error` is a failure of the system under test. A field that no row fills is left to obvious names.

    `tool_columns` is a pattern for the columns that the tool itself writes, other than those that `grading` names.
    """
    # Each check is a column for as long as a table can hold them, even if every question has checks of its own.
    data = table_of(rows, most_rare_keys=MAX_COLUMNS // 2)
    if len(set(data.column_names)) < data.num_columns:
        raise KeyError("a key with a dot in it repeats a nested one")
    specs = {field: ColumnSpec(spec) if isinstance(spec, str) else spec for field, spec in fields.items() if spec}
    present = {field: spec for field, spec in specs.items() if field == "ok" or _is_filled(data, spec.column)}
    accounted = _accounted(data.column_names, tool_columns, grading)
    return Table(
        data,
        format,
        fields=present,
        # Where the policy has to choose ok, choosing a score must not put the checks out of sight.
        accounted=accounted if "ok" in present else accounted - {ALL_CHECKS},
        error_column="error" if _is_filled(data, "error") else None,
        grading=grading,
    )


def _accounted(columns: Sequence[str], tool_columns: str, grading: Sequence[Grading]) -> frozenset[str]:
    """A check that the tool's verdict does not rest on can regress unseen, so the policy must give it a role."""
    results = {(check.verdicts + check.scores, check.counted) for checks in grading for check in checks}
    known = {name for name in columns if re.fullmatch(tool_columns, name)}
    known.update(name for names, _ in results for name in names)
    # Only the first column of such a check is left to the policy, since its other columns repeat that one.
    present = set(columns)
    uncounted = {next((name for name in names if name in present), None) for names, counted in results if not counted}
    return frozenset((known & present) - uncounted)


def _is_filled(data: pa.Table, name: str | None) -> bool:
    return name in data.column_names and data[name].null_count < len(data)


def add_checks(rows: Sequence[Record], scores: Sequence[Record], meanings: Mapping[object, bool]) -> str | None:
    """Makes a check of each scorer whose every value is in `meanings`, and returns the column for `ok`.

    That is None if some scorer grades on a scale: its pass mark is the policy's to give.
    """

    def meaning(value: object) -> CheckResult | None:
        if not has_value(value):
            return ERROR
        return None if isinstance(value, list | dict) else meanings.get(str(cell_text(value)).lower())

    outcomes = [{name: meaning(value) for name, value in row.items()} for row in scores]
    graded = {name for row in outcomes for name, outcome in row.items() if outcome is None}
    for row, row_outcomes in zip(rows, outcomes, strict=True):
        row["checks"] = without(row_outcomes, *graded)
        row[ALL_CHECKS] = all_checks(row["checks"].values())
    return None if graded else ALL_CHECKS


def disclosures(*records: Mapping[str, Any] | None) -> Record:
    """Whatever is named like a leak, from parts of a file that are otherwise left out."""
    pairs = (pair for record in records if isinstance(record, Mapping) for pair in record.items())
    return first_filled((key, value) for key, value in pairs if suggests_a_disclosure(key))


def users_column(names: Iterable[str], field: str) -> str | None:
    """The first name that is an obvious one for the field."""
    return next((name for name in names if field_of(name) == field), None)


def directions_by_name(names: Iterable[str], higher: re.Pattern[str], lower: re.Pattern[str]) -> dict[str, Direction]:
    return {
        name: "lower" if lower.fullmatch(name) else "higher"
        for name in names
        if lower.fullmatch(name) or higher.fullmatch(name)
    }


def shortfall(listed: int, declared: int) -> str | None:
    """Why a file is not a whole run, if it has fewer results than it says."""
    return f"it lists {listed:,} of the {declared:,} results that its own totals count" if listed < declared else None
