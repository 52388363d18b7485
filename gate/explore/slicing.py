"""Regrouping the questions by other columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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
from gate.pairing.table import Paired, Side
from gate.runs.cells import Codes
from gate.runs.columns import Column
from gate.runs.contents import Contents
from gate.runs.run import Run
from gate.runs.withholding import HIDDEN, is_credential, is_label

SMALLEST_SLICE = 5


@dataclass(frozen=True, eq=False)
class Grouping:
    codes: Codes
    names: list[str]


@dataclass(frozen=True)
class Row:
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


def group_rows(figures: Figures, measure: Measure = OK) -> list[Row]:
    found = figures.group_changes(measure)
    return _worst_first([Row(measure, group, found[group.name]) for group in figures.means(measure).groups])


def groupings(decision: Decision, questions: QuestionList) -> dict[str, Grouping]:
    """The columns that describe the questions.

    One that differs between the runs or between trials, such as a score, is left out: slicing by an outcome
    finds falls where there are none. So is one that only one run has, unless the question set has it too.
    """
    paired, found = questions.paired, {}
    for profile in (own.profile for own in decision.inventory if own.field in (None, "user")):
        if len(profile.columns) == 2 and _may_be_named(paired, profile.run, profile.column):
            describes = profile.categories is not None and profile.is_same
            found[profile.name] = (
                _per_question(paired, paired.candidate, profile.contents[profile.run]) if describes else None
            )
    for side, run in _as_side(paired, decision.run("questions")):
        unread = (
            own
            for own in run.contents
            if run.columns.in_use.get(own.column.name) in (None, "user") and _may_be_named(paired, run, own.column)
        )
        found |= {own.column.name: _per_question(paired, side, own) for own in unread if own.column.name not in found}
    return {
        name: shown
        for name, own in found.items()
        if name and own and (shown := _without_withheld(name, own, questions))
    }


def slice_rows(figures: Figures, by_column: dict[str, Grouping], measure: Measure = OK) -> list[Row]:
    """Every slice that is large enough to say something, with p-values corrected for all of them together."""
    rows = [
        Row(measure, part, change, column)
        for column, grouping in by_column.items()
        for part, change in zip(
            slices(figures.paired, figures.pair(measure), grouping.codes, grouping.names),
            figures.estimates(measure).by(grouping.codes, grouping.names).values(),
            strict=True,
        )
        if part.questions >= SMALLEST_SLICE
    ]
    corrected = corrected_together(dict(enumerate(row.change for row in rows))).values()
    return _worst_first([replace(row, change=change) for row, change in zip(rows, corrected, strict=True)])


def _may_be_named(paired: Paired, run: Run, column: Column) -> bool:
    return paired.withholding is None or paired.withholding.column_name(run.table, column) == column.name


def _without_withheld(column: str, grouping: Grouping, questions: QuestionList) -> Grouping | None:
    """A value that only withheld questions have is one of their cells, so those slices become one with no name."""
    if is_credential(column, ""):
        return None
    is_open = np.bincount(grouping.codes[~questions.paired.secret], minlength=len(grouping.names)) > 0
    if questions.withheld.all():
        is_open &= [is_label(name) and not suggests_prose(column) for name in grouping.names]
    if is_open.all():
        return grouping
    names = [name for name, shown in zip(grouping.names, is_open, strict=True) if shown]
    codes = np.where(is_open, np.cumsum(is_open) - 1, len(names)).astype(np.int32)[grouping.codes]
    return Grouping(codes, [*names, HIDDEN]) if len(names) > 1 else None


def _as_side(paired: Paired, question_set: Run | None) -> Iterator[tuple[Side, Run]]:
    """The question set's rows, lined up with the questions that are shown."""
    if question_set is None:
        return
    for field in ("id", "question"):
        if (ids := question_set.text(field)) is not None:
            rows = pc.index_in(paired.ids, ids.combine_chunks())
            if not rows.null_count:
                every = np.arange(len(paired), dtype=np.int32)
                yield Side(role="base", question=every, values={}, rows=rows.to_numpy()), question_set
                return


def _worst_first(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (-row.measure.worsening(float(row.part.change)), row.change.p))


def _per_question(paired: Paired, side: Side, contents: Contents) -> Grouping | None:
    if contents.categories is None:
        return None
    codes, names = contents.categories
    codes = (codes if side.rows is None else codes[side.rows]) + 1
    per_question = np.zeros(len(paired), np.int32)
    per_question[side.question] = codes
    used = np.bincount(per_question, minlength=len(names) + 1) > 0
    kept = [name for name, is_used in zip([BLANK_NAME, *names], used, strict=True) if is_used]
    if not 2 <= len(kept) <= len(paired) / 2 or (per_question[side.question] != codes).any():
        return None
    return Grouping((np.cumsum(used) - 1).astype(np.int32)[per_question], kept)
