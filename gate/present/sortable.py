# SHIM
# ruff: noqa
from gate.present.tables import Numbers, SortableTable, Numbers as whole, means, changes, likely_range

__all__ = ["Numbers", "SortableTable", "whole", "means", "changes", "likely_range"]
