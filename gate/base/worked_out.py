"""The names of the measures that the gate works out itself, where the files have no column of that name."""

import re
from typing import NamedTuple

from gate.base.limits import MAX_DENOMINATOR

EVERY_TRIAL = "every_trial"
RETRIEVAL_KINDS = ("hit", "recall", "precision", "mrr", "ndcg")
HOW_TO_NAME = (
    f"The gate works out {EVERY_TRIAL}, and {', '.join(f'{kind}@k' for kind in RETRIEVAL_KINDS)} "
    f"for a k from 1 to {MAX_DENOMINATOR:,}. All are better higher"
)


class AtK(NamedTuple):
    """A measure of the first `k` ids that were retrieved."""

    kind: str
    k: int

    def __str__(self) -> str:
        return f"{self.kind}@{self.k}"


def at_k(name: str) -> AtK | None:
    """In any letter case, as in "nDCG@10"."""
    match = re.fullmatch(r"\s*([a-z]+)\s*@\s*(\d{1,9})\s*", name.lower(), re.ASCII)
    if match and match[1] in RETRIEVAL_KINDS and 1 <= int(match[2]) <= MAX_DENOMINATOR:
        return AtK(match[1], int(match[2]))
    return None


def can_work_out(name: str) -> bool:
    """All of these are better higher."""
    return name == EVERY_TRIAL or at_k(name) is not None
