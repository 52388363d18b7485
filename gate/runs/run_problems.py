"""What is wrong with one run by itself: cells that cannot be read, and parts of its file that were not."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gate.base import toml_text
from gate.base.column_spec import policy_lines
from gate.base.display import count, shorten
from gate.base.limits import MAX_GROUPS
from gate.base.problems import MAX_EXAMPLES, Problem, unaccounted
from gate.readers.tools.results import CACHED
from gate.runs import column_problems
from gate.runs.cells import Mask
from gate.runs.columns import Column
from gate.runs.flags import INVALID, UNFORESEEN, YES, read_flags
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run
from gate.runs.withholding import HIDDEN, Withholding

_FLAG_REMEDIES = {
    "ok": "Write true or false, or give a pass mark for scores.",
    "leak": "Write true for a confirmed disclosure and false for none, or say which value means a leak.",
    "critical": "Write true for a critical question and leave the others blank, or say which value is the mark.",
}


def find(run: Run, plan: ReadingPlan, withholding: Withholding, *, questions_only: bool = False) -> Iterator[Problem]:
    yield from column_problems.find(run, withholding, needs_ok=not questions_only)
    yield from _invalid_flags(run, withholding)
    yield from _invalid_latencies(run, withholding)
    yield from _unread_parts(run, plan)
    yield from _left_out_rows(run)
    if run.table.fields and CACHED in run.table.data.column_names and not questions_only:
        yield from _cached(run)
    if run.table.unfinished:
        yield Problem("unfinished", run.name, run.table.unfinished, "Run the evaluation again, to its end.")
    if run.too_many_groups:
        message = f"it has more than {MAX_GROUPS:,} groups"
        yield Problem("too_many_groups", run.name, message, "Group by a coarser column.", field="group")


def _invalid_flags(run: Run, withholding: Withholding) -> Iterator[Problem]:
    for field, flags in (("critical", run.critical), ("ok", run.ok), ("leak", run.leak)):
        if flags is None or flags.min() > INVALID:
            continue
        for column in run.columns.found.get(field, ()):
            own = column.flags(field)
            if (rows := own == UNFORESEEN).any():
                yield _unforeseen(run, column, rows, withholding)
            if not (rows := (own == INVALID) & (flags == INVALID)).any():
                continue
            message, examples = _cells(run, column, rows, withholding)
            if column.spec.test in ("at_least", "at_most"):
                wanted, remedy, lines = "a number", "Write a plain number, such as 0.75.", ""
            else:
                wanted, remedy = "true or false", _FLAG_REMEDIES[field]
                lines = column_problems.with_a_test_on(run, field, column)
            message += f" that cannot be read as {wanted}"
            yield Problem(
                f"invalid_{field}",
                run.name,
                message,
                remedy,
                count=int(rows.sum()),
                examples=examples,
                field=field,
                policy_lines=lines,
            )


def _unforeseen(run: Run, column: Column, rows: Mask, withholding: Withholding) -> Problem:
    message, examples = _cells(run, column, rows, withholding)
    spec = column.spec
    if spec.test == "contains":
        spec = column_problems.suggested_test("leak", run, column)
    else:
        spec = replace(spec, otherwise=(*spec.otherwise, "YOUR HARMLESS VALUE"))
    others = [other.spec for other in run.columns.found["leak"] if other is not column]
    return Problem(
        "unforeseen_leak_value",
        run.name,
        f"{message} that the policy calls neither a leak nor none",
        "Look those cells up. Add a value that means a leak to one_of, and one that means none to otherwise.",
        count=int(rows.sum()),
        examples=examples,
        field="leak",
        policy_lines=policy_lines("leak", *others, spec),
        fatal=False,
    )


def _invalid_latencies(run: Run, withholding: Withholding) -> Iterator[Problem]:
    column = run.columns.one("latency")
    if run.latency is None or column is None:
        return
    faults = {
        "invalid_latency": (
            run.latency.invalid,
            "that cannot be a latency",
            "Write a finite number above zero, or leave the cell blank.",
        ),
        "ambiguous_latency": (
            run.latency.ambiguous,
            "whose comma or dot could mark either thousands or decimals",
            "Write them as 1200 or as 1.2.",
        ),
    }
    for kind, (rows, what, remedy) in faults.items():
        if rows.any():
            message, examples = _cells(run, column, rows, withholding)
            yield Problem(
                kind, run.name, f"{message} {what}", remedy, count=int(rows.sum()), examples=examples, field="latency"
            )


def _cells(run: Run, column: Column, rows: Mask, withholding: Withholding) -> tuple[str, tuple[str, ...]]:
    """The start of a message about these cells, and the first of them."""
    values = withholding.examples(run.table, column, np.flatnonzero(rows)[:MAX_EXAMPLES])
    named = zip(values, run.name_rows(rows), strict=True)
    examples = tuple(row if value == HIDDEN else f'"{shorten(value, 30)}" ({row})' for value, row in named)
    return f'column "{column.name}" has {count(int(rows.sum()), "value")}', examples


def _unread_parts(run: Run, plan: ReadingPlan) -> Iterator[Problem]:
    for left_out in run.selection.left_out:
        is_a_stray_part = left_out.why == "no run" and left_out.whole
        if (left_out.why == "unread" or is_a_stray_part) and (part := left_out.table.part):
            ignoring = toml_text.line("ignore", [*plan.ignore, part.name])
            message = f"{'hidden ' if part.hidden else ''}{part} was not read"
            choosing = toml_text.line("both", {part.kind: part.name})
            reading = (
                f"the questions, choose it with {choosing} under [where]"
                if part.inner
                else "results, lay it out like the rest"
            )
            mending = part.refusal.remedy if part.refusal else f"If it holds {reading}."
            remedy = f"{mending} Only if it adds nothing, write {ignoring} at the top of the policy."
            problem = unaccounted(f"unread_{part.kind}", run.name, message, remedy)
            yield replace(problem, examples=(left_out.cause or "it belongs to neither run",))


def _left_out_rows(run: Run) -> Iterator[Problem]:
    strays = [own for own in run.selection.left_out if own.why == "no run" and not (own.whole and own.table.part)]
    if total := sum(len(own.table.data) for own in strays):
        message = f"the column that tells the runs apart is blank on {count(total, 'row')}"
        yield unaccounted("rows_of_no_run", "", message, "Fill it in on every row, or delete those rows.")
    if rows := run.unread_leaks_aside:
        yield Problem(
            "unforeseen_leak_value",
            run.name,
            f"{count(len(rows), 'row')} that [where] leaves out with a leak value that is neither a yes nor a no",
            "A leak counts there too. Write true or false, or say in the policy what the value means.",
            count=len(rows),
            examples=tuple(map(shorten, rows[:MAX_EXAMPLES])),
            field="leak",
            fatal=False,
        )


def _cached(run: Run) -> Iterator[Problem]:
    cached = read_flags(run.table.data[CACHED]) == YES
    if total := int(cached.sum()):
        message = f"{count(total, 'answer')} came from the tool's cache, so their latency was not measured"
        remedy = "Run it again with the cache off (for promptfoo, --no-cache)."
        yield Problem(
            "cached",
            run.name,
            message,
            remedy,
            count=total,
            examples=tuple(run.name_rows(cached)),
            field="latency",
            fatal=False,
        )
