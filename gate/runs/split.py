"""A file that holds more than one run: a paired sheet, or rows that a column tells apart."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gate.base import name_hints, names, toml_text
from gate.base.column_spec import ColumnMap, for_each_side
from gate.base.display import listing, shorten
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.readers.table import Part, Table
from gate.runs import cells
from gate.runs.columns import Column, every_column, lookup
from gate.runs.flags import is_yes_no
from gate.runs.selection import NoSuchRowsError
from gate.runs.winners import twins
from gate.runs.withholding import Withholding

_MOST_RUNS_IN_A_FILE = 20
_NEVER_SHARED = ("ok", "latency")
_SOUNDS_LIKE_A_RUN = "(?i)provider|model|filter|prompt|variant|version|system|run|sheet|config"


# Both runs side by side, in columns such as base_ok and candidate_ok


def is_paired(table: Table) -> bool:
    headings = table.data.column_names
    return bool(_marked_for("base", headings) & _marked_for("candidate", headings))


def paired_side(table: Table, side: str, mapping: ColumnMap) -> Table:
    """One side's columns and facts, without their marks, and those that both sides share."""
    other = "candidate" if side == "base" else "base"
    ours, theirs = _named_for(table, side, mapping), _named_for(table, other, mapping)
    of_the_candidate = _marked_for("candidate", [*table.data.column_names, *table.facts])
    winners = _named_for(table, side, {"ok": [spec for spec in mapping.get("ok", ()) if not spec.baseline_column]})
    measured, one_sided = _measured_in_one_column(mapping), _one_sided(table, mapping)
    by_winners = _marked_by_winners(table, side, mapping)

    def name_on_this_side(name: str) -> str | None:
        """None for what this side does not have."""
        if name in ours - theirs or name in winners:
            return name
        if name in by_winners:
            return by_winners[name]
        if unmarked := _unmarked(name, side, of_the_candidate):
            return unmarked
        if name in theirs or _unmarked(name, other, of_the_candidate):
            return None
        # One result or latency for both runs would compare equal, and pass unmeasured. So it goes to the candidate
        # alone, under a name that no field has, where the policy must give it a role.
        if names.field_of(name) in _NEVER_SHARED or names.words(name) in measured:
            return f"{name}{names.OF_NEITHER_RUN}" if side == "candidate" else None
        return None if side == "base" and name in one_sided else name

    headings = table.data.column_names
    kept = {position: new for position, name in enumerate(headings) if (new := name_on_this_side(name))}
    facts = {new: value for name, value in table.facts.items() if (new := name_on_this_side(name))}
    shared = frozenset(name for position, name in kept.items() if name == headings[position]) - ours - one_sided
    data = table.data.select(list(kept)).rename_columns(list(kept.values()))
    return replace(table, data=data, facts=facts, shared=shared)


def _marked_for(side: str, headings: Iterable[str]) -> set[str]:
    """What this side has by its mark: "ok" for "base_ok"."""
    return {names.words(unmarked) for name in headings if (unmarked := names.unmarked(name, side))}


def _unmarked(name: str, side: str, of_the_candidate: set[str]) -> str | None:
    """A name such as "knowledge base" is not the baseline's "knowledge", unless the candidate has one too."""
    unmarked = names.unmarked(name, side)
    if unmarked is None or side == "candidate":
        return unmarked
    is_meant = names.words(unmarked) in of_the_candidate or names.field_of(unmarked) or names.fact_name(unmarked)
    return unmarked if is_meant else None


def _marked_by_winners(table: Table, side: str, mapping: ColumnMap) -> dict[str, str | None]:
    """Each such column's name on this side, or None for the other side's. Those in the policy stay as they are."""
    specs = [spec for specs in mapping.values() for spec in specs]
    named = {names.words(name or "") for spec in specs for name in (spec.column, spec.baseline_column)}
    free = [heading for heading in table.data.column_names if names.words(heading) not in named]
    return {
        heading: stem if owner == side else None
        for spec in specs
        if spec.baseline_wins is not None
        for stem, headings in twins(free, spec).items()
        for owner, heading in zip(names.SIDES, headings, strict=True)
    }


def _named_for(table: Table, side: str, mapping: ColumnMap) -> set[str]:
    """The columns that the policy gives to this side."""
    return {name for spec in for_each_side(mapping) for name, _ in lookup(table.data, spec.column_of(side) or "")}


def _measured_in_one_column(mapping: ColumnMap) -> set[str]:
    """The results, latencies and scores for which the policy names one column, and not one for each side."""
    measures = (specs for field, specs in mapping.items() if field in _NEVER_SHARED or field not in names.FIELDS)
    return {names.words(spec.column or "") for specs in measures for spec in specs if not spec.baseline_column}


