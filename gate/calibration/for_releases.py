"""A policy that was calibrated on a rerun, made fit to judge a candidate."""

from dataclasses import replace

from gate.base.column_spec import PLACEHOLDER, ColumnSpec, for_each_side
from gate.judge.decision import Decision
from gate.policy.model import Policy


def for_releases(policy: Policy, written: Policy, reruns: Decision) -> Policy:
    """Whatever picked the rerun out goes, or a later check would judge that rerun and not its candidate.

    `written` is the policy as its file has it, before any flag or setup chose rows or columns.
    """
    if reruns.inputs["base"].sha256 != reruns.inputs["candidate"].sha256:
        return replace(policy, where=written.where)
    rerun = reruns.policy.where.get("candidate")
    where = {side: rows for side, rows in written.where.items() if (side, rows) != ("candidate", rerun)}
    standing = {spec.column for spec in for_each_side(written.columns)}

    def without_the_rerun(spec: ColumnSpec) -> ColumnSpec:
        picks_it = spec.baseline_column and spec.column not in standing
        return replace(spec, column=f"{PLACEHOLDER}CANDIDATE'S COLUMN") if picks_it else spec

    columns = {field: tuple(map(without_the_rerun, specs)) for field, specs in policy.columns.items()}
    return replace(policy, where=where, columns=columns)


def what_is_left_to_say(policy: Policy, reruns: Decision) -> str | None:
    """Of a policy for releases."""
    if policy.columns != reruns.policy.columns:
        return "It does not name the rerun's columns: write the candidate's in their place."
    if policy.where != reruns.policy.where:
        return "It does not choose the rerun's rows: give the candidate's to gate check."
    return None
