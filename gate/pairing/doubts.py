# SHIM
# ruff: noqa
from gate.pairing.inventory import find_doubts, _doubt

__all__ = ["find_doubts", "_doubt"]
