"""What every tool's adapter needs: outcomes of checks, and the way from its records to a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import pyarrow as pa

from gate.base.cell_words import NOTHING_WORDS
from gate.base.column_spec import ColumnSpec
from gate.base.limits import MAX_COLUMNS
from gate.base.measures import Direction
from gate.base.name_hints import suggests_a_disclosure
from gate.base.names import field_of
from gate.readers.grading import Grading
from gate.readers.records import cell_text, table_of
from gate.readers.table import Table

Record = dict[str, Any]
CheckResult = bool | Literal["error"]

ERROR: Literal["error"] = "error"
ALL_CHECKS = "all_checks"
"""The verdict of a tool that has scorers and no verdict of its own."""
CACHED = "cached"
"""True on rows whose answer came from a cache, and whose latency is therefore left blank."""


def without(record: Mapping[str, Any] | None, *keys: str) -> Record:
    return {key: value for key, value in (record or {}).items() if key not in keys}


def disclosures(*records: Mapping[str, Any] | None) -> Record:
    """From places that are otherwise left out, what is named like a leak. Of two with one name, a filled one wins."""
    found: Record = {}
    for key, value in (item for record in records if isinstance(record, Mapping) for item in record.items()):
        if suggests_a_disclosure(key) and str(found.get(key)).lower() in NOTHING_WORDS:
            found[key] = value
    return found


def has_value(value: object) -> bool:
    return value is not None and value == value


def as_outcome(passed: object) -> CheckResult:
    return passed if isinstance(passed, bool) else ERROR


def one_check(outcomes: Iterable[CheckResult]) -> CheckResult:
    """Several results under one name. A failure stands beside an error, since it may be a confirmed leak."""
    found = set(outcomes)
    return False if False in found else ERROR if ERROR in found else True


def all_checks(outcomes: Iterable[CheckResult]) -> CheckResult | None:
    """A question's verdict. With any check in error it is unscored, and with none at all too."""
    found = set(outcomes)
    return ERROR if ERROR in found else all(found) if found else None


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
    for row, found in zip(rows, outcomes, strict=True):
        row["checks"] = without(found, *graded)
        row[ALL_CHECKS] = all_checks(row["checks"].values())
    return None if graded else ALL_CHECKS


def users_column(names: Iterable[str], field: str) -> str | None:
    return next((name for name in names if field_of(name) == field), None)


def directions_by_name(names: Iterable[str], higher: re.Pattern[str], lower: re.Pattern[str]) -> dict[str, Direction]:
    return {
        name: "lower" if lower.fullmatch(name) else "higher"
        for name in names
        if lower.fullmatch(name) or higher.fullmatch(name)
    }


def tool_table(
    rows: Sequence[Record],
    format: str,
    fields: Mapping[str, str | ColumnSpec | None],
    *,
    own_columns: str,
    facts: Mapping[str, str] | None = None,
    unfinished: str | None = None,
    grading: Sequence[Grading] = (),
    directions: Mapping[str, Direction] | None = None,
    notices: Mapping[str, str] | None = None,
    why_unscored: str | None = None,
) -> Table:
    """A row's `error` is a failure of the system under test. A field that no row fills is left to obvious names.

    `own_columns` is a pattern for the tool's own columns, other than those that `grading` names.
    """
    # Each check is a column for as long as a table can hold them, even if every question has checks of its own.
    data = table_of(rows, most_rare_keys=MAX_COLUMNS // 2)
    if len(set(data.column_names)) < data.num_columns:
        raise KeyError("a key with a dot in it repeats a nested one")
    specs = {field: ColumnSpec(spec) if isinstance(spec, str) else spec for field, spec in fields.items() if spec}
    present = {field: spec for field, spec in specs.items() if field == "ok" or _is_filled(data, spec.column)}
    accounted = _accounted(data.column_names, own_columns, grading)
    return Table(
        data,
        format,
        facts=facts or {},
        fields=present,
        # Where the policy has to choose ok, choosing a score must not put the checks out of sight.
        accounted=accounted if "ok" in present else accounted - {ALL_CHECKS},
        error_column="error" if _is_filled(data, "error") else None,
        unfinished=unfinished,
        grading=grading,
        directions=directions or {},
        notices=notices or {},
        why_unscored=why_unscored,
    )


def _accounted(columns: Sequence[str], own_columns: str, grading: Sequence[Grading]) -> frozenset[str]:
    """A check that the tool's verdict does not rest on can regress unseen, so the policy must give it a role."""
    results = {(check.verdicts + check.scores, check.counted) for checks in grading for check in checks}
    known = {name for name in columns if re.fullmatch(own_columns, name)}
    known.update(name for names, _ in results for name in names)
    # Its other columns only repeat its first, and one role is enough to ask for.
    present = set(columns)
    uncounted = {next((name for name in names if name in present), None) for names, counted in results if not counted}
    return frozenset((known & present) - uncounted)


def _is_filled(data: pa.Table, name: str | None) -> bool:
    return name in data.column_names and data[name].null_count < len(data)


def shortfall(listed: int, declared: int) -> str | None:
    return f"it lists {listed:,} of the {declared:,} results that its own totals count" if listed < declared else None
