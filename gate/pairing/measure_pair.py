# SHIM
# ruff: noqa
from gate.pairing.table import _CLOSE, OneRun, MeasurePair

__all__ = ["_CLOSE", "OneRun", "MeasurePair"]
