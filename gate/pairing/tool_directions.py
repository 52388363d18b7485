"""Where a tool's file shows which end of a score is better, neither the policy nor the other run may disagree."""

from collections.abc import Iterator

import pyarrow as pa

from gate.base.column_spec import ColumnSpec, policy_lines
from gate.base.display import shorten
from gate.base.measures import Direction
from gate.base.problems import Problem
from gate.pairing.tool_checks import reading
from gate.runs.flags import YES, read_flags
from gate.runs.run import Run
from gate.runs.withholding import Withholding


def direction_problems(base: Run, candidate: Run, withholding: Withholding) -> Iterator[Problem]:
    if flipped := list(_flipped(base, candidate, withholding)):
        yield from flipped
        return
    for run in (base, candidate):
        for field in ("ok", "leak"):
            yield from _against_the_policy(run, field)
        yield from _against_the_scores(run)


def _flipped(base: Run, candidate: Run, withholding: Withholding) -> Iterator[Problem]:
    before, after = base.table.directions, candidate.table.directions
    for column in sorted(before.keys() & after.keys()):
        if before[column] != after[column] and _decides(base, column):
            name = shorten(withholding.shown_name(candidate.table, column))
            message = f'{after[column]} is better for "{name}", but {before[column]} in {base.name}'
            remedy = "Grade both runs with the same version of the tool and of this metric."
            yield Problem("changed_check", candidate.name, message, remedy)


def _against_the_scores(run: Run) -> Iterator[Problem]:
    for measure in run.scores:
        for name in run.columns.names_of(measure.key):
            if (better := run.table.directions.get(name, measure.better)) != measure.better:
                message = f'{better} is better for "{shorten(name)}", but the policy says {measure.better}'
                yield Problem("inverted_score", run.name, message, f'Write better = "{better}".')


def _decides(run: Run, column: str) -> bool:
    checks = {check for grading in run.table.grading for check in grading if column in check.scores}
    return any(found.rests_on(check) for found in (reading(run, "ok"), reading(run, "leak")) for check in checks)


def _against_the_policy(run: Run, field: str) -> Iterator[Problem]:
    for found in run.columns.found.get(field, ()):
        if better := run.table.directions.get(column := found.name):
            marked = _marked_end(field, found.spec)
            if field == "ok" and marked not in (None, better):
                wrong = "passes the worse scores"
            # A detector of leaks may well score a leak high, and let the tool call that a success.
            elif field == "leak" and marked == better == "lower":
                wrong = "reads the better scores as leaks"
            else:
                continue
            test = "at_least" if marked == "lower" else "at_most"
            yield Problem(
                "inverted_score",
                run.name,
                f'{better} is better for "{shorten(column)}", but the policy {wrong}',
                f"Give its mark with {test}.",
                field=field,
                policy_lines=policy_lines(field, ColumnSpec(column, test, ("YOUR MARK",))),
            )


def _marked_end(field: str, spec: ColumnSpec) -> Direction | None:
    """The end of the scale on which this test says yes."""
    if spec.test in ("at_least", "at_most"):
        return "higher" if spec.test == "at_least" else "lower"
    zero, one = read_flags(pa.chunked_array([["0", "1"]]), field, spec) == YES
    if zero == one:
        return None
    return "higher" if one else "lower"
