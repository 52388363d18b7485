"""Every column of two runs: what it holds, and how the gate reads it before any setup."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gate.base import names
from gate.base.column_spec import ColumnSpec
from gate.judge.decision import Decision
from gate.pairing.inventory import InventoryEntry, Role
from gate.runs import cells
from gate.runs.columns import Column, lookup
from gate.runs.flags import is_yes_no
from gate.runs.run import Run
from gate.runs.withholding import Withholding, is_label
from gate.setup.layout import HEADINGS, Files, Layout
from gate.setup.uses import IGNORED, SHOWN, Use

Kind = Literal["empty", "yes or no", "numbers", "labels", "text"]

_MOST_LABELS = 50


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    """As it may be shown."""
    spec: ColumnSpec
    """Only its name, or its two names, as a policy gives them."""
    sides: Mapping[Run, Column]
    """Empty for a column that the policy names and the files lack."""
    use: Use
    withholding: Withholding
    entry: InventoryEntry | None = None
    """For a column that the gate does not read yet."""

    @property
    def role(self) -> Role:
        return self.entry.role if self.entry else Role.FIELD

    @cached_property
    def kind(self) -> Kind:
        filled = [column.values for column in self.sides.values() if not cells.is_empty(column.values)]
        if not filled:
            return "empty"
        if all(map(is_yes_no, filled)):
            return "yes or no"
        if all(map(cells.is_numeric, filled)):
            return "numbers"
        some = cells.sample(filled[0])
        kinds = some.unique().to_pylist()
        return "labels" if len(kinds) * 2 <= len(some) + 2 and all(map(is_label, kinds)) else "text"

    @cached_property
    def labels(self) -> list[str]:
        """Those that may be quoted."""
        found = (self.withholding.labels(run.table, column, _MOST_LABELS) for run, column in self.sides.items())
        return list(dict.fromkeys(label for own in found for label in own))[:_MOST_LABELS]

    @cached_property
    def texts(self) -> list[pa.ChunkedArray]:
        return [cells.text(column.values) for column in self.sides.values()]

    @cached_property
    def numbers(self) -> list[NDArray[np.float64]]:
        """Each side's, without its gaps."""
        found = (run.numbers_in(column) for run, column in self.sides.items())
        return [own.numbers[~own.gaps] for own in found]


@dataclass(frozen=True, eq=False)
class Survey:
    files: Files
    """With the rows chosen."""
    decision: Decision
    """Of the runs as they were surveyed. It is no verdict on them."""
    profiles: Mapping[str, Profile]
    is_one_run: bool
    """Only a baseline was given, so nothing shows which columns differ between runs."""
    is_side_by_side: bool

    @property
    def runs(self) -> list[Run]:
        return [run for side in names.SIDES if (run := self.decision.run(side))]

    def in_question_set(self, field: str) -> bool:
        questions = self.decision.run("questions")
        return questions is not None and field in questions.columns.found

    @property
    def unread_parts(self) -> list[str]:
        """Sheets and lists that only `ignore` can account for."""
        parts = (own.table.part for run in self.runs for own in run.selection.left_out if own.why == "unread")
        return list(dict.fromkeys(part.name for part in parts if part))


def take_survey(files: Files, layout: Layout | None) -> Survey:
    """It has no profiles where a run cannot be read. The layout is settled, or None."""
    files = compared = files.with_rows_of(layout)
    twins: dict[str, tuple[str, str]] = {}
    if layout and layout.by == HEADINGS:
        compared, twins = files.side_by_side(layout)
    is_one_run = compared.is_one_run
    decision = (replace(files, candidate=files.base) if is_one_run else compared).decision
    profiles: dict[str, Profile] = {}
    for own in _profiles(decision) if all(map(decision.run, names.SIDES)) else ():
        if own.name in twins:
            own = replace(own, spec=ColumnSpec(twins[own.name][1], baseline_column=twins[own.name][0]))
        # One column can serve two fields.
        name = own.name if own.name not in profiles or own.entry else f"{own.name}, again as {own.use.role}"
        profiles.setdefault(name, own)
    return Survey(files, decision, profiles, is_one_run, is_side_by_side=bool(twins))


def _profiles(decision: Decision) -> Iterator[Profile]:
    policy, withholding = decision.policy, decision.withholding
    assert withholding is not None
    runs = {side: run for side in names.SIDES if (run := decision.run(side))}
    for field in (*names.FIELDS, *(rule.name for rule in policy.scores)):
        for spec in _read_by(field, policy.plan.columns.get(field, ()), *runs.values()):
            sides = {
                run: Column(found[0][0], spec, found[0][1])
                for side, run in runs.items()
                if (found := lookup(run.table.data, spec.column_of(side) or ""))
            }
            plain = ColumnSpec(spec.column, baseline_column=spec.baseline_column)
            if field in names.FIELDS:
                yield Profile(spec.column or "", plain, sides, Use(field, _test_and_unit(spec)), withholding)
            else:
                table, _, name = field.partition(".")
                limits = {key: own for key, own in policy.rules[field].items() if own is not None}
                yield Profile(name, plain, sides, Use(table, limits), withholding)
    for entry in decision.inventory:
        name = withholding.column_name(entry.run.table, entry.column)
        is_read = entry.field is not None and entry.field not in entry.run.columns.rivals
        if name and not is_read and entry.role != Role.CHOOSES_ROWS:
            use = Use(IGNORED if entry.role == Role.IGNORED else SHOWN)
            yield Profile(name, ColumnSpec(name.removesuffix(".…")), entry.columns, use, withholding, entry)


def _read_by(field: str, named: Sequence[ColumnSpec], base: Run, candidate: Run) -> list[ColumnSpec]:
    """What the policy names, whether the files have it or not; or else what was found by its name."""
    before, after = (run.columns.specs_of(field) for run in (base, candidate))
    if named:
        found = list(named)
    elif len(before) == len(after) == 1 and before[0].column != after[0].column:
        found = [replace(after[0], baseline_column=before[0].column)]
    else:
        found = list(dict.fromkeys([*after, *before]))
    return [spec for spec in found if spec.column]


def _test_and_unit(spec: ColumnSpec) -> dict[str, object]:
    written = replace(spec, baseline_column=None).to_document()
    return {key: own for key, own in written.items() if key != "column"} if isinstance(written, dict) else {}
