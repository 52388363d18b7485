"""Exact numbers: reading them from text, writing them back, and the nearest rank."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from gate.base.limits import MAX_EXPONENT, MAX_NUMBER_LENGTH

Reading = Literal["decimal", "binary"]

_NUMBER = re.compile(r"[+-]?(?:\d+/\d+|(?:\d+\.?\d*|\.\d+)(?:[eE](?P<exponent>[+-]?\d+))?)", re.ASCII)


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
    """Those with one denominator are added as whole numbers, which is far quicker for thousands."""
    numerators: Counter[int] = Counter()
    for value in values:
        numerators[value.denominator] += value.numerator
    return sum((Fraction(total, denominator) for denominator, total in numerators.items()), Fraction(0))
