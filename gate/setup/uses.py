# SHIM
# ruff: noqa
from gate.setup.survey import Use

__all__ = ["Use"]
