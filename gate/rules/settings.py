"""The kinds of value that a policy takes. Each reader raises a ValueError that continues the key's name."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, TypeVar

from gate.base.column_spec import is_placeholder
from gate.base.limits import MAX_NUMBER_LENGTH
from gate.base.names import fold
from gate.base.numbers import number_text, parse_number

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    read: Callable[[object], Any]
    default: object
    """None where it has none."""
    help: str
    looser: Literal["higher", "lower"] | None = None
    """Which way a change lets more through, where that is certain."""
    optional: bool = False
    """Whether one with no default may be left out."""


def number(value: object) -> Fraction:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal | str):
        raise ValueError("must be a number")
    exact = parse_number(str(value))
    # A policy is stored as text, so it takes only numbers that can be read back.
    if len(number_text(exact)) > MAX_NUMBER_LENGTH:
        raise ValueError(f"must have at most {MAX_NUMBER_LENGTH} digits when written out")
    return exact


def share(value: object) -> Fraction:
    exact = number(value)
    if not 0 <= exact <= 1:
        raise ValueError("must lie between 0 and 1 (5 points is 0.05)")
    return exact


def positive(value: object) -> Fraction:
    exact = number(value)
    if exact <= 0:
        raise ValueError("must be above zero")
    return exact


def not_negative(value: object) -> Fraction:
    exact = number(value)
    if exact < 0:
        raise ValueError("must be zero or more")
    return exact


def count(value: object) -> int:
    exact = not_negative(value)
    if exact.denominator != 1:
        raise ValueError("must be a whole number")
    return int(exact)


def percentile(value: object) -> Fraction:
    exact = number(value)
    # 0.95 would silently gate on the fastest answers.
    if not 1 <= exact <= 100:
        raise ValueError("must lie between 1 and 100 (p95 is 95)")
    return exact


def significance(value: object) -> Fraction:
    exact = number(value)
    if not 0 < exact < 1:
        raise ValueError("must lie above 0 and below 1")
    return exact


def whole_number(value: object) -> int:
    exact = number(value)
    if exact.denominator != 1 or exact < 1:
        raise ValueError("must be a whole number of 1 or more")
    return int(exact)


def yes_or_no(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    return value


def settled(value: str) -> str:
    if is_placeholder(value):
        raise ValueError(f'still holds "{value}": put your own value in its place')
    return value


def nearest(key: str, known: Collection[str]) -> str:
    """A hint for a key that is not known."""
    import difflib  # Only a mistaken policy needs it.

    close = difflib.get_close_matches(key[:100].lower(), known, 1)
    return f" (did you mean {close[0]}?)" if close else f" (known: {', '.join(known) or 'none'})"


def one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if value not in choices:
            raise ValueError(f"must be one of {', '.join(map(repr, choices))}")
        return str(value)

    return read


def names(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(name, str) and name.strip() for name in value):
        raise ValueError('must be a list of names, such as ["a", "b"]')
    if len(set(map(fold, value))) < len(value):
        raise ValueError("must not list a name twice")
    return tuple(name.strip() for name in value)


def by_group(read: Callable[[object], T]) -> Callable[[object], dict[str, T]]:
    def read_table(value: object) -> dict[str, T]:
        if not isinstance(value, Mapping):
            raise ValueError("must be a table of groups, such as { policy = 0 }")
        by_name = {}
        for name, item in zip(names(list(value)), value.values(), strict=True):
            try:
                by_name[name] = read(item)
            except ValueError as error:
                raise ValueError(f'for "{name}" {error}') from None
        return by_name

    return read_table
