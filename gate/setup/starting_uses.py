# SHIM
# ruff: noqa
from gate.setup.choices import starting_entry, starting_use

__all__ = ["starting_entry", "starting_use"]
