"""A bounded, seeded search for group counts on which floats or rounding get the verdict wrong."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from gate.lab.case import quick_comparison
from gate.lab.group_average import RULE, GroupCounts, rounded
from gate.policy.model import Policy
from gate.rules.definition import Comparison

TRIES = 300
MOST_FINDS = 3

_POLICY = Policy()
_TRIES_PER_WIDENING = 40
_ENOUGH_HITS = 15


@dataclass(frozen=True)
class Target:
    change: Callable[[Sequence[int], Random], list[int]]
    """The passes that each group gains or loses."""
    is_hit: Callable[[GroupCounts], bool]
    needs: str
    sizes: tuple[int, ...]
    """Where to look if the sizes asked for yield nothing."""


@dataclass(frozen=True)
class Search:
    sizes: tuple[int, ...]
    tried: int
    hits: int
    finds: list[GroupCounts]
    """The hits with the fewest passes, which are the easiest to check by hand."""


def search(target: Target, sizes: tuple[int, ...]) -> Search:
    random = Random(0)
    tried: set[GroupCounts] = set()
    hits = []
    for attempt in range(TRIES):
        counts = _draw(target, sizes, random, 1 + attempt // _TRIES_PER_WIDENING)
        if counts not in tried and target.is_hit(counts):
            hits.append(counts)
        tried.add(counts)
        if len(hits) == _ENOUGH_HITS:
            break
    hits.sort(key=lambda hit: (sum(hit.base), hit.base, hit.candidate))
    return Search(sizes, len(tried), len(hits), hits[:MOST_FINDS])


def search_with_fallback(target: Target, sizes: tuple[int, ...]) -> Search:
    found = search(target, sizes)
    return found if found.finds else search(target, target.sizes)


def smallest_drop(sizes: Sequence[int]) -> list[int]:
    """The changes that lower the sum of the rates by 1 / lcm(sizes), the least by which it can move."""
    whole = math.lcm(*sizes)
    factors = _bezout([whole // size for size in sizes])
    changes = [-factor % size for factor, size in zip(factors, sizes, strict=True)]
    rates = [Fraction(change, size) for change, size in zip(changes, sizes, strict=True)]
    # Taking remainders added whole groups of passes, which the groups that gained most give back.
    surplus = int(sum(rates) + Fraction(1, whole))
    for group in sorted(range(len(sizes)), key=lambda group: -rates[group])[:surplus]:
        changes[group] -= sizes[group]
    return changes


def _bezout(numbers: Sequence[int]) -> list[int]:
    """Whole factors with which the numbers add up to their greatest common divisor."""
    divisor, factors = numbers[0], [1]
    for number in numbers[1:]:
        common = math.gcd(divisor, number)
        scale = pow(divisor // common, -1, number // common)
        factors = [*(factor * scale for factor in factors), (common - scale * divisor) // number]
        divisor = common
    return factors


def _tie(sizes: Sequence[int], random: Random) -> list[int]:
    """One group gains exactly the share that another loses."""
    changes = [0] * len(sizes)
    if len(sizes) > 1:
        gains, loses = random.sample(range(len(sizes)), 2)
        parts = math.gcd(sizes[gains], sizes[loses])
        moved = random.randint(1, min(parts, 3))
        changes[gains], changes[loses] = moved * sizes[gains] // parts, -moved * sizes[loses] // parts
    return changes


def _drop(sizes: Sequence[int], _: Random) -> list[int]:
    return smallest_drop(sizes)


def _draw(target: Target, sizes: tuple[int, ...], random: Random, most_shared: int) -> GroupCounts:
    base, candidate = [], []
    for size, change in zip(sizes, target.change(sizes, random), strict=True):
        shared = random.randint(0, min(most_shared, size - abs(change)))
        base.append(shared + max(0, -change))
        candidate.append(shared + max(0, change))
    return GroupCounts(sizes, tuple(base), tuple(candidate))


def _judged(counts: GroupCounts) -> Comparison:
    return quick_comparison(RULE, counts.paired, _POLICY)


def _float_breaks_tie(counts: GroupCounts) -> bool:
    found = _judged(counts)
    return found.margin == 0 and found.plain_status == "block"


def _order_decides(counts: GroupCounts) -> bool:
    return _judged(counts).plain_status != _judged(counts.reversed).plain_status


def _rounding_misses(counts: GroupCounts) -> bool:
    found = _judged(counts)
    return found.status == "block" and rounded(found).status == "pass"


def _float_misses(counts: GroupCounts) -> bool:
    found = _judged(counts)
    return found.status == "block" and found.plain_status == "pass"


TARGETS = {
    "Ties that floats break": Target(_tie, _float_breaks_tie, "two groups whose sizes share a factor", (10, 10)),
    "Sums where order decides": Target(_tie, _order_decides, "three groups or more", (10, 10, 10)),
    "Drops that rounding misses": Target(_drop, _rounding_misses, "larger groups of unequal size", (40, 41)),
    "Drops that floats miss": Target(
        _drop, _float_misses, "many groups whose sizes share no factor", (29, 31, 37, 41, 43, 47, 53, 59, 61, 67)
    ),
}
