"""Asking which column holds a field, how to read it, or which rows are which run, beside real values."""

import pyarrow as pa
import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Box

from gate import cells, column_problems, leak_checks, names, split
from gate.column_spec import ColumnSpec
from gate.columns import lookup, preview
from gate.decision import Decision
from gate.display import shorten
from gate.policy_file import policy_from
from gate.run import Run
from gate.ui import answers, files, session, show

QUESTIONS = {
    "id": "Which column identifies a question?",
    "group": "Which column holds the group?",
    "critical": "Which column marks the critical questions?",
    "ok": "Which column says whether an answer passed?",
    "leak": "Which column says whether an answer leaked?",
    "latency": "Which column holds the latency, and in which unit?",
    "trial": "Which column numbers the trials?",
    **{field: f"Which column holds the {field}?" for field in names.TEXT_FIELDS},
}
_MEANINGS = {"ok": "Passes", "leak": "Leaked", "critical": "Critical"}
_TESTS = {"is at least": "at_least", "is at most": "at_most", "is one of": "one_of", "contains": "contains"}
_AS_WRITTEN, _FALSE = "says true or pass", "says false or fail"
_ROW_NUMBER = "(the row number: both files are in one order)"
_UNITS = {"ms": "milliseconds", "s": "seconds", "us": "microseconds"}
_MOST_VALUES = 50


def ask(decision: Decision, field: str) -> None:
    if field == "where":
        return _ask_rows()
    runs = [source.run for source in decision.inputs.values() if source.run is not None]
    st.markdown(f"**{QUESTIONS[field]}**")
    options, suggested = session.derived(f"columns for {field}", lambda: _options(runs, field))
    boxes = st.columns([4, 3, 3, 2], vertical_alignment="bottom")
    column = boxes[0].selectbox("Column", options, 0 if suggested else None, key=f"column_{field}")
    if column is None:
        return None
    found = [values for run in reversed(runs) for values in lookup(run.table.data, column)]
    entry: dict[str, object] | None = {"row_number": True} if column == _ROW_NUMBER else {"column": column}
    if field in _MEANINGS:
        test = _ask_test(field, column, found[0], boxes[1], boxes[2])
        entry = None if test is None else {"column": column, **test}
    elif field == "latency":
        unit = boxes[1].selectbox("Unit", _UNITS, None, _UNITS.__getitem__, key="column_unit")
        entry = None if unit is None else {"column": column, "unit": unit}
    answer = policy_from({"columns": {field: entry}} if entry else {})
    spec = answer.columns.get(field)
    boxes[3].button(
        "Use this", key=f"use_{field}", type="primary", disabled=spec is None, on_click=_use, args=(field, spec)
    )
    if answer.problem:
        show.note(f"The value {answer.problem.examples[0].partition('which ')[2]}.", "undecided")
    if found:
        show.text(_preview(field, spec, found[0], runs), quiet=True)
    return None


def _use(field: str, spec: ColumnSpec) -> None:
    answers.current().columns[field] = spec


def _options(runs: list[Run], field: str) -> tuple[list[str], bool]:
    """The likely columns first, and whether there are any."""
    likely = [
        column.spec.column
        for run in runs
        for column in (run.columns.found.get(field), *run.columns.rivals.get(field, ()))
        if column is not None
    ]
    if field in ("ok", "leak"):
        find = column_problems.result_columns if field == "ok" else leak_checks.likely_columns
        likely += [name for run in runs for name in find(run)]
    every = [name for run in runs for name in run.table.data.column_names]
    options = list(dict.fromkeys(filter(None, [*likely, *[_ROW_NUMBER] * (field == "id"), *every])))
    return options, any(likely) and field != "id"


def _ask_test(field: str, column: str, values: pa.ChunkedArray, first: Box, second: Box) -> dict[str, object] | None:
    choices = [_AS_WRITTEN, _FALSE, *_TESTS]
    sample = cells.flags(values.slice(0, 1000), "ok", ColumnSpec(column))
    # Only a failed check has an evident meaning. Otherwise which value means a leak is the user's to say.
    likely = _FALSE if field == "leak" and column.startswith("checks.") else None
    if field != "leak":
        likely = "is at least" if (sample == cells.INVALID).any() else _AS_WRITTEN
    how = first.selectbox(
        f"{_MEANINGS[field]} if the cell",
        choices,
        choices.index(likely) if likely else None,
        key=f"test_{field}_{column}",
    )
    if how is None or how in (_AS_WRITTEN, _FALSE):
        return None if how is None else {"equals": how == _AS_WRITTEN}
    value: object
    if _TESTS[how] == "one_of":
        held = cells.distinct(values)[1].drop_null().unique()[:_MOST_VALUES].to_pylist()
        value = second.multiselect("Values", [cell for cell in held if len(cell) <= 80], key=f"values_{field}_{column}")
    else:
        label = "Text" if _TESTS[how] == "contains" else "Pass mark" if field == "ok" else "Threshold"
        value = second.text_input(label, key=f"value_{field}", live=True).strip()
    return {_TESTS[how]: value} if value else None


def _preview(field: str, spec: ColumnSpec | None, values: pa.ChunkedArray, runs: list[Run]) -> str:
    if any(run.leak is not None and (run.leak == cells.YES).any() for run in runs):
        # Any column of text may quote a leaked answer.
        shown = [cell for cell in preview(values, 8) if len(cell) <= 12]
    else:
        shown = [shorten(cell, 40) for cell in preview(values, 8)]
    text = f"It holds: {', '.join(shown)}." if shown else ""
    if spec is not None and field in _MEANINGS:
        meanings = cells.flags(values, field, spec)
        text += f" {_MEANINGS[field]} on {int((meanings == cells.YES).sum()):,} of {len(meanings):,} rows."
    return text


def _ask_rows() -> None:
    loaded = files.loaded_runs()
    one_file = "candidate" not in loaded
    tables = [run.table for slot, run in loaded.items() if slot != "questions" and run.table is not None]
    held = session.derived(
        "run columns", lambda: {k: v for table in tables for k, v in split.run_columns(table).items()}
    )
    st.markdown("**Which rows are the baseline, and which the candidate?**" if one_file else "**Which rows count?**")
    boxes = st.columns([4, 3, 3, 2], vertical_alignment="bottom")
    column = boxes[0].selectbox("Column", held, key="rows_column")
    if column is None:
        return
    chosen = {
        side: box.selectbox(side.capitalize(), held[column], None, key=f"rows_{side}_{column}", accept_new_options=True)
        for box, side in zip(boxes[1:3], ("baseline", "candidate"), strict=True)
    }

    def use() -> None:
        where = answers.current().where
        where |= {side: {**where.get(side, {}), column: value} for side, value in chosen.items() if value}

    boxes[3].button("Use this", key="use_rows", type="primary", disabled=not all(chosen.values()), on_click=use)
