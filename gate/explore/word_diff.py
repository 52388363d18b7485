"""Which words differ between two answers."""

import re
from difflib import SequenceMatcher

Span = tuple[str, bool]
"""A stretch of text, and whether the other answer lacks it."""

# Chinese, Japanese and Thai put no spaces between words, so each of their characters stands alone.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_TOKEN = re.compile(rf"(?:[^\W{_UNSPACED}]+|\S)\s*|\s+")
# The matcher is quadratic. Past this many differing tokens, the rest of an answer is shown as changed.
_MOST_TOKENS = 1_500


def word_diff(before: str, after: str) -> tuple[list[Span], list[Span]]:
    tokens = [_TOKEN.findall(text) for text in (before, after)]
    old, new = ([token.strip() for token in side] for side in tokens)
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    old_middle, new_middle = (side[head : len(side) - tail][:_MOST_TOKENS] for side in (old, new))
    matcher = SequenceMatcher(None, old_middle, new_middle, autojunk=False)
    blocks = [(head + a, head + b, size) for a, b, size in matcher.get_matching_blocks()]
    blocks = [(0, 0, head), *blocks, (len(old) - tail, len(new) - tail, tail)]
    return (
        _spans(tokens[0], [(start, size) for start, _, size in blocks]),
        _spans(tokens[1], [(start, size) for _, start, size in blocks]),
    )


def _common_start(old: list[str], new: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _spans(tokens: list[str], matches: list[tuple[int, int]]) -> list[Span]:
    spans, done = [], 0
    for start, size in matches:
        spans += [("".join(tokens[done:start]), True), ("".join(tokens[start : start + size]), False)]
        done = start + size
    return [span for span in spans if span[0]]
