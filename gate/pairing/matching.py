"""Two runs to one paired table, or to the reasons why they cannot be compared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from gate.base.display import shorten
from gate.base.measures import LATENCY, Measure, Values
from gate.base.problems import Problem
from gate.pairing.identity import Index
from gate.pairing.leaving_out import Allowance, Outside, leave_out
from gate.pairing.optional import lack_the_score
from gate.pairing.question_fields import merge_fields
from gate.pairing.table import Paired, Side
from gate.pairing.tool_checks import grading_problems
from gate.pairing.tool_directions import direction_problems
from gate.pairing.unpaired import unpaired
from gate.runs.cells import Mask
from gate.runs.numbers import ambiguous_scores
from gate.runs.run import Run, share_a_latency_column
from gate.runs.sources import ONE_RUN_TWICE

RERUN_KINDS = frozenset({"unscored", "unpaired", "not_run"})
"""The problems that running some questions again would settle."""


@dataclass(frozen=True, eq=False)
class Pairing:
    problems: list[Problem]
    group_sizes: Mapping[str, int] | None = None
    paired: Paired | None = None
    """Every question that any file names. It is fit to judge only if no problem is fatal."""
    to_rerun: Mask | None = None


def pair(
    index: Index, runs: Mapping[str, Run], allowance: Allowance, *, fill_gaps: bool, leak_rule_on: bool
) -> Pairing:
    """Reports on whichever files could be read, so that one round of fixes is enough."""
    base, candidate, questions = map(runs.get, ("base", "candidate", "questions"))
    whole, outside = index, Outside()
    if base in index.questions and candidate in index.questions:
        excused, outside = leave_out(index, base, candidate, allowance, leak_rule_on=leak_rule_on)
        index = replace(index, excused=excused)
    problems = list(outside.problems)
    to_rerun = np.zeros(len(index.ids), bool)
    for run in (base, candidate):
        if run is None or run not in index.questions:
            continue
        if not fill_gaps:
            unscored = index.having(run, run.still_unscored)
            to_rerun |= unscored
            remedy = (
                "Score them again or by review. Or, in the policy, leave a few out with max_gaps, "
                'or count each against the candidate with unscored = "worst-case".'
            )
            remedy = " ".join(filter(None, [run.table.why_unscored, remedy]))
            problems += index.report(unscored, "unscored", run.name, "with no score (blank, error or skip)", remedy)
    if base not in index.questions or candidate not in index.questions:
        return Pairing(problems)
    problems += [problem for measure in base.scores for problem in _score_gaps(index, (base, candidate), measure)]
    present = {run: index.rows_per_question(run) for run in index.questions}
    to_rerun |= (present[base] == 0) | (present[candidate] == 0)
    problems += _unpaired(index, present, base, candidate)
    if questions in index.questions:
        problems += _against_question_set(
            whole, present[questions] > 0, present[base] + present[candidate] > 0, questions
        )
    problems += grading_problems(index, base, candidate, leak_rule_on=leak_rule_on)
    problems += direction_problems(base, candidate, index.withholding)
    fields = merge_fields(index)
    counted = fields.group >= 0 if index.excused is None else (fields.group >= 0) & ~index.excused
    sizes = np.bincount(fields.group[counted], minlength=len(fields.group_names))
    problems += fields.problems
    group_sizes = {name: int(size) for name, size in zip(fields.group_names, sizes, strict=True) if size}
    if (base.ok is None) != (candidate.ok is None):
        return Pairing(problems, group_sizes)
    paired = Paired(
        ids=index.shown_ids,
        group=fields.group,
        group_names=fields.group_names,
        has_groups=fields.has_groups,
        critical=fields.critical,
        base=Side(
            role="base", question=index.questions[base], values=_comparable(base, candidate), leak=base.leak, run=base
        ),
        candidate=Side(
            role="candidate",
            question=index.questions[candidate],
            values=_comparable(candidate, base),
            leak=candidate.leak,
            run=candidate,
        ),
    )
    paired = replace(paired, outside=outside)
    if index.excused is not None and not index.excused.all():
        paired, to_rerun = paired.keep(~index.excused), to_rerun[~index.excused]
    if _is_a_copy(paired):
        message = f"it has the results of {base.name}, and every one of its latencies"
        problems.append(Problem("same_run", candidate.name, message, ONE_RUN_TWICE))
    return Pairing(problems, group_sizes, paired, to_rerun)


def _comparable(run: Run, other: Run) -> dict[Measure, Values]:
    return {measure: own for measure, own in run.values.items() if own.unit or share_a_latency_column(run, other)}


def _score_gaps(index: Index, runs: tuple[Run, Run], measure: Measure) -> Iterator[Problem]:
    for run in runs:
        if not (column := run.columns.one(measure.key)) or not (rows := run.scores[measure].missing).any():
            continue
        questions, remedy = index.having(run, rows), "Score them again."
        message = f"with no {'value' if column.spec.test else 'number'} for {shorten(measure.name, 60)}"
        if not column.spec.test and ambiguous_scores(column.values, run.table.comma_locale).any():
            message += ", where a comma or dot could mark either thousands or decimals"
            remedy = "Write them as 1200 or as 1.2."
        elif measure.judges_quality and (questions & lack_the_score(index, runs, measure)).any():
            remedy += " Only if it does not apply to those that are blank in both runs, give the score optional = true."
        if column.spec.test in ("equals", "one_of"):
            remedy += ' Only if a blank or such a word is a plain no, list it, as in otherwise = [""].'
        for problem in index.report(questions, "score_gap", run.name, message, remedy):
            yield replace(problem, field=measure.key, fatal=False)


def _is_a_copy(paired: Paired) -> bool:
    """Two real runs never take the same varied times, question by question."""
    base, candidate = paired.sides
    if LATENCY not in base.values or LATENCY not in candidate.values or len(base) != len(candidate):
        return False
    before, after = (own.approximate(own.filled(0)) for own in (base.values[LATENCY], candidate.values[LATENCY]))
    if not np.isclose(before.sum(), after.sum(), rtol=1e-9, atol=0) or len(np.unique(before[before > 0])) < 2:
        return False
    first, second = np.lexsort((base.ok, before, base.question)), np.lexsort((candidate.ok, after, candidate.question))
    same_results = (base.ok[first] == candidate.ok[second]) & (base.question[first] == candidate.question[second])
    same_scores = (
        np.array_equal(own.numbers[first], candidate.values[measure].numbers[second], equal_nan=True)
        for measure, own in base.values.items()
        if measure.table
    )
    return (
        bool(same_results.all()) and all(same_scores) and np.allclose(before[first], after[second], rtol=1e-12, atol=0)
    )


def _unpaired(index: Index, present: dict[Run, np.ndarray], base: Run, candidate: Run) -> Iterator[Problem]:
    yield from unpaired(index, base, candidate)
    yield from unpaired(index, candidate, base)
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
