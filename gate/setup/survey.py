"""Every column of two runs: its profile, and how the gate reads it before any setup."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gate.base import names
from gate.base.column_spec import ColumnSpec
from gate.judge.decision import Decision
from gate.pairing.inventory import InventoryEntry
from gate.pairing.optional import blank_in_both
from gate.pairing.profile import Profile
from gate.runs import cells
from gate.runs.contents import Kind
from gate.runs.run import Run
from gate.runs.withholding import Withholding, is_label
from gate.setup.layout import Files
from gate.setup.uses import Use

_MOST_LABELS = 50


@dataclass(frozen=True, eq=False)
class Surveyed:
    """One column."""

    name: str
    """As it may be shown."""
    spec: ColumnSpec
    """Only its name, or its two names, as a policy gives them."""
    profile: Profile
    """It has no columns where the policy names one that the files lack."""
    use: Use
    withholding: Withholding
    entry: InventoryEntry | None = None
    """For a column that the gate does not read yet."""

    @property
    def role(self) -> str | None:
        """Before any setup."""
        return self.entry.role if self.entry else self.use.role

    @cached_property
    def holds_names(self) -> bool:
        """Short words that repeat, as groups and grades do."""
        found = self.profile.categories if self.profile.kind in (Kind.LABEL, Kind.TEXT) else None
        return found is not None and all(map(is_label, found.names))

    @property
    def holds_text(self) -> bool:
        return self.profile.kind in (Kind.LABEL, Kind.LIST, Kind.TEXT) and not self.holds_names

    @cached_property
    def labels(self) -> list[str]:
        """Those that may be quoted."""
        found = (self.withholding.labels(run.table, own, _MOST_LABELS) for run, own in self.profile.columns.items())
        return list(dict.fromkeys(label for own in found for label in own))[:_MOST_LABELS]

    @cached_property
    def baseline(self) -> NDArray[np.float64]:
        """As the profile's, without the numbers that are withheld: a limit worked out from one would show it."""
        found = (own.numbers.without(self.withholding.rows(run.table)) for run, own in self.profile.contents.items())
        return next((own.known for own in found), np.zeros(0))

    @cached_property
    def texts(self) -> list[pa.ChunkedArray]:
        return [cells.text(column.values) for column in self.profile.columns.values()]

    @property
    def blanks_coincide(self) -> bool:
        """Some questions have no value, and those are the same in both runs."""
        profile = self.profile
        if profile.questions is None or not all(own.numbers.gaps.any() for own in profile.contents.values()):
            return False
        in_both = blank_in_both(profile.questions, profile.columns)
        blanks = ((cells.blank(own.values), in_both[profile.questions[run]]) for run, own in profile.columns.items())
        return len(profile.columns) == 2 and all(own.any() and np.array_equal(own, both) for own, both in blanks)


@dataclass(frozen=True, eq=False)
class Survey:
    files: Files
    """With the rows chosen."""
    decision: Decision
    """Of the runs as they were surveyed. It is no verdict on them."""
    columns: Mapping[str, Surveyed]
    is_one_run: bool
    """Only a baseline was given, so nothing shows which columns differ between runs."""
    is_side_by_side: bool
    by_row: bool = False
    identity: Mapping[str, Use] = field(default_factory=dict)
    """The columns that are proposed to say which rows are one question, where the gate does not read them yet."""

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
