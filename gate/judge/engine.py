"""From files to a decision: read, validate, pair, measure, judge."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from gate.base.names import FIELDS
from gate.base.problems import Problem
from gate.judge.coverage import coverage_problems
from gate.judge.decision import Decision, Identified
from gate.judge.open_changes import open_changes
from gate.judge.review import ReviewSummary
from gate.judge.verdict import apply_rules, unjudged_quality
from gate.measure.clear_changes import clear_changes
from gate.measure.figures import Figures
from gate.pairing import conditions, inventory_problems
from gate.pairing.corrections import corrected, unproven_leak
from gate.pairing.doubts import find_doubts
from gate.pairing.identity import build_index
from gate.pairing.inventory import take_inventory
from gate.pairing.matching import pair
from gate.pairing.optional import with_optional_scores
from gate.pairing.placing import Placed, place
from gate.pairing.scales import scale_problems
from gate.pairing.table import Paired
from gate.pairing.unjudged import with_unjudged_measures
from gate.policy.file import load_policy, policy_from
from gate.policy.model import Policy
from gate.readers.inputs import Input, load_frame, load_path
from gate.readers.reviews_file import Reviews, load_reviews
from gate.runs import run_problems
from gate.runs.column_problems import no_result, no_unit
from gate.runs.columns import lookup
from gate.runs.run import Run
from gate.runs.sources import Sources, read_sources
from gate.runs.withholding import Withholding

if TYPE_CHECKING:
    import pandas as pd

FilePath: TypeAlias = str | os.PathLike[str]
RunLike: TypeAlias = "FilePath | pd.DataFrame"


def compare(
    base: RunLike,
    candidate: "RunLike | None" = None,
    policy: Policy | FilePath | Mapping[str, Any] | None = None,
    *,
    questions: "RunLike | None" = None,
    reviews: "RunLike | None" = None,
) -> Decision:
    """From paths or DataFrames."""
    given = {"baseline": base, "candidate": candidate, "questions": questions}
    given = {role: run for role, run in given.items() if run is not None or role == "baseline"}
    with ThreadPoolExecutor() as pool:
        standing = None if reviews is None else pool.submit(load_reviews, reviews)
        files = dict(zip(given, pool.map(load_run, given, given.values()), strict=True))
        decision = decide(files["baseline"], files.get("candidate"), as_policy(policy), files.get("questions"))
    return reviewed(decision, standing.result()) if standing else decision


def decide(base: Input, candidate: Input | None, policy: Policy, questions: Input | None = None) -> Decision:
    sources = read_sources(base, candidate, questions, policy.plan)
    runs = [source.run for source in sources.by_role.values() if source.run is not None]
    identified = Identified(sources, *build_index(runs, sources.withholding))
    if sides := identified.sides:
        both = sides["base"], sides["candidate"]
        identified = identified.with_runs(with_optional_scores(identified.index, both, policy.plan))
    return _decide(identified, policy)


def reviewed(as_judged: Decision, reviews: Reviews) -> Decision:
    """The same files and policy, after these corrections."""
    identified, policy = as_judged.identified, as_judged.policy
    assert identified is not None and as_judged.review is None
    runs = identified.sides
    placed = place(reviews, runs, as_judged.run_hashes, identified.hashes) if runs else Placed.nowhere()
    new = {run: corrected(run, placed.standing.on(side), policy.plan) for side, run in runs.items()}
    problems = [*filter(None, [reviews.problem]), *placed.problems]
    if placed.unproven.any():
        candidate = new[runs["candidate"]]
        new[runs["candidate"]] = replace(candidate, leaks=replace(candidate.leaks, unproven=placed.unproven))
        problems.append(unproven_leak(candidate, placed.unproven))
    after = identified.with_runs(new)
    is_unchanged = after is identified and not problems
    decision = as_judged if is_unchanged else _decide(replace(after, problems=[*after.problems, *problems]), policy)
    paired = as_judged.shown.paired if as_judged.shown else None
    summary = ReviewSummary(reviews, placed, identified.index.ids, as_judged.verdict, as_judged.reasons, paired)
    return replace(decision, review=summary)


def _decide(identified: Identified, policy: Policy) -> Decision:
    sources, index = identified.sources, identified.index
    runs = {role: source.run for role, source in sources.by_role.items() if source.run is not None}
    compared = [run for role, run in runs.items() if role != "questions"]
    inventory = take_inventory(compared, index, policy.plan) if "candidate" in runs else []
    withholding = sources.withholding.doubting(find_doubts(inventory, index))
    sources, index = replace(sources, withholding=withholding), replace(index, withholding=withholding)
    pairing = pair(
        index, runs, policy.allowance, fill_gaps=policy.counting.fill_gaps, leak_rule_on="leak" in policy.rules
    )
    if (paired := pairing.paired) is not None:
        paired = with_unjudged_measures(replace(paired, withholding=withholding), inventory, policy.ignore, withholding)
    found = [policy.problem, *sources.problems, *_no_results(compared, paired, withholding)]
    found += [*_in_the_runs(sources, runs, policy), *identified.problems, *pairing.problems]
    if pairing.group_sizes is not None:
        found += coverage_problems(pairing.group_sizes, policy)
    if inventory:
        found += inventory_problems.open_columns(inventory, compared, policy.plan, withholding)
    problems = tuple(dict.fromkeys(filter(None, found)))
    if paired is not None:
        stopping = tuple(problem for problem in problems if problem.stops_pass)
        paired = replace(paired, unaccounted=stopping)
    if paired is None or any(problem.fatal for problem in problems):
        rules = apply_rules(policy, None, runs.get("candidate"))
        decision = Decision(policy, rules, None, problems, pairing=replace(pairing, paired=paired))
    else:
        decision = judge(paired, policy)
        unmeasured = {rule.needs: rule for rule in decision.rules_that("not_measured")}
        causes = [problem for problem in problems if not problem.stops_pass and problem.field in unmeasured]
        explained = {problem.field for problem in (*decision.problems, *causes)}
        for field in (field for field, rule in unmeasured.items() if rule.absent and field not in explained):
            causes += inventory_problems.missing_data(inventory, compared, field, withholding)
        decision = replace(decision, problems=(*decision.problems, *causes))
    return replace(
        decision, inputs=sources.by_role, inventory=inventory, withholding=withholding, identified=identified
    )


def judge(paired: Paired, policy: Policy) -> Decision:
    """For a table that is already known to be sound."""
    figures = Figures(paired, policy.counting)
    figures.prepare_scores()
    rules, changes = apply_rules(policy, figures, paired), clear_changes(figures)
    still_open = open_changes(changes, figures, policy)
    problems = (*paired.unaccounted, *unjudged_quality(policy, figures), *(own.problem(policy) for own in still_open))
    return Decision(policy, rules, figures, problems, clear_changes=changes, open_changes=still_open)


def as_policy(policy: Policy | FilePath | Mapping[str, Any] | None) -> Policy:
    if isinstance(policy, Mapping):
        return policy_from(policy)
    return policy if isinstance(policy, Policy) else Policy() if policy is None else load_policy(policy)


def load_run(role: str, source: "RunLike | None") -> Input:
    if isinstance(source, str | os.PathLike):
        return load_path(source)
    if source is None or not hasattr(source, "columns"):
        raise TypeError(f"{role} must be a path or a DataFrame; for rows, use pandas.DataFrame(rows)")
    return load_frame(role, source)


def _no_results(runs: Sequence[Run], paired: Paired | None, withholding: Withholding) -> Iterator[Problem]:
    """Runs that hold only scores are compared, and shown. They need `ok` only while no score is judged."""
    has_figures = paired is not None and any(not measure.is_field for measure in paired.measures)
    for run in runs:
        is_scored = any(measure.table == "scores" for measure in run.scores) and all(own.ok is None for own in runs)
        if run.ok is None and not is_scored and "ok" not in {*run.columns.rivals, *run.columns.absent}:
            yield replace(no_result(run, withholding), fatal=not has_figures, stops_pass=has_figures)


def _in_the_runs(sources: Sources, runs: Mapping[str, Run], policy: Policy) -> Iterator[Problem]:
    for role, run in runs.items():
        yield from run_problems.find(run, policy.plan, sources.withholding, questions_only=role == "questions")
    for role in ("base", "candidate"):
        yield from conditions.mixed_conditions(runs[role], sources.withholding) if role in runs else ()
    if len(runs) < len(sources.by_role):
        return
    yield from conditions.differing_conditions(runs["base"], runs["candidate"], sources.withholding)
    bounded = [rule.measure for rule in policy.scores if policy.rules[rule.name]["ceiling"] is not None]
    yield from scale_problems(runs["base"], runs["candidate"], bounded)
    has_a_ceiling = "latency_ceiling" in policy.rules
    yield from no_unit(runs["base"], runs["candidate"], sources.withholding, has_a_ceiling=has_a_ceiling)
    nowhere = [
        f'{field} = "{column}"'
        for field, specs in policy.columns.items()
        for spec in specs
        for column in filter(None, (spec.baseline_column, spec.column))
        if field in FIELDS and field != "ok" and not any(lookup(run.table.data, column) for run in runs.values())
    ]
    if nowhere:
        message, remedy = "the policy names columns that no file has", "Correct the name under [columns]."
        yield Problem("unknown_column", "", message, remedy, count=len(nowhere), examples=tuple(nowhere))
