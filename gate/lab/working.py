"""One way of working a comparison out, with the numbers that it really compares."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from gate.judge.three_ways import ARITHMETICS, ThreeWays
from gate.rules.definition import Comparison, Status

_HOW = {
    "decimal": "The numbers as written, with no rounding.",
    "binary": "Each latency as the float that stores it, then no rounding.",
    "float": "Rounded after every step, as most scripts do.",
}


@dataclass(frozen=True)
class Working:
    title: str
    how: str
    status: Status
    comparison: Comparison | None
    """None where a float overflowed."""


def title_of(arithmetic: str) -> str:
    return ARITHMETICS[arithmetic].capitalize()


def workings(ways: ThreeWays) -> dict[str, Working]:
    decimal = ways.decimal.comparison
    compared = {"decimal": decimal, "binary": ways.binary.comparison, "float": decimal and _as_floats(decimal)}
    found = {name: Working(title_of(name), _HOW[name], ways.status(name), compared[name]) for name in ARITHMETICS}
    if decimal and decimal.measure.unit == "rate":
        found["decimal"] = replace(found["decimal"], how="Counts kept as fractions, with no rounding.")
        found["binary"] = replace(found["binary"], how="The same: counts are never stored as floats.")
    return found


def _as_floats(comparison: Comparison) -> Comparison | None:
    """Every finite float is a fraction, so its digits and its margin can be shown exactly."""
    if not all(map(math.isfinite, comparison.plain)):
        return None
    value, bound = map(Fraction, comparison.plain)
    return replace(comparison, value=value, bound=bound)
