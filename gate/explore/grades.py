"""Each question's grade in both runs, and how many questions moved from each grade to each other."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from gate.base.display import BLANK_NAME, amounts, arrow, percent
from gate.base.measures import Measure
from gate.base.numbers import quick_places
from gate.pairing.table import Counts
from gate.runs.cells import Mask
from gate.runs.withholding import HIDDEN

_LONGEST_SCALE = 12
_BANDS = 7
_ROUND_STEPS = ("1", "2", "2.5", "5", "10")
_TAILS = (0.02, 0.98)
_SHORT_DIGITS = 4

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Grades:
    """A grade is one of a score's few values, a band of its many, or a label."""

    names: list[str]
    base: Counts
    candidate: Counts
    ranked: int = 0
    """How many of the names, from the first, run from the lowest to the highest. Labels have no order, so 0."""
    are_bands: bool = False

    @cached_property
    def counts(self) -> Counts:
        """By the baseline's grade, and then by the candidate's."""
        size = len(self.names)
        return np.bincount(self.base * size + self.candidate, minlength=size * size).reshape(size, size)

    @cached_property
    def moves(self) -> dict[str, tuple[int, int]]:
        """Each pair of grades that some question has: those that differ first, and then the commonest."""
        pairs = [(before, after) for before, after in np.argwhere(self.counts).tolist()]
        pairs.sort(key=lambda pair: (pair[0] == pair[1], -self.counts[pair]))
        return {arrow(self.names[before], self.names[after]): (before, after) for before, after in pairs}

    def making(self, move: str) -> Mask:
        before, after = self.moves[move]
        return np.asarray((self.base == before) & (self.candidate == after))


def grades_of(names: list[str], codes: Counts, hidden: Mask, ranked: int = 0) -> Grades:
    """`codes` has a row for each run, with -1 where blank.

    An unranked name is dropped if only hidden questions have it, since it may be what leaked.
    """
    blank_code, hidden_code = len(names), len(names) + 1
    codes = np.where(hidden, hidden_code, np.where(codes < 0, blank_code, codes))
    kept = np.bincount(codes.ravel(), minlength=hidden_code + 1) > 0
    kept[:ranked] = True
    base, candidate = (np.cumsum(kept) - 1)[codes]
    return Grades(list(compress([*names, BLANK_NAME, HIDDEN], kept)), base, candidate, ranked)


def grade_numbers(measure: Measure, base: Floats, candidate: Floats, hidden: Mask) -> Grades:
    """Each value is a grade where they are few, or form a scale such as 1 to 10. Otherwise they fall into bands."""
    numbers: Floats = np.where(hidden, np.nan, np.stack([base, candidate]))
    known = ~np.isnan(numbers)
    # Means of trials that are equal can differ in their last bits.
    numbers = np.round(numbers, quick_places(numbers[known]) - 3)
    distinct = np.unique(numbers[known])
    is_a_scale = len(distinct) <= _LONGEST_SCALE and np.array_equal(distinct, distinct.round(1))
    are_bands = not is_a_scale and len(distinct) > _BANDS
    if are_bands:
        edges = _edges(numbers[known])
        texts = [f"{edge.normalize():,f}" for edge in edges]
        names = [f"under {texts[0]}", *(f"{low} to {high}" for low, high in pairwise(texts)), f"{texts[-1]} and up"]
        starts = np.array(edges, float)
    else:
        names, starts = value_texts(measure, distinct.tolist()), distinct[1:]
    codes = np.where(known, np.searchsorted(starts, numbers, side="right"), -1)
    return replace(grades_of(names, codes, hidden, ranked=len(names)), are_bands=are_bands)


def value_texts(measure: Measure, values: Iterable[float]) -> list[str]:
    """Single questions' values, told apart: a grade of 4 reads "4", where a mean over questions reads "4.00"."""
    exact = [None if math.isnan(value) else Fraction(f"{value:.12g}") for value in values]
    known = [value for value in exact if value is not None]
    texts = dict(zip(known, _known_texts(measure, known), strict=True)) if known else {}
    return [BLANK_NAME if value is None else texts[value] for value in exact]


def _known_texts(measure: Measure, values: list[Fraction]) -> list[str]:
    if measure.unit == "rate":
        ends = ("fail", "pass") if measure.counts_passes else ("no", "yes")
        return [ends[int(value)] if value in (0, 1) else percent(value) for value in values]
    if measure.unit == "plain" and all(Fraction(f"{float(value):.{_SHORT_DIGITS}g}") == value for value in values):
        return [f"{(Decimal(value.numerator) / value.denominator):,f}" for value in values]
    return amounts(measure, *values)


def _edges(numbers: Floats) -> list[Decimal]:
    """Round numbers between the bands. The outer bands are open, so that one outlier cannot squeeze the rest."""
    low, high = np.quantile(numbers, _TAILS).tolist()
    if low == high:
        low, high = float(numbers.min()), float(numbers.max())
    width = (high - low) / _BANDS
    steps = (Decimal(step).scaleb(math.floor(math.log10(width))) for step in _ROUND_STEPS)
    step = next(step for step in steps if step >= width)
    first, last = math.floor(Decimal(repr(low)) / step) + 1, math.ceil(Decimal(repr(high)) / step)
    return [step * multiple for multiple in range(first, last)]
