"""Asking which column holds a field, what a column is, or which rows are which run, beside real values."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Box

from gate.base import names
from gate.base.column_spec import ColumnSpec
from gate.judge.decision import Decision
from gate.pairing.inventory import InventoryEntry, Role
from gate.pairing.inventory_problems import likely_sources, suggestion
from gate.policy.columns import read_operands
from gate.present.markup import tag
from gate.runs import column_problems, split
from gate.runs.columns import Column, every_column
from gate.runs.flags import YES, is_yes_no, read_flags
from gate.runs.run import Run
from gate.runs.selection import with_part_names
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
_TESTS = {
    "yes": "says true or pass",
    "no": "says false or fail",
    "at_least": "is at least",
    "at_most": "is at most",
    "one_of": "is one of",
    "contains": "contains",
}
_ROLES = {"ok": "Grades the answers", "leak": "Reports leaks", "ignore": "Plays no part"}
_ROW_NUMBER = "(the row number: both files are in one order)"
_UNITS = {"ms": "milliseconds", "s": "seconds", "us": "microseconds"}
_MOST_VALUES, _MOST_PREVIEWED = 50, 8

Located = tuple[Run, Column]


def ask(decision: Decision, field: str) -> None:
    if field == "where":
        return _ask_rows(decision)
    st.markdown(f"**{QUESTIONS[field]}**")
    options, suggested = session.derived(f"columns for {field}", lambda: _options(decision, field))
    boxes = st.columns([4, 3, 3, 2], vertical_alignment="bottom")
    name = boxes[0].selectbox("Column", options, 0 if suggested else None, key=f"column_{field}")
    if name is not None:
        _ask_reading(decision, field, options[name], boxes[1:], key=f"{field}_{name}")
    return None


def ask_role(decision: Decision, entry: InventoryEntry, name: str) -> None:
    """For a column that the inventory leaves open. `name` is as it may be shown."""
    show.text(tag("b", f"The column “{name}” needs a role."))
    boxes = st.columns([4, 3, 3, 2], vertical_alignment="bottom")
    roles = ["ignore"] if entry.role == Role.MAYBE_ERROR else list(_ROLES)
    likely = roles.index("leak") if entry.role == Role.MAYBE_LEAK else None
    role = boxes[0].selectbox("Its role", roles, likely, _ROLES.__getitem__, key=f"role_{name}")
    located = entry.run, entry.column
    if role in _MEANINGS:
        kept = entry.run.columns.specs_of(role)
        _ask_reading(decision, role, located, boxes[1:], key=f"role_{name}_{role}", beside=kept)
        return
    use = (entry.column.name,)
    boxes[3].button("Use this", f"use_{name}", type="primary", disabled=not role, on_click=answers.ignore, args=use)
    show.text(_preview(decision, located), quiet=True)


def _ask_reading(
    decision: Decision,
    field: str,
    located: Located | None,
    boxes: Sequence[Box],
    key: str,
    beside: Sequence[ColumnSpec] = (),
) -> None:
    spec, mistake = ColumnSpec(located and located[1].name), ""
    try:
        answer: ColumnSpec | None = spec
        if located and field in _MEANINGS:
            answer = _ask_test(decision, field, located, boxes, key)
        elif field == "latency":
            unit = boxes[0].selectbox("Unit", _UNITS, None, _UNITS.__getitem__, key=f"unit_{key}")
            answer = None if unit is None else ColumnSpec(spec.column, unit=unit)
    except ValueError as error:
        answer, mistake = None, f"The value {error}."
    use = (field, *beside, answer)
    boxes[2].button("Use this", f"use_{key}", type="primary", disabled=not answer, on_click=answers.read, args=use)
    if mistake:
        show.note(mistake, "undecided")
    if located:
        outcome = ""
        if answer and field in _MEANINGS:
            flags = read_flags(located[1].values, field, answer)
            outcome = f" {_MEANINGS[field]} on {int((flags == YES).sum()):,} of {len(flags):,} rows."
        show.text(_preview(decision, located), outcome, quiet=True)


def _options(decision: Decision, field: str) -> tuple[dict[str, Located | None], bool]:
    """The likely columns first, and whether there are any."""
    assert decision.withholding is not None
    runs = [run for role in ("candidate", "base", "questions") if (run := decision.run(role))]
    likely = [(run, column) for run in runs for column in run.columns.rivals.get(field, ())]
    if field in ("leak", "critical", "group", "latency"):
        likely += [(entry.run, entry.column) for entry in likely_sources(decision.inventory, field)]
    likely[:0] = [(run, column) for run in runs for column in run.columns.found.get(field, ()) if column.name]
    if field == "ok":
        likely += [(run, column) for run in runs for column in column_problems.result_columns(run)]
    options: dict[str, Located | None] = {_ROW_NUMBER: None} if field == "id" else {}
    every = [(run, column) for run in runs for column in every_column(run.table)]
    for run, column in likely + every:
        if column.name and decision.withholding.column_name(run.table, column) == column.name:
            options.setdefault(column.name, (run, column))
    return options, bool(likely) and field != "id"


def _ask_test(decision: Decision, field: str, located: Located, boxes: Sequence[Box], key: str) -> ColumnSpec | None:
    run, column = located
    likely = session.derived(f"test for {key}", lambda: _likely_test(field, run, column))
    label = f"{_MEANINGS[field]} if the cell"
    how = boxes[0].selectbox(
        label, _TESTS, list(_TESTS).index(likely) if likely else None, _TESTS.__getitem__, key=f"test_{key}"
    )
    if how is None or how in ("yes", "no"):
        return None if how is None else ColumnSpec(column.name, "equals", (how == "yes",))
    value: object
    if how == "one_of":
        value = boxes[1].multiselect("Values", _labels(decision, located), key=f"values_{key}", accept_new_options=True)
    else:
        label = "Text" if how == "contains" else "Pass mark" if field == "ok" else "Threshold"
        value = boxes[1].text_input(label, key=f"value_{key}", live=True).strip()
    return ColumnSpec(column.name, how, read_operands(how, value)) if value else None


def _likely_test(field: str, run: Run, column: Column) -> str | None:
    """Which way a yes or no points is the user's to say, unless the column leaves no doubt."""
    suggested = suggestion(field, run, column)
    if suggested.operands == (False,):
        return "no"
    if is_yes_no(column.values):
        return None if suggested.test else "yes"
    return suggested.test


