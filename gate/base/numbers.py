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

from gate.base.limits import MAX_DENOMINATOR, MAX_EXPONENT, MAX_NUMBER_LENGTH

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
class ExactNumbers:
    """A column of numbers that add up exactly. One from a file is the shortest decimal of its float, as it was written.

    They are kept as whole numbers of one `unit`, cut into 32-bit limbs so that millions add without overflow.
    """

    limbs: Sequence[NDArray[Any]]
    """The lowest first. The highest carries the sign."""
    unit: Fraction = Fraction(1)

    @classmethod
    def of(cls, numbers: NDArray[np.float64], *, every_digit: bool) -> "ExactNumbers":
        """Without `every_digit`, they are rounded to 15 digits of the largest; with it, they are cut after 37."""
        places = quick_places(numbers)
        scaled = np.rint(numbers * 10.0**places)
        # Short decimals, such as 0.85, need no detour through text. That saves a seventh of a check of five scores.
        if not every_digit or (places >= 0 and np.array_equal(scaled / 10.0**places, numbers)):
            whole = scaled.astype(np.int64)
            return cls([whole & (2**_LIMB_BITS - 1), whole >> _LIMB_BITS], Fraction(10) ** -places)
        places = _DECIMAL_DIGITS - 1 - _digits(numbers)
        written = pc.cast(pa.array(numbers), pa.string())
        wide = pc.cast(
            written, options=pc.CastOptions(pa.decimal128(_DECIMAL_DIGITS, places), allow_decimal_truncate=True)
        )
        *lower, highest = np.frombuffer(wide.buffers()[1], np.uint32, 4 * len(wide)).reshape(-1, 4).T
        return cls([*lower, highest.view(np.int32)], Fraction(10) ** -places)

    @classmethod
    def of_ratios(cls, numbers: NDArray[np.float64]) -> "ExactNumbers":
        """From the floats nearest to small fractions such as 1/3, which no decimal holds."""
        distinct, codes = np.unique(numbers, return_inverse=True)
        ratios = [Fraction(number).limit_denominator(MAX_DENOMINATOR) for number in distinct.tolist()]
        common = math.lcm(*(ratio.denominator for ratio in ratios))
        wholes = [int(ratio * common) for ratio in ratios]
        fits_a_limb = max(map(abs, wholes), default=0) < 2**_LIMB_BITS
        return cls([np.array(wholes, np.int64 if fits_a_limb else object)[codes]], Fraction(1, common))

    def summed(self, codes: NDArray[Any], count: int) -> "ExactNumbers":
        """The total for each code."""
        totals = np.zeros((len(self.limbs), count), np.promote_types(self.limbs[0].dtype, np.int64))
        for total, limb in zip(totals, self.limbs, strict=True):
            np.add.at(total, codes, limb.astype(totals.dtype, copy=False))
        return ExactNumbers(list(totals), self.unit)

    def take(self, chosen: NDArray[Any] | slice) -> "ExactNumbers":
        return ExactNumbers([limb[chosen] for limb in self.limbs], self.unit)

    def whole_numbers(self) -> NDArray[np.object_]:
        """In units, as Python integers, which cannot overflow."""
        shifted = [limb.astype(object) << (_LIMB_BITS * position) for position, limb in enumerate(self.limbs)]
        return np.asarray(sum(shifted), object)

    def fractions(self, over: int) -> list[Fraction]:
        unit = self.unit / over
        return [whole * unit for whole in self.whole_numbers().tolist()]


def quick_places(numbers: NDArray[np.float64]) -> int:
    """The most decimal places at which all of these numbers are whole numbers that a float holds."""
    return min(_FLOAT_DIGITS - _digits(numbers), _EXACT_POWERS)


def _digits(numbers: NDArray[np.float64]) -> int:
    """Before the point, of the largest."""
    largest = float(np.abs(numbers).max(initial=0))
    return math.floor(math.log10(largest)) + 1 if largest else 0
