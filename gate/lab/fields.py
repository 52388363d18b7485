"""Reading what is typed into the lab. Each ValueError is a whole sentence that names its field."""

import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import TypeVar

from gate.base.numbers import number_text
from gate.rules import settings

T = TypeVar("T")
Typed = Mapping[str, str]
"""The text of each field, by its label."""

RATIO = "Allowed ratio"

_MOST_CHARACTERS = 5_000
_MICROSECOND = Fraction(1, 1000)
# Well inside the whole numbers of microseconds that a float holds exactly.
_MOST_MS = 10**9
_MOST_RATIO = 1000


def one(typed: Typed, label: str, read: Callable[[str], T]) -> T:
    return _named(label, read, typed[label])


def several(typed: Typed, label: str, read: Callable[[str], T], most: int) -> tuple[T, ...]:
    if len(typed[label]) > _MOST_CHARACTERS:
        raise ValueError(f"{label} must be at most {_MOST_CHARACTERS:,} characters long.")
    items = re.findall(r"[^\s,;]+", typed[label])
    if not 1 <= len(items) <= most:
        raise ValueError(f"{label} must list 1 to {most} numbers, separated by commas.")
    return tuple(_named(f"{label}: number {place}", read, item) for place, item in enumerate(items, 1))


def listed(numbers: Iterable[object]) -> str:
    return ", ".join(map(str, numbers))


def latency(text: str) -> Fraction:
    found = settings.positive(text)
    if not _MICROSECOND <= found <= _MOST_MS:
        raise ValueError(f"must lie between {number_text(_MICROSECOND)} and {_MOST_MS:,} ms")
    return found


def ratio(text: str) -> Fraction:
    found = settings.positive(text)
    if not Fraction(1, _MOST_RATIO) <= found <= _MOST_RATIO:
        raise ValueError(f"must lie between 1/{_MOST_RATIO} and {_MOST_RATIO}")
    return found


def whole_between(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        found = settings.number(text)
        if found.denominator != 1 or not low <= found <= high:
            raise ValueError(f"must be a whole number from {low} to {high}")
        return int(found)

    return read


def _named(name: str, read: Callable[[str], T], text: str) -> T:
    try:
        return read(text)
    except ValueError as error:
        raise ValueError(f"{name} {error}.") from None
