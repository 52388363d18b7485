# SHIM
# ruff: noqa
from gate.explore.question_list import question_frame

__all__ = ["question_frame"]
