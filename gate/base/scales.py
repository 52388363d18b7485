"""The scale that a score is given on."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

NOTICEABLE = Fraction(1, 20)
"""The share of its scale by which a mean must move to matter."""

_STATED = re.compile(r"(?<![\d.])([01])\s*(?:-|–|to|\.\.)\s*(\d{1,3})(?![\d.])")
_USUAL_TOPS = (1, 5, 10, 100)


@dataclass(frozen=True)
class Scale:
    bottom: Fraction
    top: Fraction
    is_stated: bool = False

    def __str__(self) -> str:
        return f"{float(self.bottom):g} to {float(self.top):g}"

    @property
    def span(self) -> Fraction:
        return self.top - self.bottom

    def holding(self, numbers: NDArray[np.float64]) -> "Scale":
        """Widened to hold these too, and up to a usual top: grades that only reach 4 are still out of 5."""
        lowest = Fraction(np.fmin.reduce(numbers, initial=float(self.bottom)))
        highest = Fraction(np.fmax.reduce(numbers, initial=float(self.top)))
        if self.is_stated and (lowest, highest) == (self.bottom, self.top):
            return self
        return Scale(lowest, next((Fraction(top) for top in _USUAL_TOPS if highest <= top), highest))


SHARES = Scale(Fraction(0), Fraction(1))


def scale_of(heading: str, baseline: NDArray[np.float64]) -> Scale:
    """The heading's, as in "Accuracy (1-5)", or else the baseline's, so that no candidate widens its own limits."""
    if (stated := _STATED.search(heading)) and int(stated[2]) > int(stated[1]):
        return Scale(Fraction(stated[1]), Fraction(stated[2]), is_stated=True)
    # Not the very highest, which may be a slip of the hand or a code for an error.
    highest = float(np.quantile(np.abs(baseline), 0.9, method="lower")) if len(baseline) else 0
    if highest <= 1:
        return SHARES
    if highest <= 10:
        return Scale(Fraction(int(baseline.min() >= 1)), Fraction(math.ceil(highest)))
    return Scale(Fraction(0), Fraction(100) if 50 < highest <= 100 else Fraction(f"{highest:.1g}"))
