# SHIM
# ruff: noqa
from gate.review.queue import unscored, unscored_ids

__all__ = ["unscored", "unscored_ids"]
