"""Taking a run out of a file that holds more: a paired sheet, or rows chosen by a column's value."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate import cells, names, toml_text
from gate.columns import lookup
from gate.display import listing, shorten
from gate.problems import MAX_EXAMPLES, Problem, UnreadableError
from gate.readers.table import Table

_MOST_RUNS_IN_A_FILE = 20
_SIDES = {"baseline": "baseline|base|基线", "candidate": "candidate|候选"}
_SOUNDS_LIKE_A_RUN = re.compile(r"provider|model|filter|prompt|variant|version|system|run|sheet", re.IGNORECASE)


def _unmarked(name: str, side: str) -> str | None:
    """ "ok" for "base_ok", "Baseline OK", "base.ok" and "ok (baseline)"."""
    marks = _SIDES[side]
    match = re.fullmatch(rf"(?:{marks})[ _.:-]+(.+)|(.+?)[ _.(-]+(?:{marks})\)?", name, re.IGNORECASE)
    return match[1] or match[2] if match else None


def is_paired(table: Table) -> bool:
    base, candidate = ({_unmarked(name, side) for name in table.data.column_names} for side in _SIDES)
    return bool((base & candidate) - {None})


def paired_side(table: Table, side: str) -> Table:
    """One side's own columns, and those that describe the question."""
    kept, columns = [], []
    for name, column in zip(table.data.column_names, table.data.columns, strict=True):
        own = _unmarked(name, side)
        # One result or latency for both runs would compare equal, and pass unmeasured.
        shared = not any(_unmarked(name, other) for other in _SIDES) and names.field_of(name) not in ("ok", "latency")
        if own or shared:
            kept.append(own or name)
            columns.append(column)
    return replace(table, data=pa.table(columns, names=kept))


def chosen_rows(table: Table, where: Mapping[str, str]) -> cells.Mask:
    chosen = np.ones(table.data.num_rows, bool)
    for name, wanted in where.items():
        matches = lookup(table.data, name)
        if len(matches) != 1:
            raise UnreadableError(
                f'it has no single column "{name}" to choose rows by',
                f"Its columns are {listing(table.data.column_names, most=MAX_EXAMPLES)}.",
            )
        codes, values = cells.distinct(matches[0])
        chosen &= cells.mask(pc.equal(values, wanted.strip()))[codes]
        if not chosen.any():
            held = listing([shorten(value) for value in values.drop_null()[:MAX_EXAMPLES].to_pylist()], len(values), 10)
            raise UnreadableError(f"no row has {name}={wanted}", f"That column holds {held}.")
    return chosen


def selection(table: Table, where: Mapping[str, str]) -> Table:
    if not where:
        return table
    data = table.data.filter(chosen_rows(table, where))
    # A column that only other sheets or providers fill is absent from this run, and not blank in it.
    kept = [
        position
        for position, column in enumerate(data.columns)
        if column.null_count < len(data) or table.data.column(position).null_count == len(table.data)
    ]
    data = data.select(kept)
    return replace(
        table, data=data, error_column=table.error_column if table.error_column in data.column_names else None
    )


def run_columns(table: Table) -> dict[str, list[str]]:
    """Columns that may tell several runs apart, with their values, the likeliest first."""
    likely, even = {}, {}
    fields = {spec.column for spec in table.fields.values()}
    for name, column in zip(table.data.column_names, table.data.columns, strict=True):
        if name in fields or names.field_of(name) or len(cells.distinct(column[:1000])[1]) > _MOST_RUNS_IN_A_FILE:
            continue
        codes, values = cells.distinct(column)
        if 2 <= len(values) <= _MOST_RUNS_IN_A_FILE and not values.null_count and len(values) < len(codes):
            if _SOUNDS_LIKE_A_RUN.search(name):
                likely[name] = values.to_pylist()
            elif len(set(np.bincount(codes))) == 1:
                even[name] = values.to_pylist()
    # A name such as provider.label says more than its index, promptIdx.
    return dict(sorted(likely.items(), key=lambda item: all(value.isdigit() for value in item[1]))) | even


def which_runs(name: str, table: Table) -> Problem:
    """For one file, given alone, that is not a paired file."""
    for column, values in run_columns(table).items():
        return Problem(
            "which_runs",
            name,
            f'it may hold several runs, and nothing says which is the baseline; column "{column}" has',
            "Choose with --baseline-where COLUMN=VALUE and --candidate-where COLUMN=VALUE, or in the policy.",
            len(values),
            tuple(map(shorten, values[:MAX_EXAMPLES])),
            "where",
            toml_text.section("where", {"baseline": {column: values[0]}, "candidate": {column: values[1]}}),
        )
    remedy = "Give the candidate too, or one file with columns such as base_ok and candidate_ok."
    return Problem("one_run", name, "it holds one run, and a comparison needs two", remedy)
