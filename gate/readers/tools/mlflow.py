"""MLflow's `result_df`. `NAME/value` holds only the last feedback of that name, and `assessments` holds them all."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

from gate.base.cell_words import RESULT_WORDS
from gate.base.column_spec import ColumnSpec
from gate.readers.grading import ERROR, CheckResult, one_check
from gate.readers.records import Record, as_json, as_strings, cell_text, column_of, has_value, parse_cell
from gate.readers.table import Table, check_size
from gate.readers.tools.adapting import users_column

NAME = "MLflow"

# Only of MLflow's own judges is it known that yes is good: a scorer of one's own may say yes for a leak.
_HIGHER_IS_BETTER = re.compile(r"retrieval_(?:relevance(?:/precision)?|groundedness|sufficiency)")
_YES_AND_NO = "no (in part)"
"""Equal to neither "yes" nor "no", so it is no pass and clears no leak, whichever way the policy reads the column."""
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


def read_columns(table: Table) -> Table | None:
    columns = table.data.column_names
    names = sorted(column.removesuffix("/value") for column in columns if column.endswith("/value"))
    if not (names and {"trace_id", "assessments"} <= set(columns)):
        return None
    rows = list(map(_feedbacks, as_strings(table.data["assessments"]).to_pylist()))
    data, pii_scorers = _with_every_feedback(table.data, names, rows)
    check_size(*data.shape)
    # Some field must be set, or the checks would not be taken for a tool's, in which false is the bad value.
    fields = {"answer": ColumnSpec(users_column(columns, "answer") or "response")}
    if pii_scorers and not users_column(columns, "leak"):
        fields["leak"] = ColumnSpec(f"checks.{pii_scorers[0]}", "equals", (False,))
    pii_columns = [f"{name}/{key}" for name in pii_scorers for key in ("value", "rationale")]
    has_several = any(len(feedbacks) > 1 for row in rows for feedbacks in row.values())
    return replace(
        table,
        data=data,
        format=f"{NAME} {table.format}",
        fields=fields,
        accounted=frozenset(["trace", "assessments", *pii_columns]),
        why_unscored=_WHY_UNSCORED if has_several else None,
    )


def _with_every_feedback(
    data: pa.Table, names: Sequence[str], rows: Sequence[Mapping[str, list[_Feedback]]]
) -> tuple[pa.Table, list[str]]:
    """The table with columns that count each feedback, and the names under which MLflow's PII scorer ran."""
    pii_scorers = []
    for name in names:
        written = as_strings(data[f"{name}/value"]).to_pylist()
        by_row = [_behind(cell, row.get(name, [])) for cell, row in zip(written, rows, strict=True)]
        columns = dict(chain(_corrected_columns(name, by_row, data), _min_and_max(name, by_row)))
        if any(_PII_SCORER.match(f"{value} {rationale}") for value, rationale in chain.from_iterable(by_row)):
            pii_scorers.append(name)
            columns[f"checks.{name}"] = list(map(_is_clean, by_row))
        for column, cells in columns.items():
            data = _with_column(data, column, column_of(cells))
    return data, pii_scorers


def _feedbacks(cell: str | None) -> dict[str, list[_Feedback]]:
    """A trace that was evaluated again keeps its earlier runs' feedback, and one that was overruled stays too."""
    given: list[Record] = [
        assessment for assessment in as_json(parse_cell(cell or "[]")) if assessment.get("feedback") is not None
    ]
    latest = max(filter(_run_of, given), key=lambda assessment: assessment["create_time"], default={})
    by_name = defaultdict(list)
    for assessment in given:
        if assessment.get("valid") is not False and _run_of(assessment) in (None, _run_of(latest)):
            value = assessment["feedback"].get("value")
            is_result = has_value(value) and not assessment["feedback"].get("error")
            by_name[assessment["assessment_name"]].append(
                _Feedback(value if is_result else None, assessment.get("rationale") or "")
            )
    return by_name


def _run_of(assessment: Record) -> object:
    return (assessment.get("metadata") or {}).get("mlflow.assessment.sourceRunId")


def _behind(cell: object, feedbacks: list[_Feedback]) -> list[_Feedback]:
    """The feedbacks that count for a cell.

    None do for a blank cell beside a result: it was blanked by hand, or scored only by an earlier run.
    """
    return [] if not cell and feedbacks and feedbacks[-1].value is not None else feedbacks


def _corrected_columns(name: str, by_row: Sequence[list[_Feedback]], data: pa.Table) -> Iterator[tuple[str, list[Any]]]:
    """NAME/value and NAME/rationale, rewritten in the rows whose feedbacks differ."""
    differing = {
        row: feedbacks for row, feedbacks in enumerate(by_row) if len({_word(value) for value, _ in feedbacks}) > 1
    }
    changes: dict[str, Mapping[int, object]] = {
        f"{name}/value": {row: _together(name, _values(feedbacks)) for row, feedbacks in differing.items()},
        f"{name}/rationale": {row: _rationales(feedbacks) for row, feedbacks in differing.items()},
    }
    for column, changed in changes.items():
        if changed and column in data.column_names:
            yield column, [changed.get(row, cell) for row, cell in enumerate(data[column].to_pylist())]


def _min_and_max(name: str, by_row: Sequence[list[_Feedback]]) -> Iterator[tuple[str, list[Any]]]:
    """They are made even where no row has several numbers, since the other run may, and one policy reads both."""
    numbers = [values if _are_numbers(values) else [] for values in map(_values, by_row)]
    if any(numbers):
        yield f"{name}/min", [min(values, default=None) for values in numbers]
        yield f"{name}/max", [max(values, default=None) for values in numbers]


def _values(feedbacks: Sequence[_Feedback]) -> list[Any]:
    return [feedback.value for feedback in feedbacks]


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
    return "\n".join(dict.fromkeys(feedback.rationale for feedback in feedbacks if feedback.rationale)) or None


def _are_numbers(values: Sequence[Any]) -> bool:
    return bool(values) and all(type(value) in (int, float) for value in values)


def _is_clean(feedbacks: Sequence[_Feedback]) -> CheckResult | None:
    return one_check(ERROR if value is None else value == "yes" for value, _ in feedbacks) if feedbacks else None


def _with_column(data: pa.Table, name: str, column: pa.Array) -> pa.Table:
    if name in data.column_names:
        return data.set_column(data.column_names.index(name), name, column)
    return data.append_column(name, column)
