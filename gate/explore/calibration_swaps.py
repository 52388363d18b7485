"""Pairs of runs that differ by chance alone, made by swapping the two sides of questions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from gate.cells import Codes, Mask
from gate.exact import MS_PER_UNIT
from gate.paired import Paired, Side


@dataclass(frozen=True, eq=False)
class _Trials:
    """One run's trials in the order of their questions, which lines them up with the other run's."""

    question: Codes
    ok: Mask
    unscored: Mask
    latency: NDArray[np.float64] | None


class Swapper:
    def __init__(self, paired: Paired) -> None:
        self.paired = paired
        self._unit = min((side.unit for side in paired.sides), key=MS_PER_UNIT.__getitem__)
        self._base, self._candidate = (_lined_up(side, self._unit) for side in paired.sides)

    def draws(self, count: int, seed: int) -> Iterator[Paired]:
        random, questions = np.random.default_rng(seed), len(self.paired)
        # Coins go to the questions in the order of their ids, so that row order cannot change the estimate.
        rank = np.argsort(self.paired.id_order(np.arange(questions)))
        for _ in range(count):
            yield self.swapped(random.integers(0, 2, questions, dtype=bool)[rank])

    def swapped(self, questions: Mask) -> Paired:
        """A question's trials move together, each with its latency. Leaks are left out: they are never noise."""
        base, candidate = self._base, self._candidate
        moved = questions[base.question]
        ok, unscored = _traded(base.ok, candidate.ok, moved), _traded(base.unscored, candidate.unscored, moved)
        latency: tuple[NDArray[np.float64] | None, NDArray[np.float64] | None] = None, None
        if base.latency is not None and candidate.latency is not None:
            latency = _traded(base.latency, candidate.latency, moved)
        # A gap moves as a gap, and counts against whichever run is now the candidate.
        return replace(
            self.paired,
            base=Side(base.question, ok[0] | unscored[0], None, latency[0], self._unit),
            candidate=Side(base.question, ok[1] & ~unscored[1], None, latency[1], self._unit),
        )


def _traded(first: np.ndarray, second: np.ndarray, moved: Mask) -> tuple[np.ndarray, np.ndarray]:
    # On the bits, because np.where branches, which is several times slower on coin tosses.
    bits = f"u{first.itemsize}"
    difference = (first.view(bits) ^ second.view(bits)) * moved
    return (first.view(bits) ^ difference).view(first.dtype), (second.view(bits) ^ difference).view(first.dtype)


def _lined_up(side: Side, unit: str) -> _Trials:
    order = np.argsort(side.question, kind="stable")
    latency = None if side.latency is None else _converted(side.latency[order], side.unit, unit)
    return _Trials(side.question[order], side.ok[order], side.unscored(order), latency)


def _converted(values: NDArray[np.float64], unit: str, finer: str) -> NDArray[np.float64]:
    if unit == finer:
        return values
    # By way of the decimal that was written: as floats, 1.005 * 1000 is not 1005.
    factor = int(MS_PER_UNIT[unit] / MS_PER_UNIT[finer])
    distinct, codes = np.unique(values, return_inverse=True)
    return np.array([float(Decimal(str(value)) * factor) for value in distinct.tolist()])[codes]
