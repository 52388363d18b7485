# SHIM
# ruff: noqa
from gate.runs.cells import rows_by_code, take

__all__ = ["rows_by_code", "take"]
