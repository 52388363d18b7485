"""Azure AI Evaluation's results: flat rows of inputs.<column> and outputs.<evaluator>.<key>."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from gate.base.limits import MAX_NESTING
from gate.readers.grading import Grading, direction_of
from gate.readers.table import Table
from gate.readers.tools.azure_evaluators import EvaluatorVerdict, Turn, find_verdicts
from gate.readers.tools.results import (
    ALL_CHECKS,
    ERROR,
    CheckResult,
    Record,
    all_checks,
    has_value,
    one_check,
    tool_table,
    users_column,
)

NAME = "Azure AI Evaluation"

_EVALUATOR_KEY = re.compile(r"outputs\.([^.]+)\.(.+)")
_NAN_SCORE = "A NaN or missing score is no verdict, though Azure writes it as a failure."


def owns(row: Record) -> bool:
    return any(key.startswith("inputs.") for key in row) and any(map(_EVALUATOR_KEY.fullmatch, row))


def read_document(document: Record) -> Table | None:
    rows = document.get("rows")
    if isinstance(rows, list) and ("studio_url" in document or (rows and isinstance(rows[0], dict) and owns(rows[0]))):
        return read_rows(rows, "JSON")
    return None


def read_rows(results: Iterable[Record], container: str) -> Table:
    rows = [dict(_flat(row)) for row in results]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    keys = list(filter(None, map(_EVALUATOR_KEY.fullmatch, columns)))
    verdicts = find_verdicts(((key[1], key[2]) for key in keys), rows, set(columns))
    reasons = [key for key in keys if key[2].endswith("reason") and not key[2].endswith("finish_reason")]
    turns = {verdict: [verdict.turns(row) for row in rows] for verdict in verdicts}
    directions = {
        column: better
        for verdict in verdicts
        if (better := direction_of(chain.from_iterable(turns[verdict])))
        for column in verdict.score_columns
    }
    grading = []
    for position, row in enumerate(rows):
        grading.append(_add_checks(row, {verdict: turns[verdict][position] for verdict in verdicts}))
        row["reason"] = "\n".join(f"{key[1]}: {row[key[0]]}" for key in reasons if row.get(key[0]))
    fields = {
        # An evaluator that only gives scores needs a pass mark from the policy.
        "ok": ALL_CHECKS if {key[1] for key in keys} == {verdict.evaluator for verdict in verdicts} else None,
        # A target's own answer, under outputs, comes before one that was among the inputs.
        "answer": users_column(sorted(columns, reverse=True), "answer"),
        "reason": "reason",
    }
    return tool_table(
        rows,
        f"{NAME} {container}",
        fields,
        own_columns="|".join([ALL_CHECKS, "reason", "line_number", *(found.standard_columns for found in verdicts)]),
        facts={"tool": NAME},
        grading=grading,
        directions=directions,
        why_unscored=_NAN_SCORE if any(row[ALL_CHECKS] == ERROR for row in rows) else None,
    )


def _flat(row: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Versions differ in whether an evaluator's nested keys are dotted already."""
    for key, value in row.items():
        if isinstance(value, dict) and (prefix + key).startswith("outputs.") and prefix.count(".") < MAX_NESTING:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            # An evaluator that raised leaves NaN in each of its columns, whatever their type.
            yield prefix + key, value if has_value(value) else None


def _add_checks(row: Record, turns: Mapping[EvaluatorVerdict, list[Turn]]) -> Grading:
    outcomes = {verdict: one_check([turn[0] for turn in own] or [ERROR]) for verdict, own in turns.items()}
    row["checks"] = {}
    for verdict, outcome in outcomes.items():
        row["checks"][verdict.evaluator] = one_check([outcome, row["checks"].get(verdict.evaluator, True)])
        # A policy may name the evaluator's own column, which must not mislead either.
        row[verdict.key.column] = _as_written(outcome, row.get(verdict.key.column))
        row |= dict.fromkeys(verdict.last_turn_labels(row))
    row[ALL_CHECKS] = all_checks(row["checks"].values())
    return tuple(verdict.check(row, outcome) for verdict, outcome in outcomes.items())


def _as_written(outcome: CheckResult, cell: object) -> str | bool | None:
    if outcome == ERROR:
        return None
    if isinstance(cell, str) and cell.lower() in ("pass", "fail"):
        return "pass" if outcome else "fail"
    return outcome
