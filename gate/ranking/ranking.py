"""Ordering the gate's decisions on many candidates. Nothing here decides."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from gate.base.display import listing, shorten
from gate.base.measures import Measure
from gate.judge.decision import Decision
from gate.judge.engine import decide
from gate.judge.verdict import Verdict
from gate.measure.p_values import Floats, holm
from gate.measure.sign_flip import sign_flip
from gate.measure.uncertainty import ALPHA
from gate.policy.model import Policy
from gate.ranking.candidates import Candidate, RankingError, name_of, with_rows
from gate.ranking.outcome import Outcome, outcome_of
from gate.readers.folder import name_order
from gate.readers.inputs import Input

VERDICTS: tuple[Verdict, ...] = ("pass", "undecided", "block")


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    baseline: str
    policy: Policy
    by: Measure | None
    """None where no candidate has anything to be ranked by."""
    candidates: Sequence[Outcome]
    measures: Sequence[Measure]
    """All that any candidate has: the pass rate, the judged scores and costs, latency, and then the rest."""

    def __repr__(self) -> str:
        return f"<Ranking: {', '.join(f'{own.name} {own.verdict}' for own in self.candidates)}>"

    def __bool__(self) -> bool:
        return self.winner is not None

    @property
    def winner(self) -> Outcome | None:
        return next((own for own in self.candidates if own.verdict == "pass"), None)

    @property
    def verdict(self) -> Verdict:
        """Pass if any candidate passes, and otherwise block if any blocks."""
        found = {own.verdict for own in self.candidates}
        return "pass" if "pass" in found else "block" if "block" in found else "undecided"

    @property
    def measured(self) -> list[Outcome]:
        """Those that have the measure they are ranked by. The first is the best."""
        return self.having(self.by) if self.by else []

    @property
    def prices(self) -> list[Measure]:
        """Latency and the costs, judged or not."""
        return [own for own in self.measures if own.is_price]

    def having(self, *measures: Measure) -> list[Outcome]:
        return [own for own in self.candidates if all(measure.name in own.measures for measure in measures)]

    @cached_property
    def p_against_best(self) -> dict[str, float]:
        """Each other candidate's paired test against the best, with Holm's correction for their number."""
        if self.by is None or len(self.measured) < 2:
            return {}
        name, ids = self.by.name, self.measured[0].ids
        values = (own.in_order_of(ids, own.measures[name].by_question) for own in self.measured)
        of_the_best = next(values)
        corrected = holm(np.array([_p_value(own - of_the_best) for own in values]))
        return dict(zip((own.name for own in self.measured[1:]), corrected.tolist(), strict=True))

    @property
    def tied_with_best(self) -> list[str]:
        """Only those that pass, since this reads as a list to choose from."""
        return [own.name for own in self.rivals if self.p_against_best[own.name] >= ALPHA]

    @property
    def rivals(self) -> list[Outcome]:
        """Those that were compared with the best, and pass too."""
        return [own for own in self.measured[1:] if own.verdict == "pass"]


def judge_each(
    base: Input,
    candidates: Iterable[Candidate],
    policy: Policy,
    questions: Input | None,
    by: str | None = None,
    review: Callable[[Decision], Decision] = lambda as_judged: as_judged,
) -> Iterator[Outcome]:
    """Each is an ordinary decision. `base` remembers its prepared run, so that is prepared once."""
    ids = None
    for candidate in candidates:
        file = candidate.load() if candidate.load else None
        outcome = outcome_of(
            candidate, review(decide(base, file, with_rows(policy, candidate.rows), questions)), by, ids
        )
        del file  # Before the next one is read.
        ids = outcome.ids if ids is None else ids
        yield outcome


def ranked(base: Input, policy: Policy, outcomes: Sequence[Outcome], by: str | None = None) -> Ranking:
    found = {name: result.measure for own in outcomes for name, result in own.measures.items()}
    measures = sorted(found.values(), key=_precedence)
    of_quality = [measure for measure in measures if measure.judges_quality]
    chosen = _named(by, measures) if by and measures else _first_to_differ(of_quality, outcomes)
    in_turn = [chosen, *of_quality] if chosen else []

    def place(own: Outcome) -> tuple[object, ...]:
        return VERDICTS.index(own.verdict), [_shortfall(own, measure) for measure in in_turn], name_order(own.name)

    rows = name_of(policy.where.get("base", {}).values())
    name = rows if any(own.rows for own in outcomes) else base.name
    return Ranking(name, policy, chosen, sorted(outcomes, key=place), measures)


def _precedence(measure: Measure) -> tuple[object, ...]:
    return not measure.counts_passes, not measure.judges_quality, not measure.is_judged, measure.is_field, measure.name


def _named(name: str, measures: Sequence[Measure]) -> Measure:
    usable = {measure.name: measure for measure in measures if measure.better}
    if name not in usable:
        raise RankingError(
            f'The candidates cannot be ranked by "{shorten(name)}". Choose from {listing(list(usable), most=20)}, '
            "or say in the policy which way that score is better."
        )
    return usable[name]


def _first_to_differ(measures: Sequence[Measure], outcomes: Sequence[Outcome]) -> Measure | None:
    """A pass rate that is the same for all, as where `ok` only says that the call worked, orders nothing."""
    for measure in measures:
        if len({own.measures[measure.name].candidate for own in outcomes if measure.name in own.measures}) > 1:
            return measure
    return next(iter(measures), None)


def _shortfall(outcome: Outcome, measure: Measure) -> tuple[bool, Fraction]:
    result = outcome.measures.get(measure.name)
    return result is None, measure.worsening(result.candidate) if result else Fraction(0)


def _p_value(differences: Floats) -> float:
    differences = differences[np.isfinite(differences) & (differences != 0)]
    return float(sign_flip(differences, np.zeros(len(differences), np.intp), 1)[0])
