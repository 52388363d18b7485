"""All that a ranking keeps of one decision, so that many candidates take little more memory than one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.measures import LATENCY, OK, Measure
from gate.base.problems import merged
from gate.judge.decision import Decision
from gate.judge.verdict import Verdict
from gate.measure.figures import Figures
from gate.measure.p_values import Floats
from gate.ranking.candidates import Candidate
from gate.ranking.sequence import recorded_time


@dataclass(frozen=True, eq=False)
class Result:
    """One measure of one candidate: a mean, or for latency the p95."""

    measure: Measure = field(repr=False)
    base: Fraction
    candidate: Fraction
    interval: tuple[float, float] | None = None
    groups: Mapping[str, Fraction] = field(default_factory=dict, repr=False)
    """Each group's change."""
    by_question: Floats | None = field(default=None, repr=False)
    """Only for a measure that the candidates may be ranked by."""

    @property
    def change(self) -> Fraction:
        return self.candidate - self.base

    @property
    def worst_group(self) -> str | None:
        """The group that lost the most, if any lost."""
        losses = {name: self.measure.worsening(change) for name, change in self.groups.items()}
        worst = max(losses, key=losses.__getitem__, default=None)
        return worst if worst is not None and losses[worst] > 0 and len(losses) > 1 else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    name: str
    verdict: Verdict
    headline: str = field(repr=False)
    reasons: list[str]
    problems: list[str] = field(repr=False)
    """What stands between it and a pass, each with its remedy."""
    sha256: str | None = field(repr=False)
    rows: Mapping[str, str] = field(repr=False)
    times: tuple[datetime | None, datetime | None] = field(repr=False)
    """As the baseline and the candidate record them."""
    measures: Mapping[str, Result] = field(default_factory=dict, repr=False)
    """Empty, and what follows None, where the runs cannot be compared."""
    regressions: int | None = None
    fixes: int | None = None
    ids: pa.Array | None = field(default=None, repr=False)
    moves: NDArray[np.int8] | None = field(default=None, repr=False)
    """For each of `ids`: 1 if it was fixed, -1 if it regressed, and otherwise 0."""

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def in_order_of(self, ids: pa.Array, values: NDArray[np.floating | np.int8] | None) -> Floats:
        """Its values for another outcome's questions, with NaN for those that it lacks."""
        assert values is not None
        if ids is self.ids:
            return values.astype(float)
        return np.asarray(pa.array(values).take(pc.index_in(ids, self.ids)).to_numpy(zero_copy_only=False), float)


def outcome_of(candidate: Candidate, decision: Decision, by: str | None, known_ids: pa.Array | None) -> Outcome:
    """`known_ids` are an earlier outcome's, which this one shares if it has the same."""
    stopping = merged(problem for problem in decision.problems if decision.verdict != "pass")
    outcome = Outcome(
        name=candidate.name,
        verdict=decision.verdict,
        headline=decision.headline,
        reasons=decision.reasons,
        problems=[f"{str(problem).removesuffix('.')}. {problem.remedy}" for problem in stopping],
        sha256=decision.inputs["candidate"].sha256,
        rows=candidate.rows,
        times=(recorded_time(decision.run("base")), recorded_time(decision.run("candidate"))),
    )
    if decision.figures is None:
        return outcome
    paired = decision.figures.paired
    averaged = [*([OK] if paired.has_pass_rates else []), *(own.measure for own in decision.measures.values())]
    results = [*(_mean(decision.figures, measure, by) for measure in averaged), _latency(decision.figures)]
    return replace(
        outcome,
        measures={result.measure.name: result for result in results if result},
        regressions=int(paired.regressed.sum()),
        fixes=int(paired.fixed.sum()),
        ids=known_ids if known_ids is not None and paired.ids.equals(known_ids) else paired.ids,
        moves=paired.fixed.astype(np.int8) - paired.regressed,
    )


def _mean(figures: Figures, measure: Measure, by: str | None) -> Result:
    means, estimate = figures.means(measure), figures.estimates(measure).overall
    return Result(
        measure,
        means.overall.base,
        means.overall.candidate,
        (estimate.low, estimate.high),
        {group.name: group.change for group in means.groups},
        figures.pair(measure).candidate.means if measure.is_judged or measure.name == by else None,
    )


def _latency(figures: Figures) -> Result | None:
    paired = figures.paired
    before, after = map(figures.p95, paired.sides)
    if before is None or after is None:
        return None
    values = paired.candidate.values[LATENCY]
    totals = np.bincount(paired.candidate.question, values.approximate(values.numbers), len(paired))
    return Result(figures.latency, before, after, by_question=totals / paired.trials)
