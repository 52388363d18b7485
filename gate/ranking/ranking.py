"""Judging many candidates against one baseline, and ordering the decisions. Nothing here decides."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from gate.base.display import listing, shorten
from gate.base.measures import Measure
from gate.judge.decision import Decision
from gate.judge.engine import FilePath, RunLike, as_policy, decide, load_run
from gate.judge.verdict import Verdict
from gate.measure.p_values import Floats, holm, sign_flip
from gate.measure.uncertainty import ALPHA
from gate.policy.model import Policy
from gate.ranking.candidates import Candidate, RankedRun, RankingError, name_of, ranked_run, with_rows, within
from gate.readers.folder import name_order
from gate.readers.inputs import Input

VERDICTS: tuple[Verdict, ...] = ("pass", "undecided", "block")


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    baseline: str
    policy: Policy
    by: Measure | None
    """None where no candidate has anything to be ranked by."""
    candidates: Sequence[RankedRun]
    measures: Sequence[Measure]
    """All that any candidate has: the pass rate, the judged scores and costs, latency, and then the rest."""

    def __repr__(self) -> str:
        return f"<Ranking: {', '.join(f'{run.name} {run.verdict}' for run in self.candidates)}>"

    def __bool__(self) -> bool:
        return self.winner is not None

    @property
    def winner(self) -> RankedRun | None:
        return next((run for run in self.candidates if run.verdict == "pass"), None)

    @property
    def verdict(self) -> Verdict:
        """Pass if any candidate passes, and otherwise block if any blocks."""
        found = {run.verdict for run in self.candidates}
        return "pass" if "pass" in found else "block" if "block" in found else "undecided"

    @property
    def measured(self) -> list[RankedRun]:
        """Those that have the measure they are ranked by. The first is the best."""
        return self.having(self.by) if self.by else []

    @property
    def prices(self) -> list[Measure]:
        """Latency and the costs, judged or not."""
        return [measure for measure in self.measures if measure.is_price]

    def having(self, *measures: Measure) -> list[RankedRun]:
        return [run for run in self.candidates if all(measure.name in run.measures for measure in measures)]

    @cached_property
    def p_against_best(self) -> dict[str, float]:
        """Each other candidate's paired test against the best, with Holm's correction for their number."""
        if self.by is None or len(self.measured) < 2:
            return {}
        name, ids = self.by.name, self.measured[0].ids
        values = (run.in_order_of(ids, run.measures[name].by_question) for run in self.measured)
        of_the_best = next(values)
        corrected = holm(np.array([_p_value(rival - of_the_best) for rival in values]))
        return dict(zip((run.name for run in self.measured[1:]), corrected.tolist(), strict=True))

    @property
    def tied_with_best(self) -> list[str]:
        """Only those that pass, since this reads as a list to choose from."""
        return [run.name for run in self.rivals if self.p_against_best[run.name] >= ALPHA]

    @property
    def rivals(self) -> list[RankedRun]:
        """Those that were compared with the best, and pass too."""
        return [run for run in self.measured[1:] if run.verdict == "pass"]


def judge_each(
    base: Input,
    candidates: Iterable[Candidate],
    policy: Policy,
    questions: Input | None,
    by: str | None = None,
    review: Callable[[Decision], Decision] = lambda as_judged: as_judged,
) -> Iterator[RankedRun]:
    """Each is an ordinary decision. `base` remembers its prepared run, so that is prepared once."""
    ids = None
    for candidate in candidates:
        file = candidate.load() if candidate.load else None
        run = ranked_run(candidate, review(decide(base, file, with_rows(policy, candidate.rows), questions)), by, ids)
        del file  # Before the next one is read.
        ids = run.ids if ids is None else ids
        yield run


def ranked(base: Input, policy: Policy, judged: Sequence[RankedRun], by: str | None = None) -> Ranking:
    found = {name: result.measure for run in judged for name, result in run.measures.items()}
    measures = sorted(found.values(), key=_precedence)
    of_quality = [measure for measure in measures if measure.judges_quality]
    chosen = _named(by, measures) if by and measures else _first_to_differ(of_quality, judged)
    in_turn = [chosen, *of_quality] if chosen else []

    def place(run: RankedRun) -> tuple[object, ...]:
        return VERDICTS.index(run.verdict), [_shortfall(run, measure) for measure in in_turn], name_order(run.name)

    rows = name_of(policy.where.get("base", {}).values())
    name = rows if any(run.rows for run in judged) else base.name
    return Ranking(name, policy, chosen, sorted(judged, key=place), measures)


def _precedence(measure: Measure) -> tuple[object, ...]:
    return not measure.counts_passes, not measure.judges_quality, not measure.is_judged, measure.is_field, measure.name


def _named(name: str, measures: Sequence[Measure]) -> Measure:
    usable = {measure.name: measure for measure in measures if measure.better}
    if name not in usable:
        raise RankingError(
            f'The candidates cannot be ranked by "{shorten(name)}". Choose from {listing(list(usable), most=20)}, '
            "or add it to [scores] in the policy."
        )
    return usable[name]


def _first_to_differ(measures: Sequence[Measure], judged: Sequence[RankedRun]) -> Measure | None:
    """A pass rate that is the same for all, as where `ok` only says that the call worked, orders nothing."""
    for measure in measures:
        if len({run.measures[measure.name].candidate for run in judged if measure.name in run.measures}) > 1:
            return measure
    return next(iter(measures), None)


def _shortfall(run: RankedRun, measure: Measure) -> tuple[bool, Fraction]:
    result = run.measures.get(measure.name)
    return result is None, measure.worsening(result.candidate) if result else Fraction(0)


def _p_value(differences: Floats) -> float:
    differences = differences[np.isfinite(differences) & (differences != 0)]
    return float(sign_flip(differences, np.zeros(len(differences), np.intp), 1)[0])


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
    named = candidates if isinstance(candidates, Mapping) else _by_name(list(candidates), baseline)
    each = [Candidate(str(name), partial(_load_as, str(name), run)) for name, run in named.items()]
    question_set = None if questions is None else load_run("questions", questions)
    judged = judge_each(baseline, each or within(baseline, policy), policy, question_set, by)
    return ranked(baseline, policy, list(judged), by)


def _load_as(name: str, run: RunLike) -> Input:
    return replace(load_run(name, run), name=name)


def _by_name(runs: "list[RunLike]", baseline: Input) -> "dict[str, RunLike]":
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
