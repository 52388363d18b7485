# SHIM
# ruff: noqa
from gate.present.changes import measures_table, sortable_measures as review_table

__all__ = ["measures_table", "review_table"]
