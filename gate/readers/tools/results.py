# SHIM
from gate.readers.grading import ALL_CHECKS
from gate.readers.table import CACHED

__all__ = ["ALL_CHECKS", "CACHED"]
