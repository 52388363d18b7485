"""Columns that are missing or ambiguous, each with the policy lines that would settle it.

A suggestion never supplies a pass mark, a unit or a direction: pasted unread, its placeholder is refused.
"""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gate.base import name_hints, names
from gate.base.cell_words import FAIL_WORDS, PASS_WORDS
from gate.base.column_spec import ColumnSpec, policy_lines
from gate.base.display import listing, shorten
from gate.base.measures import Measure
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.readers.tools.results import ALL_CHECKS
from gate.runs import cells
from gate.runs.columns import Column, every_column
from gate.runs.flags import NO, is_yes_no, read_flags
from gate.runs.leaks import is_tool_check
from gate.runs.run import Run, share_a_latency_column
from gate.runs.withholding import Withholding

_NEEDED_TO_PAIR = ("id", "ok", "trial")
_VALUES = {"ok": "YOUR PASSING VALUE", "leak": "YOUR LEAK VALUE", "critical": "YOUR MARK"}


def find(run: Run, withholding: Withholding, *, needs_ok: bool) -> Iterator[Problem]:
    columns = run.columns
    for field, rivals in columns.rivals.items():
        yield _ambiguous(run, field, rivals)
    if needs_ok and "ok" in columns.absent:
        yield no_result(run, withholding)
    for measure in run.scores if needs_ok else ():
        yield from _no_score_column(run, measure, withholding)
    if run.lacks_a_leak_column:
        message = f"it has no column {quoted(columns.absent['leak'])}, which the policy names for leak"
        remedy = "Run that check, or correct its name."
        yield Problem("no_leak_column", run.name, message, remedy, field="leak", fatal=False)
    if _counts_a_leak_as_a_pass(run):
        message = "its leak check is true for a leak, so every clean answer would fail the checks taken together"
        remedy = "Name the check that decides ok in the policy."
        lines = policy_lines("ok", ColumnSpec("YOUR CHECK"))
        yield Problem("inverted_check", run.name, message, remedy, field="ok", policy_lines=lines)


def no_unit(base: Run, candidate: Run, withholding: Withholding, *, has_a_ceiling: bool) -> Iterator[Problem]:
    has_a_ratio = share_a_latency_column(base, candidate)
    if has_a_ratio and not has_a_ceiling:
        return
    for run in (run for run in (base, candidate) if run.latency is not None and run.latency.unit is None):
        column = run.columns.found["latency"][0]
        held = withholding.labels(run.table, column, 4)
        loss = "which the latency ceiling needs" if has_a_ratio else "so latency is not measured"
        yield Problem(
            "no_unit",
            run.name,
            f'column "{column.name}" does not say its unit, {loss}'
            + (f" (it holds {', '.join(held)})" if held else ""),
            'Name the unit ("ms", "s" or "us") in the policy, or rename the column to latency_ms.',
            field="latency",
            policy_lines=policy_lines("latency", replace(column.spec, unit="YOUR UNIT")),
            fatal=False,
        )


def quoted(column_names: Sequence[str]) -> str:
    return listing([f'"{shorten(name, 60)}"' for name in column_names], most=5)


def suggested_test(field: str, run: Run, column: Column) -> ColumnSpec:
    """The column by itself only where its name or its words leave no doubt which way it points."""
    yes_no = is_yes_no(column.values)
    says_pass_or_fail = cells.is_one_of(cells.sample(column.values), (*PASS_WORDS, *FAIL_WORDS)).all()
    if yes_no and (names.field_of(column.name) == field or (field == "ok" and says_pass_or_fail)):
        return ColumnSpec(column.name)
    if column.name in run.table.directions or (not yes_no and cells.is_numeric(column.values)):
        if field != "ok":
            return ColumnSpec(column.name, "at_least", ("YOUR THRESHOLD",))
        lower = run.table.directions.get(column.name) == "lower" or name_hints.direction_of(column.name) == "lower"
        return ColumnSpec(column.name, "at_most" if lower else "at_least", ("YOUR PASS MARK",))
    return ColumnSpec(column.name, "equals" if yes_no else "one_of", (_VALUES[field],))


def with_a_test_on(run: Run, field: str, column: Column) -> str:
    spec = suggested_test(field, run, column)
    tested = spec if spec.test else ColumnSpec(column.name, "one_of", (_VALUES[field],))
    return policy_lines(field, *(tested if own is column else own.spec for own in run.columns.found[field]))