def _labels(decision: Decision, located: Located) -> list[str]:
    withholding, (run, column) = decision.withholding, located
    assert withholding is not None
    return session.derived(f"values of {column.name}", lambda: withholding.labels(run.table, column, _MOST_VALUES))


def _preview(decision: Decision, located: Located) -> str:
    shown = _labels(decision, located)[:_MOST_PREVIEWED]
    return f"It holds: {', '.join(shown)}." if shown else "Its cells are free text, or are withheld."


def _ask_rows(decision: Decision) -> None:
    loaded, withholding = files.loaded_runs(), decision.withholding
    assert withholding is not None
    both = [with_part_names(run.table) for slot, run in loaded.items() if slot != "questions" and run.table]
    held = session.derived(
        "run columns", lambda: {k: v for tables in both for k, v in split.run_columns(tables, withholding).items()}
    )
    one_file = "candidate" not in loaded
    st.markdown("**Which rows are the baseline, and which the candidate?**" if one_file else "**Which rows count?**")
    boxes = st.columns([4, 3, 3, 2], vertical_alignment="bottom")
    column = boxes[0].selectbox("Column", held, key="rows_column")
    if column is None:
        return
    chosen = {
        side: box.selectbox(
            names.ROLE_WORDS[side].capitalize(),
            held[column],
            None,
            key=f"rows_{side}_{column}",
            accept_new_options=True,
        )
        for box, side in zip(boxes[1:3], names.SIDES, strict=True)
    }

    def use() -> None:
        where = answers.current().where
        where |= {side: {**where.get(side, {}), column: value} for side, value in chosen.items() if value}

    boxes[3].button("Use this", key="use_rows", type="primary", disabled=not all(chosen.values()), on_click=use)
