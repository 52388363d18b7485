# SHIM
# ruff: noqa
from gate.explore.question_detail import AfterReview

__all__ = ["AfterReview"]
