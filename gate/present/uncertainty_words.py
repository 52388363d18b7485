# SHIM
# ruff: noqa
from gate.present.changes import direction, in_words, in_numbers, overall_change, questions_needed

__all__ = ["direction", "in_words", "in_numbers", "overall_change", "questions_needed"]
