"""Which measure fell in which group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gate.base.name_hints import suggests_a_cost
from gate.explore.results import Scored
from gate.explore.slicing import Row, allowing_for_each_other


@dataclass(frozen=True)
class Cell:
    name: str
    """The measure's."""
    row: Row
    strength: float
    """The change against the spread of that measure's values, from 0 to 1, so that unlike scales shade alike."""


@dataclass(frozen=True)
class Heat:
    cells: list[Cell]
    groups: list[str]
    """Those that are shown, the worst first."""
    total: int

    @property
    def worst(self) -> Cell | None:
        """Of the cells that got worse: quality before cost, what stands out from chance, and then the strongest."""
        worse = (cell for cell in self.cells if cell.row.got_worse)
        return max(worse, key=_severity, default=None)


def heat(results: Mapping[str, Scored], rows: Mapping[str, Sequence[Row]], most_groups: int) -> Heat:
    """Some square of a large map always moves by luck, so each p-value allows for all of them."""
    spreads = {name: float(np.nanstd([own.pair.base.means, own.pair.candidate.means])) for name, own in results.items()}
    names = [name for name in results for _ in rows[name]]
    cells = [
        Cell(name, row, min(abs(float(row.part.change)) / (spreads[name] or 1), 1.0))
        for name, row in zip(
            names, allowing_for_each_other([row for name in results for row in rows[name]]), strict=True
        )
    ]
    ranked = sorted(cells, key=lambda cell: (cell.row.got_worse, _severity(cell)), reverse=True)
    groups = list(dict.fromkeys(cell.row.part.name for cell in ranked))
    shown = groups[:most_groups]
    return Heat([cell for cell in cells if cell.row.part.name in shown], shown, len(groups))


def _severity(cell: Cell) -> tuple[bool, bool, bool, float]:
    """The square root weighs a change by its evidence, or the smallest groups would always lead."""
    measure, standing = cell.row.measure, cell.row.change.standing
    is_quality = measure.table == "scores" or not (measure.table or suggests_a_cost(measure.name))
    stands_out = standing != "chance"
    return stands_out and is_quality, standing == "clear", stands_out, cell.strength * cell.row.part.questions**0.5
