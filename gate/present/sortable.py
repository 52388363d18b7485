"""Columns of a table that a reader can sort: numbers stay numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from gate.base.display import amounts, apart, approximate, fixed
from gate.base.measures import Measure

_MOST_DECIMALS = 12


@dataclass(frozen=True)
class Numbers:
    values: list[float | None]
    pattern: str = "%,d"
    """For printf."""


SortableTable = dict[str, list[str] | Numbers]


def whole(values: Sequence[int]) -> Numbers:
    return Numbers(list(values))


def told_apart(values: Sequence[Fraction | None], digits: int, unit: str, *bounds: Fraction, sign: str = "") -> Numbers:
    """With as many decimals as it takes for none to look like a bound that it is not on."""
    near = (value for value in values if value is not None and any(0 < abs(value - b) < 0.1**digits for b in bounds))
    decimals = max((_decimals(apart([value, *bounds], digits)[0]) for value in near), default=digits)
    decimals = min(decimals, _MOST_DECIMALS)
    # Rounded here, or the browser would round the nearest float, and differ from the other pages on a half.
    floats = [None if value is None else _number(fixed(value, decimals)) for value in values]
    return Numbers(floats, f"%{sign},.{decimals}f{unit}")


def means(measure: Measure, values: Sequence[Fraction | None]) -> Numbers:
    if measure.unit == "rate":
        return told_apart(_hundredfold(values), 1, "%%", Fraction(0), Fraction(100))
    return told_apart(values, _digits(measure, values), " ms" if measure.unit == "ms" else "")


def changes(measure: Measure, values: Sequence[Fraction | None]) -> Numbers:
    if measure.unit == "rate":
        return told_apart(_hundredfold(values), 1, " pts", Fraction(0), sign="+")
    return told_apart(values, _digits(measure, values), "", Fraction(0), sign="+")


def likely_range(measure: Measure, intervals: Sequence[tuple[float, float] | None]) -> tuple[Numbers, Numbers]:
    """The lower ends and the upper ends, since a range in one cell would sort as text."""
    ends = [Fraction(own[end]) if own and math.isfinite(own[end]) else None for end in (0, 1) for own in intervals]
    if measure.unit == "rate":
        both = told_apart(_hundredfold(ends), 1, " pts", sign="+")
    else:
        both = told_apart(ends, _digits(measure, ends), "", sign="+")
    return Numbers(both.values[: len(intervals)], both.pattern), Numbers(both.values[len(intervals) :], both.pattern)


def unlike(figures: Sequence[str], sign: str = "") -> Numbers:
    """Figures of different measures, as `display` words them. Each keeps its own decimals, and loses its unit."""
    return Numbers([_number(figure.rstrip("% ptsm")) for figure in figures], f"%{sign},g")


def _number(text: str) -> float:
    value = Fraction(text.replace(",", ""))
    return -approximate(-value) if value < 0 else approximate(value)


def _hundredfold(values: Sequence[Fraction | None]) -> list[Fraction | None]:
    return [None if value is None else value * 100 for value in values]


def _digits(measure: Measure, values: Sequence[Fraction | None]) -> int:
    largest = max((abs(value) for value in values if value), default=Fraction(1))
    return 1 if measure.unit == "ms" else _decimals(amounts(measure, largest)[0])


def _decimals(text: str) -> int:
    return len(text.partition(".")[2])
