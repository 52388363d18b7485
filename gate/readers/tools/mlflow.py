"""MLflow's `result_df`. `NAME/value` holds only the last feedback of that name, and `assessments` holds them all."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from gate.base.cell_words import RESULT_WORDS
from gate.base.column_spec import ColumnSpec
from gate.readers.records import as_json, as_strings, cell_text, column_of, parse_cell
from gate.readers.table import Table, check_size
from gate.readers.tools.results import ERROR, Record, has_value, one_check, users_column

NAME = "MLflow"

# Only of MLflow's own judges is it known that yes is good: a scorer of one's own may say yes for a leak.
_HIGHER_IS_BETTER = re.compile(r"retrieval_(?:relevance(?:/precision)?|groundedness|sufficiency)")
_YES_AND_NO = "no (in part)"
"""Equal to neither, so it is no pass and clears no leak, whichever way the policy reads the column."""
# The scorer can be renamed, and another can take its name, so it is told by what it writes.
_PII_SCORER = re.compile(r"yes No PII detected$|no Detected PII: ")
_WHY_UNSCORED = (
    "MLflow's NAME/value has no result if a feedback of that name is an error, or if several differ. "
    "For numbers, judge NAME/min or NAME/max."
)


class _Feedback(NamedTuple):
    value: Any
    """None where the scorer failed."""
    rationale: str


def read(table: Table) -> Table | None:
    columns = table.data.column_names
    names = [column.removesuffix("/value") for column in columns if column.endswith("/value")]
    if not (names and {"trace_id", "assessments"} <= set(columns)):
        return None
    rows = [_feedbacks(cell) for cell in as_strings(table.data["assessments"]).to_pylist()]
    data, checks, accounted = table.data, [], {"trace", "assessments"}
    for name in sorted(names):
        written = as_strings(data[f"{name}/value"]).to_pylist()
        feedbacks = [_behind(cell, row.get(name, [])) for cell, row in zip(written, rows, strict=True)]
        made = dict(_columns(name, feedbacks, data))
        if any(_PII_SCORER.match(f"{own.value} {own.rationale}") for found in feedbacks for own in found):
            checks.append(f"checks.{name}")
            made[checks[-1]] = [_is_clean(found) for found in feedbacks]
            accounted |= {f"{name}/value", f"{name}/rationale"}
        for column, cells in made.items():
            data = _with_column(data, column, column_of(cells))
    check_size(*data.shape)
    # Only in a table with fields of a tool's are the checks taken for a tool's, where false is the bad value.
    fields = {"answer": ColumnSpec(users_column(columns, "answer") or "response")}
    if checks and not users_column(columns, "leak"):
        fields["leak"] = ColumnSpec(checks[0], "equals", (False,))
    return replace(
        table,
        data=data,
        format=f"{NAME} {table.format}",
        fields=fields,
        accounted=frozenset(accounted),
        why_unscored=_WHY_UNSCORED if any(len(found) > 1 for row in rows for found in row.values()) else None,
    )


def _feedbacks(cell: str | None) -> dict[str, list[_Feedback]]:
    """A trace that was evaluated again keeps its earlier runs' feedback, and one that was overruled stays too."""
    given: list[Record] = [item for item in as_json(parse_cell(cell or "[]")) if item.get("feedback") is not None]
    latest = max(filter(_run_of, given), key=lambda item: item["create_time"], default={})
    found = defaultdict(list)
    for item in given:
        if item.get("valid") is not False and _run_of(item) in (None, _run_of(latest)):
            value = item["feedback"].get("value")
            is_result = has_value(value) and not item["feedback"].get("error")
            found[item["assessment_name"]].append(_Feedback(value if is_result else None, item.get("rationale") or ""))
    return found


def _run_of(assessment: Record) -> object:
    return (assessment.get("metadata") or {}).get("mlflow.assessment.sourceRunId")


def _behind(cell: object, feedbacks: list[_Feedback]) -> list[_Feedback]:
    """A blank cell beside a result was blanked by hand, or skipped by this run and scored by an earlier one."""
    return [] if not cell and feedbacks and feedbacks[-1].value is not None else feedbacks


def _columns(name: str, feedbacks: Sequence[list[_Feedback]], data: pa.Table) -> Iterator[tuple[str, list[Any]]]:
    values = [[own.value for own in found] for found in feedbacks]
    if differing := [row for row, found in enumerate(values) if len(set(map(_word, found))) > 1]:
        together: dict[str, list[object]] = {
            f"{name}/value": [_together(name, values[row]) for row in differing],
            f"{name}/rationale": [_rationales(feedbacks[row]) for row in differing],
        }
        for column, cells in together.items():
            if column in data.column_names:
                changed = dict(zip(differing, cells, strict=True))
                yield column, [changed.get(row, cell) for row, cell in enumerate(data[column].to_pylist())]
    # Even where no row has several, since the other run may, and one policy reads both.
    if any(map(_are_numbers, values)):
        for end in (min, max):
            yield f"{name}/{end.__name__}", [end(found) if _are_numbers(found) else None for found in values]


def _together(name: str, values: Sequence[Any]) -> object:
    """One result for several that differ, or None if they have none."""
    if _are_numbers(values):
        return min(values) if _HIGHER_IS_BETTER.fullmatch(name) else None
    words = {_word(value) for value in values if value is not None}
    if _HIGHER_IS_BETTER.fullmatch(name) and "no" in words:
        return "no"
    return _YES_AND_NO if len(words) > 1 and words <= set(RESULT_WORDS) else None


def _word(value: object) -> str:
    return (cell_text(value) or "").lower()


def _rationales(feedbacks: Sequence[_Feedback]) -> str | None:
    return "\n".join(dict.fromkeys(own.rationale for own in feedbacks if own.rationale)) or None


def _are_numbers(values: Sequence[Any]) -> bool:
    return bool(values) and all(type(value) in (int, float) for value in values)


def _is_clean(feedbacks: Sequence[_Feedback]) -> object:
    return one_check(ERROR if own.value is None else own.value == "yes" for own in feedbacks) if feedbacks else None


def _with_column(data: pa.Table, name: str, column: pa.Array) -> pa.Table:
    if name in data.column_names:
        return data.set_column(data.column_names.index(name), name, column)
    return data.append_column(name, column)
