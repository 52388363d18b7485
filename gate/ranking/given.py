"""A ranking from paths or DataFrames."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gate.judge.engine import FilePath, RunLike, as_policy, load_run
from gate.policy.model import Policy
from gate.ranking.candidates import Candidate, within
from gate.ranking.ranking import Ranking, judge_each, ranked
from gate.readers.inputs import Input


def rank(
    base: RunLike,
    candidates: "Iterable[RunLike] | Mapping[str, RunLike]" = (),
    policy: Policy | FilePath | Mapping[str, Any] | None = None,
    *,
    questions: "RunLike | None" = None,
    by: str | None = None,
) -> Ranking:
    """Judge each candidate against one baseline, and order them: pass, undecided, block, and then by a measure.

    With no candidates, `base` holds all the runs, and the policy's `where.baseline` says which one is the baseline.
    """
    if isinstance(candidates, str | os.PathLike) or hasattr(candidates, "columns"):
        raise TypeError("candidates must be a list of runs, or a dict of them by name")
    policy = as_policy(policy)
    baseline = load_run("baseline", base)
    named = candidates if isinstance(candidates, Mapping) else _named(list(candidates), baseline)
    each = [Candidate(str(name), partial(_load_as, str(name), run)) for name, run in named.items()]
    question_set = None if questions is None else load_run("questions", questions)
    outcomes = judge_each(baseline, each or within(baseline, policy), policy, question_set, by)
    return ranked(baseline, policy, list(outcomes), by)


def _load_as(name: str, run: RunLike) -> Input:
    return replace(load_run(name, run), name=name)


def _named(runs: "list[RunLike]", baseline: Input) -> "dict[str, RunLike]":
    """A file by its path from the folder that they share, and a DataFrame by its position."""
    paths = {place: Path(run).absolute() for place, run in enumerate(runs) if isinstance(run, str | os.PathLike)}
    # `gate rank baseline.csv *.csv` names the baseline again.
    again = {place for place, path in paths.items() if os.path.realpath(path) == baseline.origin}
    shared = os.path.commonpath([path.parent for path in paths.values()]) if paths else ""
    return {
        paths[place].relative_to(shared).as_posix() if place in paths else f"candidate {place + 1}": run
        for place, run in enumerate(runs)
        if place not in again
    }
