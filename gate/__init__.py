"""Paired Gate: may this change to a RAG or LLM system ship?"""

from gate.decision import Decision
from gate.engine import compare
from gate.strict import evaluate

__all__ = ["Decision", "compare", "evaluate"]
