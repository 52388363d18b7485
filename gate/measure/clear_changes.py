# SHIM
# ruff: noqa
from gate.measure.figures import ClearChange, clear_changes

__all__ = ["ClearChange", "clear_changes"]
