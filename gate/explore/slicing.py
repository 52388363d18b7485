# SHIM
# ruff: noqa
from gate.explore.groups import (
    SMALLEST_SLICE,
    Grouping,
    GroupRow as Row,
    slice_label,
    group_rows,
    groupings,
    slice_rows,
)

__all__ = ["SMALLEST_SLICE", "Grouping", "Row", "slice_label", "group_rows", "groupings", "slice_rows"]
