"""Which measure fell in which group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gate.explore.results import Scored
from gate.explore.slicing import Row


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
        return max((cell for cell in self.cells if _is_a_concern(cell)), key=_severity, default=None)


def heat(results: Mapping[str, Scored], rows: Mapping[str, Sequence[Row]], most_groups: int) -> Heat:
    spreads = {name: float(np.nanstd([own.pair.base.means, own.pair.candidate.means])) for name, own in results.items()}
    cells = [
        Cell(name, row, min(abs(float(row.part.change)) / (spreads[name] or 1), 1.0))
        for name in results
        for row in rows[name]
    ]
    ranked = sorted(cells, key=lambda cell: (_is_a_concern(cell), _severity(cell)), reverse=True)
    groups = list(dict.fromkeys(cell.row.part.name for cell in ranked))
    shown = groups[:most_groups]
    return Heat([cell for cell in cells if cell.row.part.name in shown], shown, len(groups))


def _is_a_concern(cell: Cell) -> bool:
    """With no known direction, only a move that stands out from chance is one."""
    return cell.row.got_worse or (cell.row.measure.better is None and cell.row.change.standing != "chance")


def _severity(cell: Cell) -> tuple[bool, bool, bool, float]:
    """The surest first, quality before cost. The square root weighs a change by its evidence, or tiny groups lead."""
    is_quality, standing = not cell.row.measure.is_price, cell.row.change.standing
    stands_out, weighed = standing != "chance", cell.strength * cell.row.part.questions**0.5
    return standing == "clear" and is_quality, stands_out and is_quality, stands_out, weighed
