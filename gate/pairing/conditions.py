"""Two runs' facts: the frozen conditions that must agree, and the others, which show what changed."""

from collections.abc import Iterable, Iterator

import numpy as np

from gate.base.display import BLANK_NAME, shorten
from gate.base.names import fact_name
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.pairing.inventory import InventoryEntry, Role
from gate.runs import cells
from gate.runs.columns import Column
from gate.runs.facts import is_frozen
from gate.runs.run import Run
from gate.runs.withholding import HIDDEN, Withholding, is_label

_NOT_RECORDED = "not recorded"


def mixed_conditions(run: Run, withholding: Withholding) -> Iterator[Problem]:
    mixed = [
        f"{withholding.shown_name(run.table, name)} ({_briefly(_shown(run, name, withholding))})"
        for name, values in run.facts.items()
        if is_frozen(name) and len(values) > 1
    ]
    if mixed:
        message = "a frozen condition takes more than one value within the run"
        remedy = "Run every question under the same conditions, and record them on every row."
        yield Problem(
            "mixed_condition", run.name, message, remedy, count=len(mixed), examples=tuple(mixed[:MAX_EXAMPLES])
        )


def differing_conditions(base: Run, candidate: Run, withholding: Withholding) -> Iterator[Problem]:
    differing = [
        f"{name} ({_briefly(before)} in the baseline, {_briefly(after)} in the candidate)"
        for name, (before, after) in _changes(base, candidate, withholding, only_frozen=True).items()
    ]
    if differing:
        message = "the runs were made under different frozen conditions"
        remedy = "Rerun the baseline under the candidate's conditions, and record them in both files."
        yield Problem(
            "differing_condition", "", message, remedy, count=len(differing), examples=tuple(differing[:MAX_EXAMPLES])
        )


def changes(
    base: Run, candidate: Run, inventory: Iterable[InventoryEntry], withholding: Withholding
) -> dict[str, tuple[str, str]]:
    """The known facts that differ, and then every other column that has one value in each run."""
    known = _changes(base, candidate, withholding).items()
    found = {name: (" / ".join(before), " / ".join(after)) for name, (before, after) in known}
    for profile in (entry.profile for entry in inventory if entry.role == Role.FACT):
        if profile.is_constant and not profile.is_same and not fact_name(profile.name):
            before, after = (_only_value(run, profile.columns.get(run), withholding) for run in (base, candidate))
            found[withholding.column_name(profile.run.table, profile.column)] = before, after
    return found


def _only_value(run: Run, column: Column | None, withholding: Withholding) -> str:
    if column is None:
        return _NOT_RECORDED
    if (value := cells.text(column.values[:1])[0].as_py()) is None:
        return BLANK_NAME
    return str(value) if withholding.may_name(run.table, column, value, np.ones(len(run), bool)) else HIDDEN


def _changes(
    base: Run, candidate: Run, withholding: Withholding, *, only_frozen: bool = False
) -> dict[str, tuple[list[str], list[str]]]:
    before, after = base.facts, candidate.facts
    return {
        withholding.shown_name((candidate if name in after else base).table, name): (
            _shown(base, name, withholding),
            _shown(candidate, name, withholding),
        )
        for name in sorted({*before, *after})
        if before.get(name) != after.get(name) and (is_frozen(name) or not only_frozen)
    }


def _shown(run: Run, name: str, withholding: Withholding) -> list[str]:
    values = run.facts.get(name, ())
    return [value if value == BLANK_NAME else withholding.fact(run.table, name, value) for value in values] or [
        _NOT_RECORDED
    ]


def _briefly(values: list[str]) -> str:
    return " / ".join(shorten(value, 40) if is_label(value) else HIDDEN for value in values)
