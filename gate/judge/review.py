"""What a human review changed, and how far it can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from gate.judge.verdict import Verdict
from gate.pairing.corrections import Cell
from gate.pairing.table import Paired
from gate.readers.reviews_file import Reviews
from gate.runs import cells


@dataclass(frozen=True)
class Share:
    part: int
    whole: int


@dataclass(frozen=True, eq=False)
class Review:
    source: Reviews
    cells: Sequence[Cell]
    verdict_as_judged: Verdict
    reasons_as_judged: Sequence[str]
    paired_as_judged: Paired | None

    @property
    def corrected(self) -> int:
        """The answers, in either run, on which a reviewer differs from the judge."""
        return len({(cell.side, cell.row) for cell in self.cells if cell.is_corrected})

    @cached_property
    def ids_read(self) -> set[str]:
        """The baseline's reviews serve every candidate, so they show nothing about who read this one."""
        return {cell.id for cell in self.cells if cell.side == "candidate"}

    @property
    def carried_over(self) -> int:
        """The baseline's corrected answers on questions that were not read for this candidate."""
        return len({cell.row for cell in self.cells if cell.is_corrected and cell.id not in self.ids_read})

    @cached_property
    def read(self) -> dict[str, Share]:
        """Of each kind of change that the judge saw, how many questions a reviewer read."""
        if (paired := self.paired_as_judged) is None:
            return {}
        kinds = {"regressions": paired.regressed, "fixes": paired.fixed, "unchanged": ~paired.regressed & ~paired.fixed}
        was_read = cells.mask(pc.is_in(paired.ids, pa.array(self.ids_read, pa.string())))
        return {name: Share(int((own & was_read).sum()), int(own.sum())) for name, own in kinds.items()}

    @cached_property
    def agreement(self) -> dict[str, Share]:
        """How often reviewers left the judge's result standing, on the questions that were read."""
        read = [cell for cell in self.cells if cell.id in self.ids_read]
        kinds = {
            "passes": [cell for cell in read if cell.measure.counts_passes and cell.judged == 1],
            "failures": [cell for cell in read if cell.measure.counts_passes and cell.judged == 0],
            "scores": [cell for cell in read if cell.measure.table and not math.isnan(cell.judged)],
        }
        return {name: Share(sum(not cell.is_corrected for cell in own), len(own)) for name, own in kinds.items() if own}
