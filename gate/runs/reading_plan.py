# SHIM
# ruff: noqa
from gate.runs.columns import ReadingPlan

__all__ = ["ReadingPlan"]
