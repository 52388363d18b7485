"""Objects whose keys differ from row to row, such as scores by document. Each is one cell, and not many columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from gate.base.cell_words import FAIL_WORDS, NO_WORDS, NOTHING_WORDS, PASS_WORDS, YES_WORDS
from gate.base.name_hints import suggests_a_disclosure, suggests_an_error
from gate.base.names import field_of

Record = dict[str, Any]

MOST_RARE_KEYS = 100
_MEANINGS = dict.fromkeys((*YES_WORDS, *PASS_WORDS), True) | dict.fromkeys((*NO_WORDS, *FAIL_WORDS), False)


def rare_keys(objects: Sequence[Record], most: int = MOST_RARE_KEYS) -> set[str]:
    """Those that fewer than half of the objects have, if there are more than `most` of them."""
    uses, filled = Counter(chain.from_iterable(objects)), sum(map(bool, objects))
    rare = {key for key, used in uses.items() if used * 2 < filled}
    return rare if len(rare) > most else set()


def without(rare: set[str], objects: Sequence[Record]) -> list[Record]:
    """What still becomes columns: the common keys, and all among the rare ones that a pass must account for.

    That is whatever is named like a leak, an error or a result, and `all` and `any` of the yes/no values.
    """
    found = [list(_items({key: value for key, value in own.items() if key in rare})) for own in objects]
    keys = {key for items in found for key, _ in items}
    alarms = {key for key in keys if suggests_a_disclosure(key) or suggests_an_error(key) or field_of(key) == "ok"}
    # Among scores, a 0 or a 1 is just another score.
    has_scores = any(type(value) in (int, float) and value not in (0, 1) for items in found for _, value in items)
    kept = []
    for own, items in zip(objects, found, strict=True):
        row: Record = {}
        for key, value in items:
            if key in alarms and str(row.get(key)).lower() in NOTHING_WORDS:
                row[key] = value
        words = (str(value).lower() for _, value in items if type(value) in (bool, str) or not has_scores)
        if answers := [_MEANINGS[word] for word in words if word in _MEANINGS]:
            row |= {"all": all(answers), "any": any(answers)}
        kept.append(row | {key: value for key, value in own.items() if key not in rare})
    return kept


def _items(record: Record) -> Iterator[tuple[str, Any]]:
    """At any depth."""
    for key, value in record.items():
        yield key, value
        if type(value) is dict:
            yield from _items(value)
