"""Columns that are missing or ambiguous, each with the policy lines that would settle it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from gate import cells, names, toml_text
from gate.column_spec import ColumnSpec
from gate.columns import lookup, preview
from gate.display import count, shorten
from gate.problems import MAX_EXAMPLES, Problem
from gate.readers.tools.results import CACHED

if TYPE_CHECKING:
    from gate.run import Run

SAMPLE_ROWS = 200
_NEEDED_TO_PAIR = ("id", "ok", "trial")
_BOOKKEEPING = re.compile(r"(?:^|_)(?:id|idx|index|time|threshold|cost|tokens|cached|unnamed_\d+)$")


def find(run: "Run", needs_ok: bool) -> Iterator[Problem]:
    found, rivals = run.columns.found, run.columns.rivals
    for field, columns in rivals.items():
        yield _ambiguous(run, field, [column.spec.column or "" for column in columns])
    if needs_ok and "ok" not in found and "ok" not in rivals:
        yield _no_result(run)
    if run.latency is not None and run.latency.unit is None:
        column = found["latency"]
        yield Problem(
            "no_unit",
            run.name,
            f'column "{column.spec.column}" does not say its unit, so latency is not measured '
            f"(it holds {', '.join(shorten(cell, 20) for cell in preview(column.values))})",
            'Name the unit ("ms", "s" or "us") in the policy, or rename the column to latency_ms.',
            field="latency",
            policy_lines=lines("latency", {"column": column.spec.column, "unit": "ms"}),
            fatal=False,
        )
    if needs_ok and run.table.fields and CACHED in run.table.data.column_names:
        yield from _cached(run)


def lines(field: str, spec: object) -> str:
    return toml_text.section("columns", {field: spec})


def test_lines(run: "Run", field: str) -> str:
    column = run.columns.found[field]
    return lines(field, _suggested_test(column.spec.column or "", column.values))


def result_columns(run: "Run") -> list[str]:
    """Columns that no field uses and that look like verdicts or scores, verdicts first."""
    used = run.columns.in_use
    head = run.table.data.slice(0, SAMPLE_ROWS)
    verdicts, scores = [], []
    for name, values in zip(head.column_names, head.columns, strict=True):
        if name and name not in used and _may_hold_results(run, name):
            meanings = cells.flags(values, "ok", ColumnSpec(name))
            if (meanings >= 0).any() and (meanings != cells.INVALID).all():
                verdicts.append(name)
            elif _is_numeric(values):
                scores.append(name)
    return verdicts + scores


def _may_hold_results(run: "Run", name: str) -> bool:
    unclaimed = names.field_of(name) in (None, "ok") and name not in run.table.facts
    return unclaimed and not _BOOKKEEPING.search(names.words(name))


def _cached(run: "Run") -> Iterator[Problem]:
    cached = cells.flags(run.table.data[CACHED], "ok", ColumnSpec(CACHED)) == cells.YES
    if total := int(cached.sum()):
        message = f"{count(total, 'answer')} came from the tool's cache, so their latency was not measured"
        remedy = "Run it again with the cache off (for promptfoo, --no-cache)."
        yield Problem("cached", run.name, message, remedy, total, tuple(run.name_rows(cached)), "latency", fatal=False)


def _is_numeric(values: pa.ChunkedArray) -> bool:
    return bool(np.isfinite(cells.floats(cells.text(values.slice(0, SAMPLE_ROWS)))).any())


def _suggested_test(name: str, values: pa.ChunkedArray) -> dict[str, object]:
    # Neither placeholder is valid, so lines pasted unread are refused and no pass mark is ever ours.
    test: dict[str, object] = {"at_least": "YOUR PASS MARK"} if _is_numeric(values) else {"one_of": []}
    return {"column": name, **test}


def _ambiguous(run: "Run", field: str, columns: list[str]) -> Problem:
    same_name = len(set(columns)) == 1
    return Problem(
        f"ambiguous_{field}_column",
        run.name,
        f"{len(columns)} columns could be {field}, and they differ",
        "Delete or rename all but one." if same_name else "Name the right one in the policy.",
        len(columns),
        tuple(columns[:MAX_EXAMPLES]),
        field,
        "" if same_name else lines(field, columns[0]),
        fatal=field in _NEEDED_TO_PAIR,
    )


def _no_result(run: "Run") -> Problem:
    data = run.table.data

    def unlikely(name: str) -> tuple[bool, bool]:
        is_about_else = names.sounds_like_a_leak(name) or name.startswith(("doc.", "inputs.", "metadata."))
        # A tool lacks a verdict because of a graded score, so that comes before its checks.
        return bool(is_about_else), bool(run.table.fields) and not _is_numeric(lookup(data, name)[0])

    likely = sorted(result_columns(run), key=unlikely)
    shown = likely or data.column_names
    mapped = run.columns.absent.get("ok")
    lack = f'it has no column "{mapped}", which the policy names for ok' if mapped else "no column says what passed"
    example: object = "COLUMN"
    if likely and not names.sounds_like_a_leak(likely[0]):
        values = data.column(data.column_names.index(likely[0]))
        example = _suggested_test(likely[0], values) if _is_numeric(values) else likely[0]
    return Problem(
        "no_ok_column",
        run.name,
        f"{lack}; {'these columns hold scores or verdicts' if likely else 'its columns are'}",
        "Add a column named ok, or name the column in the policy, with a pass mark if it holds scores.",
        len(shown),
        tuple(map(shorten, shown[:MAX_EXAMPLES])),
        "ok",
        lines("ok", example),
    )
