"""promptfoo's CSV output: the vars, then a block of columns for each provider and prompt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from gate.readers.grading import ERROR, Check, Grading
from gate.readers.json_text import parse_json
from gate.readers.records import Record, as_strings
from gate.readers.table import Table, check_size
from gate.readers.tools import promptfoo

NAME = promptfoo.NAME

_HEADING = re.compile(r"\[(.*?)\] (.*)", re.DOTALL)
_BLOCK_COLUMNS = re.compile(r"Status|Score|Named Scores|Metric: .*|Grader Reason|Comment|Latency \(ms\)")
# Older versions put the status, the scores and the reason in the answer's own cell.
_OLD_START = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \(([-\d.]+)(?:, (.*))?\)$)?\s*", re.MULTILINE)
_OLD_REASON = re.compile(r"^[ \t]*(?:Pass|Fail) Reason: ", re.MULTILINE)
_NO_SETTINGS = "promptfoo's CSV has no thresholds, weights or judges, so they were not compared. Its JSON has them."


def read_columns(table: Table) -> Table | None:
    names = table.data.column_names
    starts = [position for position in range(len(names)) if _starts_block(table, position)]
    if not starts:
        return None
    check_size(len(table.data) * len(starts), len(names) // len(starts))
    columns = [[cell or "" for cell in as_strings(column).to_pylist()] for column in table.data.columns]
    # Red-team runs, and people, add columns after the last block.
    added = {name for name in names[starts[-1] + 1 :] if not _BLOCK_COLUMNS.fullmatch(name)}
    rows, tests = [], []
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(names)], strict=True)):
        provider, prompt = _HEADING.findall(names[start])[0]
        for cells in zip(*columns, strict=True):
            tests.append(cells[: starts[0]])
            variables = dict(zip(names, tests[-1], strict=False))
            block = dict(zip(names[start + 1 : end], cells[start + 1 : end], strict=True))
            rows.append(
                {
                    "provider": {"label": provider},
                    "prompt": {"label": prompt},
                    "promptIdx": number,
                    "testCase": {"description": variables.pop("Description", None)},
                    "vars": variables,
                    **{name: cell for name, cell in zip(names, cells, strict=True) if name in added},
                    **_result(cells[start], block),
                }
            )
    _add_checks(rows)
    promptfoo.number_repeats(rows, tests)
    grading = list(map(_grading, rows))
    return replace(promptfoo.as_table(rows, table.format, grading), notices={"grading_not_recorded": _NO_SETTINGS})


def _starts_block(table: Table, position: int) -> bool:
    name, *after = table.data.column_names[position : position + 3]
    if not _HEADING.fullmatch(name):
        return False
    first = as_strings(table.data.column(position)[:1]).to_pylist()
    return after == ["Status", "Score"] or any(_OLD_START.match(cell or "") for cell in first)


def _result(answer: str, block: dict[str, str]) -> Record:
    status, score, reason = block.get("Status", ""), block.get("Score"), block.get("Grader Reason")
    named = block.get("Named Scores", "").strip()
    scores = parse_json(named.encode()) if named else {}
    if "Status" not in block and (old := _OLD_START.match(answer)):
        status, score, scores = old[1], old[2], dict(_old_scores(old[3] or ""))
        answer, *reasons = _OLD_REASON.split(answer[old.end() :], maxsplit=1)
        reason = reasons[0] if reasons else reason
    passed = {"PASS": True, "FAIL": False}.get(status.strip().upper())
    unscored = passed is None or promptfoo.is_unscored({"reason": reason})
    return {
        "response": {"output": answer.strip()},
        "success": ERROR if unscored else passed,
        "score": None if unscored else score,
        "namedScores": scores,
        "gradingResult": {"reason": reason},
        "error": status.strip() or "no result" if passed is None else None,
    }


def _grading(row: Record) -> Grading:
    """A check that failed on a test that passed may have no weight at all."""
    return tuple(
        Check(name, None, promptfoo.columns_of(name), counted=not (outcome is False and row["success"] is True))
        for name, outcome in row["checks"].items()
    )


def _old_scores(text: str) -> Iterator[tuple[str, float]]:
    for entry in text.split(", "):
        name, _, score = entry.rpartition(": ")
        with suppress(ValueError):
            yield name, float(score)


def _add_checks(rows: list[Record]) -> None:
    # Older versions add up the assertions that share a name, so there a 1 may be one pass of two.
    summed = {name for row in rows for name, score in row["namedScores"].items() if score > 1}
    for row in rows:
        scores = row["namedScores"].items()
        row["checks"] = {
            name: ERROR if score and name in summed else promptfoo.from_score(score) for name, score in scores
        }
