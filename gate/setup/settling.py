# SHIM
# ruff: noqa
from gate.setup.choices import WayOut, ways_out

__all__ = ["WayOut", "ways_out"]
