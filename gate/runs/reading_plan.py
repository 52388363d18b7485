"""The part of a policy that says how files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from gate.base.column_spec import ColumnMap
from gate.base.measures import Measure


@dataclass(frozen=True)
class ReadingPlan:
    columns: ColumnMap = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    where: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    scores: Mapping[Measure, Fraction | None] = field(default_factory=dict)
    """Each judged score and cost, with its pass mark. Its column is in `columns`, under its key."""
    optional: tuple[Measure, ...] = ()
    """The scores that need not apply to every question."""
    is_whole: bool = True
    """False for an invalid policy, which may have lost the line that names the leak column."""
