# SHIM
# ruff: noqa
from gate.explore.groups import Heat, heat, HeatCell as Cell

__all__ = ["Heat", "heat", "Cell"]
