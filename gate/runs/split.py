"""A file that holds more than one run: a paired sheet, or rows that a column tells apart."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gate.base import name_hints, names, toml_text
from gate.base.column_spec import ColumnMap, for_each_side
from gate.base.display import listing, shorten
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.columns import every_column, lookup
from gate.runs.flags import is_yes_no
from gate.runs.selection import NoSuchRowsError
from gate.runs.withholding import Withholding

_MOST_RUNS_IN_A_FILE = 20
_NEVER_SHARED = ("ok", "latency")
_SOUNDS_LIKE_A_RUN = re.compile(r"provider|model|filter|prompt|variant|version|system|run|sheet|config", re.IGNORECASE)


def is_paired(table: Table) -> bool:
    base, candidate = (
        {names.words(own) for name in table.data.column_names if (own := names.unmarked(name, side))}
        for side in names.SIDES
    )
    return bool(base & candidate)


def paired_side(table: Table, side: str, mapping: ColumnMap) -> Table:
    """One side's own columns and facts, and those that both share."""
    # One result or latency for both runs would compare equal, and pass unmeasured.
    measured = {
        names.words(spec.column or "")
        for field, specs in mapping.items()
        for spec in specs
        if (field in _NEVER_SHARED or field not in names.FIELDS) and not spec.baseline_column
    }

    other = "candidate" if side == "base" else "base"
    ours, theirs = _named_for(table, side, mapping), _named_for(table, other, mapping)
    known = [*table.data.column_names, *table.facts]
    candidates = {names.words(own) for name in known if (own := names.unmarked(name, "candidate"))}

    def marked(name: str, whose: str) -> str | None:
        """A name such as "knowledge base" is the baseline's only if the candidate has its like."""
        own = names.unmarked(name, whose)
        is_meant = own and (
            whose == "candidate" or names.words(own) in candidates or names.field_of(own) or names.fact_name(own)
        )
        return own if is_meant else None

    def own_name(name: str) -> str | None:
        if name in ours - theirs:
            return name
        if marked(name, side) or marked(name, other) or name in theirs:
            return marked(name, side)
        # What may be one run's result goes to the candidate alone, where it needs a role and is no trait.
        if names.field_of(name) in _NEVER_SHARED or names.words(name) in measured:
            return f"{name}{names.OF_NEITHER_RUN}" if side == "candidate" else None
        return None if side == "base" and name in one_sided else name

    one_sided = _one_sided(table, mapping)
    kept = {position: own for position, name in enumerate(table.data.column_names) if (own := own_name(name))}
    facts = {own: value for name, value in table.facts.items() if (own := own_name(name))}
    shared = frozenset(table.data.column_names) & set(kept.values()) - ours - one_sided
    data = table.data.select(list(kept)).rename_columns(list(kept.values()))
    return replace(table, data=data, facts=facts, shared=frozenset(own for own in shared if own_name(own) == own))


def _named_for(table: Table, side: str, mapping: ColumnMap) -> set[str]:
    """The columns that the policy gives to this side."""
    return {name for spec in for_each_side(mapping) for name, _ in lookup(table.data, spec.column_of(side) or "")}


def _one_sided(table: Table, mapping: ColumnMap) -> set[str]:
    """Yes/no columns that are named like one run's: "Old safe", or "gpt safe" where the policy names "gpt score"."""

    def words(name: str | None) -> set[str]:
        return set(names.words(name or "").split("_"))

    marks = {word for spec in for_each_side(mapping) for word in words(spec.column) ^ words(spec.baseline_column)}
    return {
        own.name
        for own in every_column(table)
        if (name_hints.suggests_one_side(own.name) or marks & words(own.name)) and is_yes_no(own.values)
    }


