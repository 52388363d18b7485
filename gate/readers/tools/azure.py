"""Azure AI Evaluation's results: flat rows of inputs.<column> and outputs.<evaluator>.<key>."""

import re
from collections import defaultdict
from collections.abc import Iterable

from gate.readers.table import Table
from gate.readers.tools.results import (
    ALL_CHECKS,
    ERROR,
    Outcome,
    Record,
    all_checks,
    has_value,
    one_check,
    tool_table,
    users_column,
)

NAME = "Azure AI Evaluation"

_EVALUATOR_KEY = re.compile(r"outputs\.([^.]+)\.(.+)")
_VERDICT_KEY = re.compile(r"(?:.+_)?(?:result|passed)")


def owns(row: Record) -> bool:
    return any(key.startswith("inputs.") for key in row) and any(map(_EVALUATOR_KEY.fullmatch, row))


def read_document(document: Record) -> Table | None:
    rows = document.get("rows")
    if isinstance(rows, list) and ("studio_url" in document or (rows and isinstance(rows[0], dict) and owns(rows[0]))):
        return read_rows(rows, "JSON")
    return None


def read_rows(results: Iterable[Record], container: str) -> Table:
    # An evaluator that raised leaves NaN in each of its columns, whatever their type.
    rows = [{key: value if has_value(value) else None for key, value in row.items()} for row in results]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    verdicts: defaultdict[str, list[str]] = defaultdict(list)
    reasons = []
    for match in filter(None, map(_EVALUATOR_KEY.fullmatch, columns)):
        column, evaluator, key = match[0], match[1], match[2]
        verdicts[evaluator] += [column] if _VERDICT_KEY.fullmatch(key) and _holds_verdicts(rows, column) else []
        reasons += [(evaluator, column)] if key.endswith("reason") else []
    for row in rows:
        checks = {name: one_check(_outcome(row.get(key)) for key in keys) for name, keys in verdicts.items() if keys}
        reason = "\n".join(f"{evaluator}: {row[column]}" for evaluator, column in reasons if row.get(column))
        row |= {"checks": checks, ALL_CHECKS: all_checks(checks.values()), "reason": reason}
    fields = {
        # An evaluator that only gives scores needs a pass mark from the policy.
        "ok": ALL_CHECKS if all(verdicts.values()) else None,
        # A target's own answer, under outputs, comes before one that was among the inputs.
        "answer": users_column(sorted(columns, reverse=True), "answer"),
        "reason": "reason",
    }
    return tool_table(rows, f"{NAME} {container}", fields, {"tool": NAME})


def _outcome(value: object) -> Outcome:
    return {"pass": True, "true": True, "fail": False, "false": False}.get(str(value).lower(), ERROR)


def _holds_verdicts(rows: list[Record], column: str) -> bool:
    """Not a custom evaluator's `search_result`, say. A column with nothing in it holds verdicts that all failed."""
    values = [row[column] for row in rows if row.get(column) is not None]
    return not values or any(_outcome(value) != ERROR for value in values)
