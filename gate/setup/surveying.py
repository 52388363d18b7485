# SHIM
# ruff: noqa
from gate.setup.survey import take_survey

__all__ = ["take_survey"]