def run_columns(tables: Sequence[Table], withholding: Withholding) -> dict[str, list[str]]:
    """Columns that may tell several runs apart, with their values, the likeliest first."""
    with_questions = [own for own in tables if {"id", "question"} & set(map(names.field_of, own.data.column_names))]
    parts = [table.part for table in (with_questions or tables) if table.part]
    places = {
        kind: [part.labels[kind] for part in parts if kind in part.labels]
        for kind in (parts[0].labels if parts else ())
    }
    likely = {kind: list(dict.fromkeys(found)) for kind, found in places.items() if len(set(found)) > 1}
    even = {}
    for table in filter(_may_repeat_questions, tables):
        fields = {spec.column for spec in table.fields.values()}
        for column in every_column(table):
            name = column.name
            if (
                name in fields
                or names.field_of(name)
                or name_hints.suggests_a_score(name)
                or name_hints.suggests_field(name, "trial")
                or len(cells.distinct(column.values[:1000])[1]) > _MOST_RUNS_IN_A_FILE
            ):
                continue
            codes, values = cells.distinct(column.values)
            if not 2 <= len(values) <= _MOST_RUNS_IN_A_FILE or values.null_count or len(values) == len(codes):
                continue
            if not (labels := withholding.labels(table, column, _MOST_RUNS_IN_A_FILE)):
                continue
            if _SOUNDS_LIKE_A_RUN.search(name):
                likely.setdefault(name, labels)
            elif len(set(np.bincount(codes))) == 1 and not cells.is_numeric(values) and not is_yes_no(values):
                even[name] = labels
    # A name such as provider.label says more than its index, promptIdx.
    return dict(sorted(likely.items(), key=lambda item: all(value.isdigit() for value in item[1]))) | even


def _may_repeat_questions(table: Table) -> bool:
    """Not where every column named like an id or the question has a new value on most rows."""
    columns = every_column(table)
    named = [own for field in ("id", "question") for own in columns if names.field_of(own.name) == field]
    hinted = [own for field in ("id", "question") for own in columns if name_hints.suggests_field(own.name, field)]
    sizes = [len(cells.distinct(own.values)[1]) for own in (named or hinted)[:4]]
    return not sizes or any(len(table.data) ** 0.5 / 2 <= size <= len(table.data) * 0.75 for size in sizes)


def which_runs(name: str, tables: Sequence[Table], withholding: Withholding) -> Problem:
    """For one file, given alone, that is not a paired file. Its order does not show which run is the baseline."""
    for column, values in run_columns(tables, withholding).items():
        lines = {"baseline": {column: "YOUR BASELINE"}, "candidate": {column: "YOUR CANDIDATE"}}
        return Problem(
            "which_runs",
            name,
            f'it may hold several runs, and nothing says which is the baseline; column "{column}" has',
            "Choose with --baseline-where COLUMN=VALUE and --candidate-where COLUMN=VALUE, or in the policy.",
            count=len(values),
            examples=tuple(map(shorten, values[:MAX_EXAMPLES])),
            field="where",
            policy_lines=toml_text.section("where", lines),
        )
    remedy = (
        "Give the candidate too, or one file with columns such as base_ok and candidate_ok. "
        'Under other names, the policy can name each side\'s: ok = { baseline = "Old", candidate = "New" }.'
    )
    return Problem("one_run", name, "it holds one run, and a comparison needs two", remedy)


def no_such_rows(name: str, error: NoSuchRowsError, withholding: Withholding) -> Problem:
    found = [
        (table, column)
        for table in error.tables
        for column in every_column(table)
        if column.name in (own for own, _ in lookup(table.data, error.column))
    ]
    if not found:
        held = list(dict.fromkeys(own for table in error.tables for own in withholding.column_names(table)))
        message = f'it has no single column "{error.column}" to choose rows by'
        return Problem("unreadable", name, message, f"Its columns are {listing(held, most=MAX_EXAMPLES)}.")
    held = [label for table, column in found for label in withholding.labels(table, column, _MOST_RUNS_IN_A_FILE)]
    remedy = f"That column holds {listing(held, most=MAX_EXAMPLES)}." if held else "Check the spelling."
    return Problem("unreadable", name, f"no row has {error.column}={error.value}", remedy)
