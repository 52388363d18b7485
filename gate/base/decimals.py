# SHIM
# ruff: noqa
from gate.base.numbers import Decimals, quick_places

__all__ = ["Decimals", "quick_places"]
