# SHIM
# ruff: noqa
from gate.reports import SUFFIXES, Extras, render

__all__ = ["SUFFIXES", "Extras", "render"]
