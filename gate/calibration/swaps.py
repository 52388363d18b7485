"""Pairs of runs that differ by chance alone, made by swapping the two sides of questions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gate.base.measures import Values
from gate.pairing.table import Paired, Side
from gate.runs.cells import Mask


class Swapper:
    def __init__(self, paired: Paired) -> None:
        self.paired = paired
        # In the order of their questions, one run's trials line up with the other's.
        base, candidate = (np.argsort(side.question, kind="stable") for side in paired.sides)
        self._question = paired.base.question[base]
        self._values = {
            measure: _in_one_unit(values.take(base), paired.candidate.values[measure].take(candidate))
            for measure, values in paired.base.values.items()
            if measure in paired.candidate.values
        }

    def draws(self, count: int, seed: tuple[int, int]) -> Iterator[Paired]:
        random, questions = np.random.default_rng(seed), len(self.paired)
        # Coins go to the questions in the order of their ids, so that row order cannot change the estimate.
        rank = np.argsort(self.paired.id_order(np.arange(questions)))
        for _ in range(count):
            yield self.swapped(random.integers(0, 2, questions, dtype=bool)[rank])

    def swapped(self, questions: Mask) -> Paired:
        """A question's trials move together, with all their values and gaps. Leaks are never noise, so none moves."""
        moved = questions[self._question]
        base, candidate = {}, {}
        for measure, (before, after) in self._values.items():
            numbers, gaps = _traded(before.numbers, after.numbers, moved), _traded(before.gaps, after.gaps, moved)
            base[measure], candidate[measure] = (replace(before, numbers=numbers[n], gaps=gaps[n]) for n in (0, 1))
        return replace(
            self.paired,
            base=Side(role="base", question=self._question, values=base),
            candidate=Side(role="candidate", question=self._question, values=candidate),
        )


def _traded(first: np.ndarray, second: np.ndarray, moved: Mask) -> tuple[np.ndarray, np.ndarray]:
    """As np.where(moved, second, first) and its mirror, which branch and are several times slower on coin tosses."""
    bits = f"u{first.itemsize}"
    differing_bits = (first.view(bits) ^ second.view(bits)) * moved
    return (first.view(bits) ^ differing_bits).view(first.dtype), (second.view(bits) ^ differing_bits).view(first.dtype)


def _in_one_unit(base: Values, candidate: Values) -> tuple[Values, Values]:
    finer = min(base, candidate, key=lambda values: values.scale).unit
    return base.in_unit(finer), candidate.in_unit(finer)
