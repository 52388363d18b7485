"""Exact numbers with all their digits."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction

from markupsafe import Markup

from gate.base.numbers import number_text
from gate.present.markup import join, tag
from gate.rules.definition import Comparison

_FEWEST_PLACES = 24
_MOST_PLACES = 1100
"""Enough for the smallest float."""
_LONGEST_FRACTION = 120
_CLOSE = Fraction(1, 1000)


def digits(value: Fraction, places: int = _FEWEST_PLACES) -> str:
    """Every digit of a decimal that ends. One that repeats is cut off, never rounded, and says so."""
    if 10**_MOST_PLACES % value.denominator == 0:
        return number_text(value)
    whole, part = divmod(math.floor(abs(value) * 10**places), 10**places)
    return f"{'-' * (value < 0)}{whole}.{part:0{places}d}…"


def fraction(value: Fraction) -> str:
    # Thousands of group sizes make a denominator longer than Python will print.
    length = Decimal(value.denominator).adjusted() + 1
    return str(value) if length <= _LONGEST_FRACTION else f"a fraction over a number of {length:,} digits"


def marked(comparison: Comparison) -> list[Markup]:
    """The value and its bound, marked from the first digit that differs if they are too close to tell at sight."""
    places = min(_MOST_PLACES, max(_FEWEST_PLACES, 3 - _rounded(comparison.margin).adjusted()))
    texts = [digits(number, places) for number in (comparison.value, comparison.bound)]
    if abs(comparison.margin) > abs(comparison.bound) * _CLOSE:
        return [join([text]) for text in texts]
    pairs = enumerate(zip(*texts, strict=False))
    same = next((place for place, (one, other) in pairs if one != other), min(map(len, texts)))
    return [join([text[:same], tag("mark", text[same:]) if text[same:] else None]) for text in texts]


def margin(comparison: Comparison) -> str:
    if not comparison.margin:
        return "exactly on the limit"
    is_rate = comparison.measure.unit == "rate"
    exact = abs(comparison.margin) * (100 if is_rate else 1)
    size = _rounded(exact)
    text = f"{size:,f}" if -6 <= size.adjusted() < 12 else f"{size:e}"
    side = "to spare" if comparison.margin > 0 else "short" if is_rate else "over"
    return f"{'≈ ' * (Fraction(size) != exact)}{text} {'pts' if is_rate else 'ms'} {side}"


def _rounded(value: Fraction) -> Decimal:
    with localcontext(prec=3):
        return (Decimal(value.numerator) / value.denominator).normalize()
