"""Exact numbers: reading them from text, writing them back, ranking them, and adding them up without rounding."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.limits import MAX_EXPONENT, MAX_NUMBER_LENGTH

Reading = Literal["decimal", "binary"]

_NUMBER = re.compile(r"[+-]?(?:\d+/\d+|(?:\d+\.?\d*|\.\d+)(?:[eE](?P<exponent>[+-]?\d+))?)", re.ASCII)
_FLOAT_DIGITS = 15
"""A decimal of this many digits survives a float, and so does the whole number that it scales to."""
_DECIMAL_DIGITS = 38
"""The most that Arrow's 128-bit decimals hold."""
_EXACT_POWERS = 22
"""The highest power of ten that a float holds exactly."""
_LIMB_BITS = 32


def parse_number(text: str) -> Fraction:
    """Read "1.2", "1e-3" or "1/3" exactly. The ValueError's message continues the name of a field."""
    if len(text) > MAX_NUMBER_LENGTH:
        raise ValueError(f"must be at most {MAX_NUMBER_LENGTH} characters long")
    match = _NUMBER.fullmatch(re.sub(r"\s*/\s*", "/", text.strip()))
    if not match:
        raise ValueError("must be a number such as 1.2 or 1/3")
    # Fraction("1e999999") would build the whole power of ten.
    if abs(int(match["exponent"] or 0)) > MAX_EXPONENT:
        raise ValueError(f"must have an exponent between -{MAX_EXPONENT} and {MAX_EXPONENT}")
    try:
        return Fraction(match[0])
    except ZeroDivisionError:
        raise ValueError("must not divide by zero") from None


def number_text(value: Fraction) -> str:
    """The decimal where it ends ("1.2"), else the fraction ("1/3"). Nothing is rounded."""
    places = value.denominator.bit_length()
    scaled = value * 10**places
    if scaled.denominator != 1:
        return str(value)
    return f"{Decimal(f'{scaled}e-{places}'):f}".rstrip("0").rstrip(".")


def read_float(value: float, reading: Reading) -> Fraction:
    """A float as the decimal that was written, or as the binary number that was stored."""
    return Fraction(str(value)) if reading == "decimal" else Fraction(value)


def nearest_rank(percentile: Fraction, count: int) -> int:
    """The 1-based position of a percentile among `count` sorted values."""
    return math.ceil(percentile * count / 100)


def exact_sum(values: Iterable[Fraction]) -> Fraction:
    """Those with one denominator are added as whole numbers. With 10,000 groups, that saves an eighth of a check."""
    numerators: Counter[int] = Counter()
    for value in values:
        numerators[value.denominator] += value.numerator
    return sum((Fraction(total, denominator) for denominator, total in numerators.items()), Fraction(0))


@dataclass(frozen=True, eq=False)
class Decimals:
    """A column of decimals that add up exactly. Each is the shortest decimal of its float, which is what a file wrote.

    They are kept as whole numbers over 10**places, cut into 32-bit limbs so that millions add without overflow.
    """

    limbs: Sequence[NDArray[Any]]
    """The lowest first. The highest carries the sign."""
    places: int

    @classmethod
    def of(cls, numbers: NDArray[np.float64], *, every_digit: bool) -> "Decimals":
        """Without `every_digit`, they are rounded to 15 digits of the largest; with it, they are cut after 37."""
        places = quick_places(numbers)
        scaled = np.rint(numbers * 10.0**places)
        # Short decimals, such as 0.85, need no detour through text. That saves a seventh of a check of five scores.
        if not every_digit or (places >= 0 and np.array_equal(scaled / 10.0**places, numbers)):
            whole = scaled.astype(np.int64)
            return cls([whole & (2**_LIMB_BITS - 1), whole >> _LIMB_BITS], places)
        places = _DECIMAL_DIGITS - 1 - _digits(numbers)
        written = pc.cast(pa.array(numbers), pa.string())
        wide = pc.cast(
            written, options=pc.CastOptions(pa.decimal128(_DECIMAL_DIGITS, places), allow_decimal_truncate=True)
        )
        *lower, highest = np.frombuffer(wide.buffers()[1], np.uint32, 4 * len(wide)).reshape(-1, 4).T
        return cls([*lower, highest.view(np.int32)], places)

    def summed(self, codes: NDArray[Any], count: int) -> "Decimals":
        """The total for each code."""
        totals = np.zeros((len(self.limbs), count), np.int64)
        for total, limb in zip(totals, self.limbs, strict=True):
            np.add.at(total, codes, limb.astype(np.int64, copy=False))
        return Decimals(list(totals), self.places)

    def take(self, chosen: NDArray[Any] | slice) -> "Decimals":
        return Decimals([limb[chosen] for limb in self.limbs], self.places)

    def whole_numbers(self) -> NDArray[np.object_]:
        """Times 10**places, as Python integers, which cannot overflow."""
        shifted = [limb.astype(object) << (_LIMB_BITS * position) for position, limb in enumerate(self.limbs)]
        return np.asarray(sum(shifted), object)

    def fractions(self, over: int) -> list[Fraction]:
        unit = Fraction(10) ** -self.places / over
        return [whole * unit for whole in self.whole_numbers().tolist()]


def quick_places(numbers: NDArray[np.float64]) -> int:
    """The most decimal places at which all of these numbers are whole numbers that a float holds."""
    return min(_FLOAT_DIGITS - _digits(numbers), _EXACT_POWERS)


def _digits(numbers: NDArray[np.float64]) -> int:
    """Before the point, of the largest."""
    largest = float(np.abs(numbers).max(initial=0))
    return math.floor(math.log10(largest)) + 1 if largest else 0
