# SHIM
# ruff: noqa
from gate.rules.words import LABELS, of_rule

__all__ = ["LABELS", "of_rule"]
