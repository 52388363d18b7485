"""Every number or yes/no result that both runs hold is a measure, whether or not the policy judges it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

import numpy as np

from gate.base import name_hints
from gate.base.limits import MAX_MEASURES
from gate.base.measures import Direction, Measure, Values
from gate.pairing.inventory import InventoryEntry, Role
from gate.pairing.table import Paired, Side
from gate.runs import cells
from gate.runs.columns import Column
from gate.runs.flags import is_yes_no
from gate.runs.leaks import is_tool_check
from gate.runs.run import Run
from gate.runs.withholding import Withholding, is_credential

_RESULTS = (Role.NUMBER, Role.MAYBE_RESULT, Role.MAYBE_SCORE, Role.TRAIT, Role.IGNORED, Role.TOOL)


def with_shown_measures(paired: Paired, inventory: Sequence[InventoryEntry], withholding: Withholding) -> Paired:
    entries = [entry for entry in inventory if _may_be_a_result(entry, withholding)][:MAX_MEASURES]
    with ThreadPoolExecutor() as pool:
        read = list(pool.map(lambda entry: list(map(_numbers, paired.sides, entry.columns.items())), entries))
    shown = list(_measures(paired, entries, read))
    base = replace(paired.base, values={**paired.base.values, **{measure: before for measure, before, _ in shown}})
    candidate = replace(
        paired.candidate, values={**paired.candidate.values, **{measure: after for measure, _, after in shown}}
    )
    return replace(paired, base=base, candidate=candidate)


def _numbers(side: Side, located: tuple[Run, Column]) -> Values:
    values = located[0].numbers_in(located[1])
    return values if side.rows is None else values.take(side.rows)


def direction_of(entry: InventoryEntry) -> Direction | None:
    """The tool's word, or else that of a well-known name. It orders and colours what is shown, and judges nothing."""
    name, table = entry.column.name, entry.run.table
    is_a_check = is_tool_check(name, table) and not name_hints.suggests_a_disclosure(name)
    return table.directions.get(name) or name_hints.direction_of(name) or ("higher" if is_a_check else None)


def _may_be_a_result(entry: InventoryEntry, withholding: Withholding) -> bool:
    name = entry.column.name
    # A score with a pass mark can slide a long way and still pass.
    is_behind_ok = entry.field == "ok" and any(spec.test for spec in entry.run.columns.specs_of("ok"))
    is_one_of_several = entry.field == "ok" and len(entry.run.columns.names_of("ok")) > 1
    if len(entry.columns) < 2 or not (entry.role in _RESULTS or is_behind_ok or is_one_of_several):
        return False
    if name_hints.suggests_bookkeeping(name) or name_hints.suggests_prose(name) or is_credential(name, ""):
        return name_hints.suggests_a_cost(name) and cells.is_numeric(entry.column.values)
    if any(withholding.column_name(run.table, column) != column.name for run, column in entry.columns.items()):
        return False
    return all(cells.is_numeric(column.values) or is_yes_no(column.values) for column in entry.columns.values())


def _measures(
    paired: Paired, entries: Sequence[InventoryEntry], read: Sequence[Sequence[Values]]
) -> Iterator[tuple[Measure, Values, Values]]:
    taken = {measure.name for measure in paired.base.values if measure.table}
    for entry, (before, after) in zip(entries, read, strict=True):
        name, better = entry.column.name, direction_of(entry)
        is_a_result = better is not None or name_hints.suggests_a_score(name)
        if before.gaps.all() or after.gaps.all() or not (is_a_result or _differs(paired, before, after)):
            continue
        is_a_rate = all(((own.numbers == 0) | (own.numbers == 1) | own.gaps).all() for own in (before, after))
        name = f"{name} (column)" if name in taken else name
        taken.add(name)
        unit: Literal["rate", "own"] = "rate" if is_a_rate and not name_hints.suggests_a_cost(name) else "own"
        yield (
            Measure(name=name, better=better, unit=unit, kind="cost" if name_hints.suggests_a_cost(name) else "score"),
            before,
            after,
        )


def _differs(paired: Paired, before: Values, after: Values) -> bool:
    """A number that is the same in both runs describes the question, as its difficulty does."""
    base, candidate = (
        np.bincount(side.question, own.numbers, len(paired))
        for side, own in zip(paired.sides, (before, after), strict=True)
    )
    return not np.allclose(base, candidate, rtol=1e-12, atol=0, equal_nan=True)
