# SHIM
# ruff: noqa
from gate.base.names import is_frozen

__all__ = ["is_frozen"]
