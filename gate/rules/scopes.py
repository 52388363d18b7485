# SHIM
# ruff: noqa
from gate.rules.outcomes import Figure, Number

__all__ = ["Figure", "Number"]
