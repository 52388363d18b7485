# SHIM
# ruff: noqa
from gate.measure.figures import Summary, summarise

__all__ = ["Summary", "summarise"]
