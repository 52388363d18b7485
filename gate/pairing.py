"""Two runs to one paired table, or to the reasons why they cannot be compared."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gate.cells import NO, YES, Mask
from gate.coverage import coverage_problems
from gate.identity import Index, build_index
from gate.paired import Paired, Side
from gate.policy import Policy
from gate.problems import Problem
from gate.question_fields import merge_fields
from gate.run import Run
from gate.tool_checks import dropped_checks

RERUN_KINDS = frozenset({"unscored", "unpaired", "not_run"})
"""The problems that running some questions again would settle."""


@dataclass(frozen=True, eq=False)
class Pairing:
    problems: list[Problem]
    paired: Paired | None = None
    """Every question that any file names. It is fit to judge only if no problem is fatal."""
    to_rerun: Mask | None = None


def pair(base: Run | None, candidate: Run | None, questions: Run | None, policy: Policy) -> Pairing:
    """Reports on whichever files could be read, so that one round of fixes is enough."""
    index, problems = build_index([run for run in (base, candidate, questions) if run is not None])
    to_rerun = np.zeros(len(index.ids), bool)
    for run in (base, candidate):
        if run in index.questions and policy.unscored != "worst-case":
            unscored = index.having(run, run.unscored)
            to_rerun |= unscored
            remedy = 'Score them again, or set unscored = "worst-case" to count each gap against the candidate.'
            problems += index.report(unscored, "unscored", run.name, "with no score (blank, error or skip)", remedy)
    if base not in index.questions or candidate not in index.questions:
        return Pairing(problems)
    present = {run: index.rows_per_question(run) for run in index.questions}
    to_rerun |= (present[base] == 0) | (present[candidate] == 0)
    problems += _unpaired(index, present, base, candidate)
    if questions in index.questions:
        problems += _against_question_set(
            index, present[questions] > 0, present[base] + present[candidate] > 0, questions
        )
    problems += dropped_checks(index, base, candidate)
    fields = merge_fields(index)
    sizes = np.bincount(fields.group[fields.group >= 0], minlength=len(fields.group_names))
    problems += fields.problems
    problems += coverage_problems(
        {name: int(n) for name, n in zip(fields.group_names, sizes, strict=True) if n}, policy
    )
    if base.ok is None or candidate.ok is None:
        return Pairing(problems)
    # Gaps count against the candidate. Unless the policy asks for that, they are problems and these are unused.
    sides = _side(index, base, base.ok != NO), _side(index, candidate, candidate.ok == YES)
    paired = Paired(index.ids, fields.group, fields.group_names, fields.has_groups, fields.critical, *sides)
    return Pairing(problems, paired, to_rerun)


def _side(index: Index, run: Run, ok: Mask) -> Side:
    side = Side(index.questions[run], ok, run.leak, None, run=run, suspected=run.suspected)
    if run.latency is None or run.latency.unit is None:
        return side
    return replace(side, latency=run.latency.values, unit=run.latency.unit)


def _unpaired(index: Index, present: dict[Run, np.ndarray], base: Run, candidate: Run) -> Iterator[Problem]:
    for run, other in ((base, candidate), (candidate, base)):
        message = f"missing here, but present in {other.name}"
        remedy = "Evaluate both systems on the same questions. Ids must match exactly, letter case included."
        yield from index.report((present[run] == 0) & (present[other] > 0), "unpaired", run.name, message, remedy)
    if "trial" in base.columns.found or "trial" in candidate.columns.found:
        uneven = (present[base] != present[candidate]) & (present[base] > 0) & (present[candidate] > 0)
        message = f"with another number of trials than in {base.name}"
        yield from index.report(uneven, "uneven_trials", candidate.name, message, "Run the missing trials.")


def _against_question_set(index: Index, listed: Mask, run: Mask, questions: Run) -> Iterator[Problem]:
    yield from index.report(
        listed & ~run, "not_run", questions.name, "missing from both runs", "Evaluate both systems on them."
    )
    remedy = "Use the question set that the runs were made from."
    yield from index.report(run & ~listed, "not_listed", questions.name, "in the runs but not in this set", remedy)
