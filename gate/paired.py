"""The paired table: every question once, with both runs' trials of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.cells import Codes, Mask
from gate.display import name_ids
from gate.flags import YES, Flags
from gate.identity import first_sorted
from gate.problems import Problem
from gate.run import Run
from gate.withholding import Withholding

Counts = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Side:
    """One run, with one entry per trial in each array."""

    question: Codes
    ok: Mask
    leak: Flags | None
    latency: NDArray[np.float64] | None
    """As written, in `unit`; NaN where there is no measurement."""
    unit: str = "ms"
    run: Run | None = None
    rows: Counts | None = None
    """Each trial's row in `run`, where they are not simply all its rows."""

    def unscored(self, trials: Counts) -> Mask:
        """Which of these trials had no score in the run, whatever `ok` counts them as."""
        return np.zeros(len(trials), bool) if self.run is None else self.run.unscored[self.rows_of(trials)]

    def rows_of(self, trials: Counts) -> Counts:
        return trials if self.rows is None else self.rows[trials]

    def keep(self, trials: Mask, renumbered: Codes) -> "Side":
        return replace(
            self,
            question=renumbered[self.question[trials]],
            ok=self.ok[trials],
            leak=None if self.leak is None else self.leak[trials],
            latency=None if self.latency is None else self.latency[trials],
            rows=np.flatnonzero(trials) if self.rows is None else self.rows[trials],
        )


@dataclass(frozen=True, eq=False)
class Paired:
    """One entry per question in each array."""

    ids: pa.Array
    group: Codes
    group_names: list[str]
    has_groups: bool
    critical: Mask | None
    base: Side
    candidate: Side
    unaccounted: tuple[Problem, ...] = ()
    """What the files hold that no pass may rest on, under any limits."""
    withholding: Withholding | None = None
    """None where no file stands behind the table."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.base, self.candidate

    def count(self, side: Side, trials: Mask) -> Counts:
        """For each question, how many of these trials are its own."""
        return np.bincount(side.question[trials], minlength=len(self))

    def having(self, side: Side, trials: Mask) -> Mask:
        """The questions with any of these trials."""
        return self.count(side, trials) > 0

    @cached_property
    def trials(self) -> Counts:
        return np.bincount(self.base.question, minlength=len(self))

    @cached_property
    def base_passes(self) -> Counts:
        return self.trials - self.count(self.base, ~self.base.ok)

    @cached_property
    def candidate_passes(self) -> Counts:
        return self.trials - self.count(self.candidate, ~self.candidate.ok)

    @cached_property
    def gain(self) -> Counts:
        """Passes won or lost, out of `trials`."""
        return self.candidate_passes - self.base_passes

    @cached_property
    def regressed(self) -> Mask:
        return self.gain < 0

    @cached_property
    def fixed(self) -> Mask:
        return self.gain > 0

    def leaked(self, side: Side) -> Mask:
        return np.zeros(len(self), bool) if side.leak is None else self.having(side, side.leak == YES)

    def sorted_ids(self, questions: Mask) -> list[str]:
        return list(self.ids.filter(questions).sort().to_pylist())

    def name(self, questions: Mask, most: int = 3) -> str:
        """The first few ids, for a sentence."""
        ids = self.ids.filter(questions)
        return name_ids(first_sorted(ids, most), len(ids), most)

    def id_order(self, questions: Counts) -> Counts:
        """The order that sorts these questions by id."""
        return np.asarray(pc.sort_indices(self.ids.take(questions)), np.int64)

    def keep(self, questions: Mask) -> "Paired":
        renumbered = (np.cumsum(questions) - 1).astype(np.int32)
        used, group = np.unique(self.group[questions], return_inverse=True)
        base, candidate = (side.keep(questions[side.question], renumbered) for side in self.sides)
        return replace(
            self,
            ids=self.ids.filter(questions),
            group=group.astype(np.int32),
            group_names=[self.group_names[code] for code in used],
            critical=None if self.critical is None else self.critical[questions],
            base=base,
            candidate=candidate,
        )
