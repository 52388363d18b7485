# SHIM
# ruff: noqa
from gate.review.log_words import loosened

__all__ = ["loosened"]
