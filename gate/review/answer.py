# SHIM
# ruff: noqa
from gate.review.choice import FAIL, PASS, RESULT_WORDS, Answer, score_text

__all__ = ["FAIL", "PASS", "RESULT_WORDS", "Answer", "score_text"]
