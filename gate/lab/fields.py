"""The fields of an experiment. A reader's ValueError continues the field's label, as in "must be above zero"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from gate.base.numbers import read_float
from gate.rules import settings


@dataclass(frozen=True, kw_only=True)
class TextField:
    key: str
    label: str
    read: Callable[[str], object]
    most: int | None = None
    """For a field that takes a list, how many numbers it may hold."""

    def value(self, text: str) -> object:
        if self.most is None:
            return self._one(text, self.label)
        items = re.findall(r"[^\s,;]+", text)
        if not 1 <= len(items) <= self.most:
            raise ValueError(f"{self.label} must list 1 to {self.most} numbers, separated by commas.")
        return [self._one(item, f"{self.label}: number {place}") for place, item in enumerate(items, 1)]

    def _one(self, text: str, name: str) -> object:
        try:
            return self.read(text)
        except ValueError as error:
            raise ValueError(f"{name} {error}.") from None


def latency(text: str) -> Fraction:
    found = settings.positive(text)
    if not Fraction(1, 1000) <= found <= 10**9:
        raise ValueError("must lie between 0.001 and 1,000,000,000")
    return _as_written(found)


def score(text: str) -> Fraction:
    found = settings.number(text)
    if found and not Fraction(1, 10**6) <= found <= 10**6:
        raise ValueError("must be 0, or lie between 0.000001 and 1,000,000")
    return _as_written(found)


def _as_written(found: Fraction) -> Fraction:
    if read_float(float(found), "decimal") != found:
        raise ValueError(f"must have no more digits than a float keeps (the nearest is {float(found)})")
    return found


def questions(text: str) -> int:
    found = settings.number(text)
    if found.denominator != 1 or not 0 <= found <= 1000:
        raise ValueError("must be a whole number from 0 to 1000")
    return int(found)


RATIO = TextField(key="ratio", label="Allowed ratio", read=settings.positive)
