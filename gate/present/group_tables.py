# SHIM
# ruff: noqa
from gate.present.changes import how_far_it_carries, where_it_fell, sortable_groups as rows_table

__all__ = ["how_far_it_carries", "where_it_fell", "rows_table"]
