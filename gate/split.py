"""Taking a run out of a file that holds more: a paired sheet, or rows chosen by a column's value."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from gate import cells, names, toml_text
from gate.column_spec import ColumnSpec
from gate.columns import lookup
from gate.display import listing, shorten
from gate.problems import MAX_EXAMPLES, Problem, UnreadableError
from gate.readers.table import Table

_MOST_RUNS_IN_A_FILE = 20
_NEVER_SHARED = ("ok", "latency")
_SOUNDS_LIKE_A_RUN = re.compile(r"provider|model|filter|prompt|variant|version|system|run|sheet", re.IGNORECASE)


def is_paired(table: Table) -> bool:
    base, candidate = (
        {names.words(own) for name in table.data.column_names if (own := names.unmarked(name, side))}
        for side in names.SIDES
    )
    return bool(base & candidate)


def paired_side(table: Table, side: str, mapping: Mapping[str, ColumnSpec]) -> Table:
    """One side's own columns and facts, and those that both share."""
    # One result or latency for both runs would compare equal, and pass unmeasured.
    measured = {names.words(mapping[field].column or "") for field in _NEVER_SHARED if field in mapping}

    def own_name(name: str) -> str | None:
        if any(names.unmarked(name, either) for either in names.SIDES):
            return names.unmarked(name, side)
        return None if names.field_of(name) in _NEVER_SHARED or names.words(name) in measured else name

    kept = {position: own for position, name in enumerate(table.data.column_names) if (own := own_name(name))}
    facts = {own: value for name, value in table.facts.items() if (own := own_name(name))}
    return replace(table, data=table.data.select(list(kept)).rename_columns(list(kept.values())), facts=facts)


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
        hits = cells.mask(pc.equal(values, wanted.strip()))
        if not hits.any():
            hits = cells.flags(values, "ok", ColumnSpec(name, "equals", (wanted,))) == cells.YES
        chosen &= hits[codes]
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
