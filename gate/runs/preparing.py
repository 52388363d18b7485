# SHIM
# ruff: noqa
from gate.runs.run import read_run

__all__ = ["read_run"]
