"""What there is to rank: other files, or the other runs in the baseline's own file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gate.base import names
from gate.policy.model import Policy
from gate.readers.inputs import Input
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.columns import lookup
from gate.runs.selection import with_part_names

MOST_IN_A_FILE = 200


class RankingError(ValueError):
    """There is nothing to rank, or nothing to rank by. The message says what to change."""


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    load: Callable[[], Input] | None = None
    """Called when its turn comes, so that one candidate is in memory at a time. None for the baseline's file."""
    rows: Mapping[str, str] = field(default_factory=dict)


def with_rows(policy: Policy, rows: Mapping[str, str]) -> Policy:
    """The policy by which these rows are the candidate."""
    chosen = set(map(names.words, rows))
    others = {key: own for key, own in policy.where.get("candidate", {}).items() if names.words(key) not in chosen}
    return replace(policy, where={**policy.where, "candidate": others | dict(rows)}) if rows else policy


def within(base: Input, policy: Policy) -> list[Candidate]:
    """One for each other value of the columns that choose the baseline's rows. With none, the file is one pair."""
    baseline = policy.where.get("base", {})
    found: dict[tuple[str, ...], list[str]] = {}
    for table in with_part_names(base.table) if base.table and baseline else ():
        if not (table.part and names.is_among(table.part.name, policy.ignore)):
            found |= {tuple(map(names.fold, values)): values for values in _combinations(table, list(baseline))}
    found.pop(tuple(map(names.fold, baseline.values())), None)
    labels = told_apart([name_of(values) for values in found.values()])
    return [
        Candidate(label, rows=dict(zip(baseline, values, strict=True)))
        for label, values in zip(labels, found.values(), strict=True)
    ] or [Candidate(base.name)]


def name_of(values: Iterable[str]) -> str:
    """Of a run that several columns pick. Commas would run together with those of a list of runs."""
    return " / ".join(values)


def told_apart(labels: Sequence[str]) -> list[str]:
    """A name that is taken gets a number."""
    taken: Counter[str] = Counter()
    for label in labels:
        name = label
        while name in taken:
            taken[label] += 1
            name = f"{label} ({taken[label]})"
        taken[name] = 1
    return list(taken)


def _combinations(table: Table, columns: Sequence[str]) -> Iterator[list[str]]:
    matches = [lookup(table.data, column) for column in columns]
    if any(len(found) != 1 for found in matches):
        return
    codes, values = zip(*(cells.distinct(found[0][1]) for found in matches), strict=True)
    combined = np.zeros(len(table.data), np.int64)
    for own, distinct in zip(codes, values, strict=True):
        _, first_rows, combined = np.unique(combined * len(distinct) + own, return_index=True, return_inverse=True)
    if len(first_rows) > MOST_IN_A_FILE:
        raise RankingError(f"The baseline is chosen by a column that tells more than {MOST_IN_A_FILE} runs apart.")
    for row in first_rows:
        cells_of_row = [distinct[own[row]].as_py() for own, distinct in zip(codes, values, strict=True)]
        # A row that names no run is each decision's own to report.
        if all(cells_of_row):
            yield cells_of_row