def result_columns(run: Run) -> list[Column]:
    """Columns that no field uses and that look like verdicts or scores, verdicts first."""
    unclaimed = [
        column
        for column in every_column(run.table)
        if column.name and column.name not in run.columns.in_use and column.name not in run.table.facts
        if names.field_of(column.name) in (None, "ok") and not name_hints.suggests_bookkeeping(column.name)
        if not name_hints.suggests_a_cost(column.name) and not names.fact_name(column.name)
        if not name_hints.suggests_field(column.name, "trial")
    ]
    verdicts = [column for column in unclaimed if is_yes_no(column.values)]
    return verdicts + [column for column in unclaimed if column not in verdicts and cells.is_numeric(column.values)]


def _counts_a_leak_as_a_pass(run: Run) -> bool:
    checks = [column for column in run.columns.found.get("leak", ()) if is_tool_check(column.name, run.table)]
    return ALL_CHECKS in run.columns.names_of("ok") and any(
        ((read_flags(check.values) == NO) & (check.flags("leak") == NO)).any() for check in checks
    )


def _ambiguous(run: Run, field: str, rivals: Sequence[Column]) -> Problem:
    found = [column.name for column in rivals]
    if len(set(found)) < len(found):
        remedy, lines = "Delete or rename all but one.", ""
    elif field in names.FLAG_FIELDS:
        remedy, lines = (
            "Name the right one in the policy, or all of them.",
            policy_lines(field, *map(ColumnSpec, found)),
        )
    else:
        remedy, lines = "Name the right one in the policy.", policy_lines(field, ColumnSpec("YOUR COLUMN"))
    return Problem(
        f"ambiguous_{field}_column",
        run.name,
        f"{len(found)} columns could be {field}, and they differ",
        remedy,
        count=len(found),
        examples=tuple(found[:MAX_EXAMPLES]),
        field=field,
        policy_lines=lines,
        fatal=field in _NEEDED_TO_PAIR or field not in names.FIELDS,
    )


def _no_score_column(run: Run, measure: Measure, withholding: Withholding) -> Iterator[Problem]:
    for name in run.columns.absent.get(measure.key, ()):
        close = difflib.get_close_matches(name[:100], withholding.column_names(run.table), 1)
        message = f'it has no column "{shorten(name)}", which the policy names under [{measure.table}]'
        remedy = f'Did you mean "{close[0]}"?' if close else "Record it in both runs, or correct its name."
        if close and close[0].endswith(names.OF_NEITHER_RUN):
            remedy = 'Name a column for each run: column = { baseline = "...", candidate = "..." }.'
        yield Problem("no_score_column", run.name, message, remedy, field=measure.key, fatal=False)


def no_result(run: Run, withholding: Withholding) -> Problem:
    def unlikely(column: Column) -> tuple[bool, bool, bool]:
        name = column.name
        is_an_input = names.bare(name) != name and not name.startswith("outputs.")
        is_about_else = any(name_hints.suggests_field(name, field) for field in ("leak", "critical", "latency"))
        # A tool lacks a verdict because of a graded score, so that comes before its checks.
        is_a_check = bool(run.table.grading) and is_yes_no(column.values)
        return (
            is_an_input or is_about_else,
            is_a_check,
            not (name in run.table.directions or name_hints.suggests_a_score(name)),
        )

    quotable = [own for own in result_columns(run) if withholding.column_name(run.table, own) == own.name]
    likely = sorted(quotable, key=unlikely)
    shown = [column.name for column in likely] or withholding.column_names(run.table)
    lack = "no column says what passed"
    if lacking := run.columns.absent.get("ok"):
        lack = f"it has no column {quoted(lacking)}, which the policy names for ok"
    example = ColumnSpec("YOUR COLUMN")
    if likely and not unlikely(likely[0])[0] and (is_yes_no(likely[0].values) or not unlikely(likely[0])[2]):
        example = suggested_test("ok", run, likely[0])
    return Problem(
        "no_ok_column",
        run.name,
        f"{lack}; {'these columns hold scores or verdicts' if likely else 'its columns are'}",
        "Name the column that says what passed, with a pass mark if it holds scores (at_least where higher is better, "
        'else at_most). Or judge a score\'s mean: [scores.NAME] with better = "higher" or "lower". '
        "gate init proposes a policy.",
        count=len(shown),
        examples=tuple(map(shorten, shown[:MAX_EXAMPLES])),
        field="ok",
        policy_lines=policy_lines("ok", example),
    )
