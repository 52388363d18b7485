"""Many decimals, added exactly. Each is the shortest decimal of its float, which is the one that a file wrote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_FLOAT_DIGITS = 15
"""A decimal of this many digits survives a float, and so does the whole number that it scales to."""
_DECIMAL_DIGITS = 38
_EXACT_POWERS = 22
_LIMB_BITS = 32


@dataclass(frozen=True, eq=False)
class Decimals:
    """Whole numbers over 10**places, each cut into 32-bit limbs so that millions of them add without overflow."""

    limbs: Sequence[NDArray[Any]]
    """The lowest first. The highest carries the sign."""
    places: int

    @classmethod
    def of(cls, numbers: NDArray[np.float64], *, every_digit: bool) -> "Decimals":
        """Without `every_digit`, they are rounded to 15 digits of the largest; with it, they are cut after 37."""
        places = quick_places(numbers)
        scaled = np.rint(numbers * 10.0**places)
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
        """Times 10**places, as Python's own integers."""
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
