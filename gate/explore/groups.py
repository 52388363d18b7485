"""Which measure changed in which group of questions: the policy's own groups, or the slices of another column."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from gate.base.display import BLANK_NAME
from gate.base.measures import OK, Measure
from gate.base.name_hints import suggests_prose
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.measure.means import Slice, slices
from gate.measure.uncertainty import Change, corrected_together
from gate.pairing.profile import Profile
from gate.pairing.table import Counts, Paired
from gate.runs.cells import Codes
from gate.runs.columns import Column
from gate.runs.run import Run
from gate.runs.withholding import HIDDEN, is_credential, is_label

if TYPE_CHECKING:
    from gate.explore.results import Scored

SMALLEST_SLICE = 5

_SLICING_FIELDS = (None, "user")
"""A column may be sliced by if the gate reads it as no field, or as the user."""


@dataclass(frozen=True, eq=False)
class Grouping:
    codes: Codes
    """For each question, its slice's position in `names`."""
    names: list[str]


def groupings(decision: Decision, questions: QuestionList) -> dict[str, Grouping]:
    """The columns that describe the questions, by name.

    One that differs between the runs or between trials, such as a score, is left out: slicing by an outcome
    finds falls where there are none. So is one that only one run has, unless the question set has it too.
    """
    profiles = (entry.profile for entry in decision.inventory if entry.field in _SLICING_FIELDS)
    of_runs = {
        profile.name: _of_both_runs(profile, questions)
        for profile in profiles
        if len(profile.columns) == 2 and _may_be_named(questions.paired, profile.run, profile.column)
    }
    of_set = _of_question_set(decision.run("questions"), questions.paired, except_for=of_runs)
    usable = {name: grouping for name, grouping in (of_runs | of_set).items() if name and grouping}
    return {name: shown for name, grouping in usable.items() if (shown := _without_withheld(name, grouping, questions))}


def _of_both_runs(profile: Profile, questions: QuestionList) -> Grouping | None:
    if profile.categories is None or not profile.is_same:
        return None
    if (categories := profile.contents[profile.run].categories) is None:
        return None
    by_row, names = categories
    codes = questions.per_question(questions.paired.candidate, by_row, mixed=len(names))
    return None if (codes == len(names)).any() else _grouping(codes, names)


def _of_question_set(run: Run | None, paired: Paired, except_for: Container[str]) -> dict[str, Grouping | None]:
    if run is None or (rows := _rows_in_question_set(run, paired)) is None:
        return {}
    by_column = {}
    for contents in run.contents:
        name = contents.column.name
        is_wanted = name not in except_for and run.columns.in_use.get(name) in _SLICING_FIELDS
        if is_wanted and _may_be_named(paired, run, contents.column):
            categories = contents.categories
            by_column[name] = _grouping(categories[0][rows], categories[1]) if categories else None
    return by_column


def _rows_in_question_set(run: Run, paired: Paired) -> Counts | None:
    """Each question's row, found by its id or else by its text. None unless every question has one."""
    for field in ("id", "question"):
        if (ids := run.text(field)) is not None:
            rows = pc.index_in(paired.ids, ids.combine_chunks())
            if not rows.null_count:
                return np.asarray(rows)
    return None


def _grouping(codes: Codes | Counts, names: Sequence[str]) -> Grouping | None:
    """From each question's code, -1 where blank. None for one slice, or for under two questions to a slice."""
    used = np.bincount(codes + 1, minlength=len(names) + 1) > 0
    if not 2 <= used.sum() <= len(codes) / 2:
        return None
    return Grouping((np.cumsum(used) - 1).astype(np.int32)[codes + 1], list(compress([BLANK_NAME, *names], used)))


def _may_be_named(paired: Paired, run: Run, column: Column) -> bool:
    return paired.withholding is None or paired.withholding.column_name(run.table, column) == column.name


