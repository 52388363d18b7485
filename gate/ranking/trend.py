"""Runs that have an order, from first to last."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from gate.base.measures import Measure
from gate.measure.p_values import Floats
from gate.ranking.candidates import RankedRun
from gate.ranking.ranking import Ranking
from gate.ranking.sequence import in_sequence

_FEWEST_RUNS = 3
_MOVES = {-1: "worse", 0: "same", 1: "better"}


@dataclass(frozen=True)
class Flipping:
    question: str
    flips: int
    moves: list[str]
    """In each run, against the baseline."""


@dataclass(frozen=True, eq=False)
class Trend:
    runs: dict[str, RankedRun | None]
    """None is the baseline, where it has a place among them."""
    first: RankedRun

    def values(self, measure: Measure) -> dict[str, Fraction]:
        base = self.first.measures[measure.name].base
        return {name: base if run is None else run.measures[measure.name].candidate for name, run in self.runs.items()}

    @cached_property
    def flips(self) -> Floats:
        """For each question, how often its result differs from that of the run before."""
        moves = (self._moves(run, self.first.ids) for run in self.runs.values())
        return np.asarray(sum(np.abs(after - before) > 0 for before, after in pairwise(moves)))

    @property
    def restless(self) -> int:
        return int((self.flips >= 2).sum())

    def flipping(self, most: int) -> list[Flipping]:
        """The questions that changed twice or more, the most restless first."""
        assert self.first.ids is not None
        restless = pa.table({"id": self.first.ids, "flips": self.flips}).filter(self.flips >= 2)
        worst = restless.sort_by([("flips", "descending"), ("id", "ascending")])[:most]
        moves = np.array([self._moves(run, worst["id"].combine_chunks()) for run in self.runs.values()]).T
        return [
            Flipping(row["id"], row["flips"], [_MOVES.get(move, "left out") for move in by_run])
            for row, by_run in zip(worst.to_pylist(), moves.tolist(), strict=True)
        ]

    @staticmethod
    def _moves(run: RankedRun | None, ids: pa.Array) -> Floats:
        return np.zeros(len(ids)) if run is None else run.in_order_of(ids, run.moves)


def trend_of(ranking: Ranking, measure: Measure) -> Trend | None:
    """Of the runs that have this measure. None where they have no order, as in a sweep."""
    runs = {run.name: run for run in ranking.having(measure)}
    if not runs:
        return None
    first, times = next(iter(runs.values())), {name: run.times[1] for name, run in runs.items()}
    order = in_sequence({ranking.baseline: first.times[0]} | times) or in_sequence(times) or []
    return Trend({name: runs.get(name) for name in order}, first) if len(order) >= _FEWEST_RUNS else None
