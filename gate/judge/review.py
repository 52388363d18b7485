"""What a human review changed, and how far it can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from gate.base.measures import OK
from gate.judge.verdict import Verdict
from gate.pairing.corrections import Cell
from gate.pairing.table import Paired
from gate.readers.reviews_file import Reviews
from gate.runs import cells
from gate.runs.cells import Mask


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

    def was_read(self, paired: Paired) -> Mask:
        return cells.mask(pc.is_in(paired.ids, pa.array({cell.id for cell in self.cells}, pa.string())))

    @cached_property
    def read(self) -> dict[str, Share]:
        """Of each kind of change that the judge saw, how many questions a reviewer read."""
        if (paired := self.paired_as_judged) is None:
            return {}
        kinds = {"regressions": paired.regressed, "fixes": paired.fixed, "unchanged": ~paired.regressed & ~paired.fixed}
        was_read = self.was_read(paired)
        return {name: Share(int((own & was_read).sum()), int(own.sum())) for name, own in kinds.items()}

    @cached_property
    def agreement(self) -> dict[str, Share]:
        """How often reviewers left the judge's result standing."""
        kinds = {
            "passes": [cell for cell in self.cells if cell.measure == OK and cell.judged == 1],
            "failures": [cell for cell in self.cells if cell.measure == OK and cell.judged == 0],
            "scores": [cell for cell in self.cells if cell.measure.table and not math.isnan(cell.judged)],
        }
        return {name: Share(sum(not cell.is_corrected for cell in own), len(own)) for name, own in kinds.items() if own}