def _without_withheld(column: str, grouping: Grouping, questions: QuestionList) -> Grouping | None:
    """A value that only leaked questions have may be what leaked, so such slices merge into one with a hidden name."""
    if is_credential(column, ""):
        return None
    is_open = np.bincount(grouping.codes[~questions.paired.secret], minlength=len(grouping.names)) > 0
    if questions.withheld.all():
        is_open &= [is_label(name) and not suggests_prose(column) for name in grouping.names]
    if is_open.all():
        return grouping
    names = list(compress(grouping.names, is_open))
    codes = np.where(is_open, np.cumsum(is_open) - 1, len(names)).astype(np.int32)[grouping.codes]
    return Grouping(codes, [*names, HIDDEN]) if len(names) > 1 else None


@dataclass(frozen=True)
class GroupRow:
    """One measure's change in one group or slice."""

    measure: Measure
    part: Slice
    change: Change
    column: str | None = None
    """None for the policy's own groups."""

    @property
    def got_worse(self) -> bool:
        return self.measure.better is not None and self.measure.worsening(self.part.change) > 0

    @property
    def label(self) -> str:
        return self.part.name if self.column is None else slice_label(self.column, self.part.name)


def slice_label(column: str, name: str) -> str:
    return f"{column} = {name}"


def group_rows(figures: Figures, measure: Measure = OK) -> list[GroupRow]:
    changes = figures.group_changes(measure)
    return _worst_first(GroupRow(measure, group, changes[group.name]) for group in figures.means(measure).groups)


def slice_rows(figures: Figures, by_column: dict[str, Grouping], measure: Measure = OK) -> list[GroupRow]:
    """Every slice that is large enough to say something, with p-values corrected for all of them together."""
    rows = [
        GroupRow(measure, part, change, column)
        for column, grouping in by_column.items()
        for part, change in zip(
            slices(figures.paired, figures.pair(measure), grouping.codes, grouping.names),
            figures.estimates(measure).by(grouping.codes, grouping.names).values(),
            strict=True,
        )
        if part.questions >= SMALLEST_SLICE
    ]
    corrected = corrected_together(dict(enumerate(row.change for row in rows))).values()
    return _worst_first(replace(row, change=change) for row, change in zip(rows, corrected, strict=True))


def _worst_first(rows: Iterable[GroupRow]) -> list[GroupRow]:
    return sorted(rows, key=lambda row: (-row.measure.worsening(float(row.part.change)), row.change.p))


@dataclass(frozen=True)
class HeatCell:
    name: str
    """The measure's."""
    row: GroupRow
    strength: float
    """The change against the spread of that measure's values, from 0 to 1, so that unlike scales shade alike."""


@dataclass(frozen=True)
class Heat:
    """A heat map of every measure in the groups that did worst."""

    cells: list[HeatCell]
    groups: list[str]
    """Those that are shown, the worst first."""
    total: int

    @property
    def worst(self) -> HeatCell | None:
        return max(filter(_is_a_concern, self.cells), key=_severity, default=None)


def heat(results: Mapping[str, "Scored"], rows: Mapping[str, Sequence[GroupRow]], most_groups: int) -> Heat:
    cells = []
    for name, result in results.items():
        spread = float(np.nanstd([run.means for run in result.pair.runs])) or 1
        cells += [HeatCell(name, row, min(abs(float(row.part.change)) / spread, 1.0)) for row in rows[name]]
    ranked = sorted(cells, key=lambda cell: (_is_a_concern(cell), _severity(cell)), reverse=True)
    groups = list(dict.fromkeys(cell.row.part.name for cell in ranked))
    shown = groups[:most_groups]
    return Heat([cell for cell in cells if cell.row.part.name in shown], shown, len(groups))


def _is_a_concern(cell: HeatCell) -> bool:
    """Where nothing says which way is better, only a move that stands out from chance is one."""
    return cell.row.got_worse or (cell.row.measure.better is None and cell.row.change.standing != "chance")


def _severity(cell: HeatCell) -> tuple[bool, bool, bool, float]:
    """The surest change is the most severe, and one in quality outranks one in cost."""
    is_quality, standing = not cell.row.measure.is_price, cell.row.change.standing
    stands_out = standing != "chance"
    # Tiny groups swing the most, and would always lead if their size did not count.
    weighted = cell.strength * cell.row.part.questions**0.5
    return standing == "clear" and is_quality, stands_out and is_quality, stands_out, weighted