def _one_sided(table: Table, mapping: ColumnMap) -> set[str]:
    """Yes/no columns that are named like one run's: "Old safe", or "gpt safe" where the policy names "gpt score"."""

    def words(name: str | None) -> set[str]:
        return set(names.words(name or "").split("_"))

    named_apart = (spec for spec in for_each_side(mapping) if spec.baseline_column)
    marks = {word for spec in named_apart for word in words(spec.column) ^ words(spec.baseline_column)}
    return {
        column.name
        for column in every_column(table)
        if (name_hints.suggests_one_side(column.name) or marks & words(column.name)) and is_yes_no(column.values)
    }


# Several runs one below another, which a column tells apart


def run_columns(tables: Sequence[Table], withholding: Withholding) -> dict[str, list[str]]:
    """Columns that may tell several runs apart, with their values, the likeliest first."""
    likely, even = _part_names(tables), {}
    for table in filter(_may_repeat_questions, tables):
        for column, labels in _columns_of_few_labels(table, withholding):
            if re.search(_SOUNDS_LIKE_A_RUN, column.name):
                likely.setdefault(column.name, labels)
            elif _divides_rows_evenly(column):
                even[column.name] = labels
    # A name such as provider.label says more than its index, promptIdx.
    return dict(sorted(likely.items(), key=lambda entry: all(map(str.isdigit, entry[1])))) | even


def _part_names(tables: Sequence[Table]) -> dict[str, list[str]]:
    """Under "sheet", "list" or "file", the names of the parts that hold questions, where there are several."""
    parts = [table.part for table in list(filter(_has_questions, tables)) or tables if table.part]
    by_kind = {kind: _names_of(parts, kind) for kind in (parts[0].labels if parts else ())}
    return {kind: part_names for kind, part_names in by_kind.items() if len(part_names) > 1}


def _names_of(parts: Sequence[Part], kind: str) -> list[str]:
    return list(dict.fromkeys(part.labels[kind] for part in parts if kind in part.labels))


def _has_questions(table: Table) -> bool:
    return any(names.field_of(name) in ("id", "question") for name in table.data.column_names)


def _may_repeat_questions(table: Table) -> bool:
    """Not where every column named like an id or the question has a new value on most rows."""
    by_field = [(field, column) for field in ("id", "question") for column in every_column(table)]
    named = [column for field, column in by_field if names.field_of(column.name) == field]
    hinted = [column for field, column in by_field if name_hints.suggests_field(column.name, field)]
    sizes = [len(cells.distinct(column.values)[1]) for column in (named or hinted)[:4]]
    return not sizes or any(len(table.data) ** 0.5 / 2 <= size <= len(table.data) * 0.75 for size in sizes)


def _columns_of_few_labels(table: Table, withholding: Withholding) -> Iterator[tuple[Column, list[str]]]:
    """Those that are no field, score or trial, and that put every row under one of a few labels."""
    of_the_tool = {spec.column for spec in table.fields.values()}
    for column in every_column(table):
        if column.name in of_the_tool or names.field_of(column.name):
            continue
        if name_hints.suggests_a_score(column.name) or name_hints.suggests_field(column.name, "trial"):
            continue
        values = cells.distinct(column.values)[1]
        are_few = 2 <= len(values) <= _MOST_RUNS_IN_A_FILE and len(values) < len(table.data)
        if are_few and not values.null_count and (labels := withholding.labels(table, column, _MOST_RUNS_IN_A_FILE)):
            yield column, labels


def _divides_rows_evenly(column: Column) -> bool:
    """By names, and not by numbers or verdicts."""
    codes, values = cells.distinct(column.values)
    return len(set(np.bincount(codes))) == 1 and not cells.is_numeric(values) and not is_yes_no(values)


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
        'Under other names, the policy can name each side\'s: ok = { baseline = "Old", candidate = "New" }. '
        "For a column that names each question's winner, gate init writes the policy."
    )
    return Problem("one_run", name, "it holds one run, and a comparison needs two", remedy)


def no_such_rows(name: str, error: NoSuchRowsError, withholding: Withholding) -> Problem:
    """For a condition of [where] that no row meets, with what it could have named."""
    has_the_column, labels = False, []
    for table in error.tables:
        matches = {heading for heading, _ in lookup(table.data, error.column)}
        for column in every_column(table):
            if column.name in matches:
                has_the_column = True
                labels += withholding.labels(table, column, _MOST_RUNS_IN_A_FILE)
    if not has_the_column:
        headings = list(dict.fromkeys(heading for table in error.tables for heading in withholding.column_names(table)))
        message = f'it has no single column "{error.column}" to choose rows by'
        return Problem("unreadable", name, message, f"Its columns are {listing(headings, most=MAX_EXAMPLES)}.")
    remedy = f"That column holds {listing(labels, most=MAX_EXAMPLES)}." if labels else "Check the spelling."
    return Problem("unreadable", name, f"no row has {error.column}={error.value}", remedy)
