"""Two runs to one paired table, or to the reasons why they cannot be compared."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gate.cells import Mask
from gate.coverage import coverage_problems
from gate.exact import MS_PER_UNIT
from gate.flags import NO, YES
from gate.identity import Index
from gate.paired import Paired, Side
from gate.policy import Policy
from gate.problems import Problem
from gate.question_fields import merge_fields
from gate.run import Run
from gate.tool_checks import grading_problems
from gate.tool_directions import direction_problems

ONE_RUN_TWICE = "Give the candidate's own run: this is one run, twice."
RERUN_KINDS = frozenset({"unscored", "unpaired", "not_run"})
"""The problems that running some questions again would settle."""


@dataclass(frozen=True, eq=False)
class Pairing:
    problems: list[Problem]
    paired: Paired | None = None
    """Every question that any file names. It is fit to judge only if no problem is fatal."""
    to_rerun: Mask | None = None


def pair(index: Index, base: Run | None, candidate: Run | None, questions: Run | None, policy: Policy) -> Pairing:
    """Reports on whichever files could be read, so that one round of fixes is enough."""
    problems: list[Problem] = []
    to_rerun = np.zeros(len(index.ids), bool)
    for run in (base, candidate):
        if run in index.questions and policy.unscored != "worst-case":
            unscored = index.having(run, run.unscored)
            to_rerun |= unscored
            remedy = 'Score them again, or set unscored = "worst-case" to count each gap against the candidate.'
            remedy = " ".join(filter(None, [run.table.why_unscored, remedy]))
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
    problems += grading_problems(index, base, candidate, leak_rule_on="leak" not in policy.off)
    problems += direction_problems(base, candidate)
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
    if _is_a_copy(*sides):
        message = f"it has the results of {base.name}, and every one of its latencies"
        problems.append(Problem("same_run", candidate.name, message, ONE_RUN_TWICE))
    return Pairing(problems, paired, to_rerun)


def _side(index: Index, run: Run, ok: Mask) -> Side:
    side = Side(index.questions[run], ok, run.leak, None, run=run)
    if run.latency is None or run.latency.unit is None:
        return side
    return replace(side, latency=run.latency.values, unit=run.latency.unit)


def _is_a_copy(base: Side, candidate: Side) -> bool:
    """Two real runs never take the same varied times, question by question."""
    if base.latency is None or candidate.latency is None or len(base.ok) != len(candidate.ok):
        return False
    times = [
        np.nan_to_num(own) * float(MS_PER_UNIT[side.unit])
        for own, side in ((base.latency, base), (candidate.latency, candidate))
    ]
    measured = times[0][times[0] > 0]
    if (
        not len(measured)
        or measured.min() == measured.max()
        or not np.isclose(times[0].sum(), times[1].sum(), rtol=1e-9, atol=0)
    ):
        return False
    first, second = (
        np.lexsort((side.ok, own, side.question)) for own, side in zip(times, (base, candidate), strict=True)
    )
    same_results = (base.ok[first] == candidate.ok[second]) & (base.question[first] == candidate.question[second])
    return bool(same_results.all()) and np.allclose(times[0][first], times[1][second], rtol=1e-12, atol=0)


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
