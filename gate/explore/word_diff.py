# SHIM
# ruff: noqa
from gate.explore.question_detail import Span, word_diff

__all__ = ["Span", "word_diff"]
