# SHIM
# ruff: noqa
from gate.policy.file import read_columns

__all__ = ["read_columns"]
