"""Each question's grade in both runs, and how many questions moved from each grade to each other."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gate.base.decimals import quick_places
from gate.base.display import BLANK_NAME, amounts, percent
from gate.base.measures import Measure
from gate.pairing.table import Counts
from gate.runs.cells import Mask
from gate.runs.withholding import HIDDEN

MOST_GRADES = 12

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
    """The first so many names run from the lowest to the highest. Labels have no order."""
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
        return {self.move_name(*pair): pair for pair in pairs}

    def move_name(self, before: int, after: int) -> str:
        return f"{self.names[before]} → {self.names[after]}"

    def making(self, move: str) -> Mask:
        before, after = self.moves[move]
        return np.asarray((self.base == before) & (self.candidate == after))


def grades_of(names: list[str], codes: Counts, hidden: Mask, ranked: int = 0) -> Grades:
    """`codes` has a row for each run, with -1 where blank. Only a name that no shown question has may be secret."""
    codes = np.where(hidden, len(names) + 1, np.where(codes < 0, len(names), codes))
    kept = np.bincount(codes.ravel(), minlength=len(names) + 2) > 0
    kept[:ranked] = True
    base, candidate = (np.cumsum(kept) - 1)[codes]
    shown = [name for name, is_kept in zip([*names, BLANK_NAME, HIDDEN], kept, strict=True) if is_kept]
    return Grades(shown, base, candidate, ranked)


def grade_numbers(measure: Measure, base: Floats, candidate: Floats, hidden: Mask) -> Grades:
    numbers: Floats = np.where(hidden, np.nan, np.stack([base, candidate]))
    known = ~np.isnan(numbers)
    # Means of trials that are equal can differ in their last bits.
    numbers = np.round(numbers, quick_places(numbers[known]) - 3)
    distinct = np.unique(numbers[known])
    is_a_scale = len(distinct) <= MOST_GRADES and np.array_equal(distinct, distinct.round(1))
    are_bands = not is_a_scale and len(distinct) > _BANDS
    if not are_bands:
        names, starts = value_texts(measure, distinct.tolist()), distinct[1:]
    else:
        edges = _edges(numbers[known])
        texts = [f"{edge.normalize():,f}" for edge in edges]
        names = [f"under {texts[0]}", *(f"{low} to {high}" for low, high in pairwise(texts)), f"{texts[-1]} and up"]
        starts = np.array(edges, float)
    codes = np.where(known, np.searchsorted(starts, numbers, side="right"), -1)
    return replace(grades_of(names, codes, hidden, ranked=len(names)), are_bands=are_bands)


def value_texts(measure: Measure, values: Iterable[float]) -> list[str]:
    """Single questions' values, told apart: a grade of 4 reads "4", where a mean over questions reads "4.00"."""
    exact = [None if math.isnan(value) else Fraction(f"{value:.12g}") for value in values]
    known = [value for value in exact if value is not None]
    if measure.unit == "rate":
        ends = ("fail", "pass") if measure.counts_passes else ("no", "yes")
        texts = [ends[int(value)] if value in (0, 1) else percent(value) for value in known]
    elif measure.unit == "own" and all(Fraction(f"{float(value):.{_SHORT_DIGITS}g}") == value for value in known):
        texts = [f"{(Decimal(value.numerator) / value.denominator):,f}" for value in known]
    else:
        texts = amounts(measure, *known) if known else []
    by_value = dict(zip(known, texts, strict=True))
    return [BLANK_NAME if value is None else by_value[value] for value in exact]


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
