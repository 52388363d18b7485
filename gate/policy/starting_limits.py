"""The limits that a score starts with, wherever the gate proposes to judge one."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gate.base.measures import NOTICEABLE, Direction, Scale

ALPHA = Fraction(1, 20)
_QUESTION_SHARE, _GROUP_SHARE, _HARM_SHARE = Fraction(1, 5), Fraction(1, 2), Fraction(1, 5)
_MOST_GRADES = 10


def starting_limits(
    better: Direction | None, scale: Scale, baseline: NDArray[np.float64], *, is_yes_no: bool
) -> dict[str, Fraction]:
    if better == "lower" and not baseline.any():
        # A harm that the baseline never shows gets no allowance.
        scale = Scale(Fraction(0), Fraction(0))
    max_worse = Fraction(0) if is_yes_no else scale.span * NOTICEABLE
    if better == "lower" and baseline.any():
        max_worse = min(max_worse, _two_digits(abs(float(baseline.mean())) * _HARM_SHARE))
    are_grades = is_yes_no or (1 < scale.top <= _MOST_GRADES and not (baseline % 1).any())
    return {
        "max_worse": max_worse,
        "alpha": ALPHA,
        "question_tolerance": Fraction(0) if are_grades else scale.top * _QUESTION_SHARE,
        # Without this, a small group could collapse unseen: the overall mean hardly moves, and the group has too few
        # questions for its test to reach alpha.
        "group_max_worse": scale.span * _GROUP_SHARE,
    }


def _two_digits(number: float) -> Fraction:
    """Rounded down."""
    if not number:
        return Fraction(0)
    step = Fraction(10) ** (math.floor(math.log10(number)) - 1)
    return math.floor(Fraction(f"{number:.12g}") / step) * step
