# SHIM
# ruff: noqa
from gate.runs.problems import find_problems as find

__all__ = ["find"]
