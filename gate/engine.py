"""From files to a decision: read, validate, pair, measure, judge."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from gate import conditions, split
from gate.cells import YES
from gate.columns import lookup
from gate.decision import Decision, Source
from gate.display import shorten
from gate.inputs import Input, load_frame, load_path, unreadable
from gate.metrics import Figures
from gate.paired import Paired
from gate.pairing import pair
from gate.policy import Policy
from gate.policy_file import load_policy
from gate.problems import Problem, UnreadableError
from gate.rules import RULES
from gate.rules.definition import RuleResult, not_measured, result_of
from gate.rules.questions import confirmed_leak
from gate.run import Run, read_run
from gate.verdict import OFF, apply_rules

if TYPE_CHECKING:
    import pandas as pd

FilePath: TypeAlias = str | os.PathLike[str]
RunLike: TypeAlias = "FilePath | pd.DataFrame"


def compare(
    base: RunLike,
    candidate: "RunLike | None" = None,
    policy: Policy | FilePath | None = None,
    *,
    questions: "RunLike | None" = None,
) -> Decision:
    """Judge a candidate run against a baseline. Bad input gives an undecided result with problems, not an error.

    With no candidate, `base` holds both runs.
    """
    if not isinstance(policy, Policy):
        policy = Policy() if policy is None else load_policy(policy)
    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(_load, ("baseline", "candidate", "questions"), (base, candidate, questions))
    if first is None:
        raise TypeError("base must be a path or a DataFrame")
    return decide(first, others[0], policy, others[1])


def decide(base: Input, candidate: Input | None, policy: Policy, questions: Input | None = None) -> Decision:
    files = _roles(base, candidate, policy)
    if questions is not None:
        where = policy.where.get("both", {}).items()
        own = {name: value for name, value in where if questions.table and lookup(questions.table.data, name)}
        files["questions"] = _selected(questions, own)
    with ThreadPoolExecutor() as pool:
        inputs = dict(zip(files, pool.map(lambda role: _read(files[role], role, policy), files), strict=True))
    runs = {role: source.run for role, source in inputs.items() if source.run is not None}
    pairing = pair(runs.get("base"), runs.get("candidate"), runs.get("questions"), policy)
    found = [
        policy.problem,
        *(file.problem for file in files.values()),
        *(problem for run in runs.values() for problem in run.problems),
        *_across_files(inputs, runs, policy),
        *_same_run_twice(base, candidate, runs, policy),
        *pairing.problems,
    ]
    problems = tuple(dict.fromkeys(filter(None, found)))
    if pairing.paired is None or any(problem.fatal for problem in problems):
        return Decision(policy, _rules_without_rates(runs.get("candidate"), policy), None, problems, inputs, pairing)
    decision = judge(pairing.paired, policy)
    needed = {RULES[rule.name].needs for rule in decision.rules_that("not_measured")}
    return replace(decision, problems=tuple(problem for problem in problems if problem.field in needed), inputs=inputs)


def judge(paired: Paired, policy: Policy) -> Decision:
    """The rules alone, on a table that is already known to be sound."""
    figures = Figures(paired, policy)
    return Decision(policy, apply_rules(figures), figures)


def _load(role: str, source: "RunLike | None") -> Input | None:
    if source is None:
        return None
    if isinstance(source, str | os.PathLike):
        return load_path(source)
    if not hasattr(source, "columns"):
        raise TypeError(f"{role} must be a path or a DataFrame; for rows, use pandas.DataFrame(rows)")
    return load_frame(role, source)


def _roles(base: Input, candidate: Input | None, policy: Policy) -> dict[str, Input]:
    files = {"baseline": base, "candidate": candidate or base}
    if candidate is None and base.table and split.is_paired(base.table):
        files = {side: replace(base, table=split.paired_side(base.table, side, policy.columns)) for side in files}
    elif candidate is None and base.table and not policy.where.keys() >= files.keys():
        refused = replace(base, table=None, problem=split.which_runs(base.name, base.table))
        return {"base": refused, "candidate": refused}
    # Problems name their file, so the two need different names.
    if files["baseline"].name == files["candidate"].name and (candidate or base.table):
        marks = {side: shorten(", ".join(policy.where.get(side, {}).values()), 40) for side in files}
        marks = marks if all(marks.values()) and len(set(marks.values())) == 2 else {side: side for side in files}
        files = {side: _renamed(file, f"{file.name} ({marks[side]})") for side, file in files.items()}
    before, after = (_selected(file, policy.rows_of(side)) for side, file in files.items())
    return {"base": before, "candidate": after}


def _renamed(file: Input, name: str) -> Input:
    return replace(file, name=name, problem=file.problem and replace(file.problem, file=name))


def _selected(file: Input, where: Mapping[str, str]) -> Input:
    try:
        return replace(file, table=file.table and split.selection(file.table, where))
    except UnreadableError as error:
        return unreadable(file.name, error, file.sha256)


def _read(file: Input, role: str, policy: Policy) -> Source:
    if file.table is None:
        return Source(file.name, file.sha256, None)
    run = read_run(file.name, file.table, policy.columns, questions_only=role == "questions")
    return Source(file.name, file.sha256, run, conditions.read_facts(run))


def _across_files(inputs: Mapping[str, Source], runs: Mapping[str, Run], policy: Policy) -> Iterator[Problem]:
    for role in ("base", "candidate"):
        yield from conditions.mixed_conditions(inputs[role].name, inputs[role].facts)
    if len(runs) < len(inputs):
        return
    yield from conditions.differing_conditions(inputs["base"].facts, inputs["candidate"].facts)
    nowhere = [
        f'{field} = "{spec.column}"'
        for field, spec in policy.columns.items()
        if field != "ok" and not any(field in run.columns.mapped for run in runs.values())
    ]
    if nowhere:
        message, remedy = "the policy names columns that no file has", "Correct the name under [columns]."
        yield Problem("unknown_column", "", message, remedy, len(nowhere), tuple(nowhere))


def _same_run_twice(base: Input, candidate: Input | None, runs: Mapping[str, Run], policy: Policy) -> Iterator[Problem]:
    if base.table is None or "base" not in runs or "candidate" not in runs:
        return
    one_file = candidate is None and not split.is_paired(base.table)
    # Without latencies, a deterministic system may well write the same bytes twice.
    if one_file or (candidate and candidate.sha256 == base.sha256 and runs["base"].is_timed):
        before, after = (split.chosen_rows(base.table, policy.rows_of(side)) for side in ("baseline", "candidate"))
        if (before & after).any():
            message = "the baseline and the candidate are the same rows of the same bytes"
            yield Problem("same_run", base.name, message, "Give the candidate's own run: this is one run, twice.")


def _rules_without_rates(candidate: Run | None, policy: Policy) -> tuple[RuleResult, ...]:
    """A confirmed leak blocks even where nothing can be compared."""
    outcomes = dict.fromkeys(policy.off, OFF) | dict.fromkeys(policy.rules, not_measured("the runs cannot be compared"))
    if candidate is not None and candidate.leak is not None and (leaked := candidate.leak == YES).any():
        outcomes["leak"] = confirmed_leak(list(dict.fromkeys(candidate.name_rows(leaked))), candidate.count_ids(leaked))
    return tuple(result_of(rule, outcomes[name]) for name, rule in RULES.items() if name in outcomes)
