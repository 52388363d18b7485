# SHIM
# ruff: noqa
from gate.runs.problems import problems_of as find

__all__ = ["find"]
