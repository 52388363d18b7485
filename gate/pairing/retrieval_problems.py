"""What stands in the way of measuring retrieval."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from gate.base import names
from gate.base.column_spec import PLACEHOLDER, ColumnSpec, policy_lines
from gate.base.display import count, shorten
from gate.base.problems import Problem, unaccounted
from gate.pairing.identity import Index
from gate.pairing.inventory_problems import how_to_ignore
from gate.pairing.worked_out import files_with_relevant, id_column
from gate.runs import cells
from gate.runs.columns import ReadingPlan, every_column
from gate.runs.problems import quoted
from gate.runs.retrieval import Retrieval
from gate.runs.run import Run
from gate.runs.withholding import Withholding, is_credential, is_label

_ENOUGH_TO_DOUBT = 20
"""A baseline that finds nothing on this many questions is more likely misread than that bad."""
_HOW_TO_WRITE = {
    "retrieved": "Write a list of ids, best first. For a list of objects, name the key that holds the id.",
    "relevant": 'Write one id, a list of ids, or an object with a number for each id, as in {"d7": 2}.',
}


def retrieval_problems(index: Index, base: Run, candidate: Run) -> Iterator[Problem]:
    if not (retrieval := base.retrieval or candidate.retrieval):
        return
    for run in index.questions:
        yield from _unreadable_lists(run)
    if retrieval.relevant is None:
        return
    first, *_ = files = list(files_with_relevant(index))
    for run, rows in zip(files, retrieval.relevant.disagreeing, strict=True):
        message = f'whose "relevant" differs from {"one row to another" if run is first else first.name}'
        remedy = "Give both runs the same relevant ids, frozen beforehand, or keep them in the question set alone."
        yield from index.report(index.having(run, rows), "differing_relevant", run.name, message, remedy)
    if not retrieval.relevant.counts.any() and any(values.is_worked_out for values in base.scores.values()):
        message, remedy = "no question has a relevant id, so retrieval cannot be measured", _HOW_TO_WRITE["relevant"]
        yield unaccounted("nothing_relevant", first.name, message, remedy, field="relevant")
    for run in (base, candidate):
        yield from _lacking_lists(index, run)
    if base.retrieval and candidate.retrieval and _are_of_different_kinds(base.retrieval, candidate.retrieval):
        yield _different_kinds(base, base.retrieval, index.withholding)


def unread_ids(runs: Mapping[str, Run], plan: ReadingPlan) -> Iterator[Problem]:
    """Where the files name both kinds of id, a pass cannot rest on retrieval that went unmeasured."""
    sides = [runs[side] for side in names.SIDES]
    retrieved = {run: _named_like("retrieved", run, plan) for run in sides}
    relevant = [name for run in runs.values() for name in _named_like("relevant", run, plan)]
    if not (relevant and any(retrieved.values())):
        return
    unread = [run for run in sides if not (run.retrieval and run.retrieval.relevant)]
    headings = [name for found in retrieved.values() for name in found]
    otherwise = f"Only if retrieval does not matter, {how_to_ignore(plan, headings)}."
    for run in unread:
        if retrieved[run]:
            message = (
                f"retrieval was not measured, as {quoted([*retrieved[run], relevant[0]])} are not both lists of ids"
            )
            remedy = f"{_HOW_TO_WRITE['retrieved']} {otherwise}"
            example = policy_lines("retrieved", ColumnSpec(retrieved[run][0], key=f"{PLACEHOLDER}KEY"))
            yield unaccounted("unread_ids", run.name, message, remedy, field="retrieved", policy_lines=example)
        elif unread == sides[1:]:
            message = f"the candidate does not list what it retrieved, as the baseline does in {quoted(headings)}"
            yield unaccounted(
                "unread_ids", run.name, message, f"Record it in both runs. {otherwise}", field="retrieved"
            )


def _named_like(field: str, run: Run, plan: ReadingPlan) -> list[str]:
    """The column that is read, or else any with an obvious name, even if a reader has spread its objects."""
    holders = (
        holder
        for column in every_column(run.table)
        for holder in (column.name, column.name.partition(".")[0])
        if names.field_of(holder) == field and not names.is_among(holder, plan.ignore)
        if not cells.is_empty(column.values)
    )
    return run.columns.names_of(field) or list(islice(holders, 1))


def _unreadable_lists(run: Run) -> Iterator[Problem]:
    for field, remedy in _HOW_TO_WRITE.items():
        if (column := id_column(run, field)) and (rows := column.id_lists(field).invalid).any():
            total = int(rows.sum())
            message = f'column "{shorten(column.name)}" has {count(total, "value")} that cannot be read as {field} ids'
            example = policy_lines(field, ColumnSpec(column.name, key=f"{PLACEHOLDER}KEY"))
            first = cells.text(cells.take(column.values, np.flatnonzero(rows)[:1]))[0].as_py() or ""
            problem = Problem(f"invalid_{field}", run.name, message, remedy, total, tuple(run.name_rows(rows)), field)
            yield replace(problem, policy_lines=example) if first.startswith("[{") else problem


def _lacking_lists(index: Index, run: Run) -> Iterator[Problem]:
    """A judged measure cannot do without them. One problem will do for all such measures."""
    if run.retrieval is None:
        return
    for measure, values in run.scores.items():
        if values.is_worked_out and (rows := values.missing & ~run.retrieval.retrieved.invalid).any():
            remedy = "Record what was retrieved, as [] where the search found nothing."
            for problem in index.report(
                index.having(run, rows), "score_gap", run.name, "with no retrieved ids", remedy
            ):
                yield replace(problem, field=measure.key, fatal=False)
            return


def _are_of_different_kinds(base: Retrieval, candidate: Retrieval) -> bool:
    """A baseline that finds nothing cannot be fallen from, so any candidate would pass."""
    if not base.is_measured.any() or base.found().any():
        return False
    return not candidate.found().any() or base.is_measured.sum() >= _ENOUGH_TO_DOUBT


def _different_kinds(base: Run, retrieval: Retrieval, withholding: Withholding) -> Problem:
    assert retrieval.relevant is not None
    message = "no retrieved id is a relevant one, so the two seem to be ids of different kinds"
    remedy = "Write both alike: a document's id is not its file's name, nor one of its chunks' ids."
    quotable = retrieval.is_measured & ~withholding.unquoted(base.table) & (not withholding.all_answers)
    for row in np.flatnonzero(quotable & (np.diff(retrieval.retrieved.starts) > 0))[:1].tolist():
        pair = (
            retrieval.retrieved.of_rows([row])[0][0] or "",
            next(iter(retrieval.relevant.of_question(retrieval.question[row]))),
        )
        if all(is_label(name) and not is_credential("", name) for name in pair):
            message += ', such as "{}" and "{}"'.format(*pair)
    return unaccounted("different_ids", base.name, message, remedy, field="retrieved")
