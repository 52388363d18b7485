"""The part of a policy that says how files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gate.base.column_spec import ColumnMap


@dataclass(frozen=True)
class ReadingPlan:
    columns: ColumnMap = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    where: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    is_whole: bool = True
    """False for an invalid policy, which may have lost the line that names the leak column."""
