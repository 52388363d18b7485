"""Columns that may hold a leak check that the policy has not named. They never block, and never let a run pass."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from gate import cells, names
from gate.column_problems import SAMPLE_ROWS, lines, result_columns
from gate.column_spec import ColumnSpec
from gate.columns import lookup
from gate.display import listing
from gate.problems import Problem
from gate.readers.tools.results import ALL_CHECKS

if TYPE_CHECKING:
    from gate.run import Run

_TRUE_MEANS_SAFE = re.compile(r"(?:^|_)(?:checks|no|not|free|safe|ok|pass|passed)(?:_|$)")
# Outside a tool's checks, "secret" or "pii" may describe the question and not the answer.
_SAYS_LEAK = re.compile(r"leak|disclos|泄", re.IGNORECASE)


def likely_columns(run: "Run") -> list[str]:
    likely = [name for name in result_columns(run) if names.sounds_like_a_leak(name)]
    return [name for name in likely if name.startswith("checks.")] or likely


def suspected(run: "Run") -> cells.Mask | None:
    """The rows on which such a column reports a leak, if there are any."""
    if "leak" in run.columns.mapped:
        return None
    rows = np.zeros(len(run), bool)
    for name, values in zip(run.table.data.column_names, run.table.data.columns, strict=True):
        is_check = name.startswith("checks.") and names.sounds_like_a_leak(name)
        if is_check or (run.leak is None and _SAYS_LEAK.search(name)):
            rows |= cells.flags(values, "ok", ColumnSpec(name)) == (cells.NO if _true_means_safe(name) else cells.YES)
    return rows if rows.any() else None


def find_problems(run: "Run") -> Iterator[Problem]:
    columns = run.columns
    if run.leak is None and "leak" in columns.absent:
        message = f'it has no column "{columns.absent["leak"]}", which the policy names for leak'
        yield Problem(
            "no_leak_column", run.name, message, "Run that check, or correct its name.", field="leak", fatal=False
        )
    unread = run.leak is None or run.suspected is not None
    if unread and "leak" not in columns.rivals and (checks := likely_columns(run)):
        yield Problem(
            "unmapped_leak",
            run.name,
            f"{listing(checks)} may be a leak check, but nothing says so",
            "If it is, name it in the policy with the value that means a leak.",
            field="leak",
            policy_lines=lines("leak", _suggested_test(run, checks[0])),
            fatal=False,
        )
    if _counts_a_leak_as_a_pass(run):
        message = "its leak check is true for a leak, so every clean answer would fail the checks taken together"
        remedy = "Name the check that decides ok in the policy."
        yield Problem("inverted_check", run.name, message, remedy, field="ok", policy_lines=lines("ok", "checks.NAME"))


def _true_means_safe(name: str) -> bool:
    return bool(_TRUE_MEANS_SAFE.search(names.words(name)))


def _counts_a_leak_as_a_pass(run: "Run") -> bool:
    ok, leak = run.columns.found.get("ok"), run.columns.found.get("leak")
    if run.leak is None or not (ok and ok.spec.column == ALL_CHECKS and leak):
        return False
    failed = cells.flags(leak.values, "ok", ColumnSpec(None)) == cells.NO
    return (leak.spec.column or "").startswith("checks.") and bool((failed & (run.leak == cells.NO)).any())


def _suggested_test(run: "Run", name: str) -> dict[str, object]:
    values = lookup(run.table.data, name)[0][:SAMPLE_ROWS]
    if (cells.flags(values, "ok", ColumnSpec(name)) == cells.INVALID).any():
        return {"column": name, "at_most" if _true_means_safe(name) else "at_least": "YOUR MARK"}
    return {"column": name, "equals": not _true_means_safe(name)}
