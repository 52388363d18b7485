"""A check that a phrase is absent would pass for ever once the product stops using that phrase."""

import ast
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent


@cache
def _literals():
    """Each string in the product's source. A bare one is a docstring, which no user sees."""
    found = []
    for path in [*ROOT.glob("gate/**/*.py"), *ROOT.glob("pages/*.py")]:
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        found += [
            node.value
            for node in nodes
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
        ]
    return found


def phrase(words):
    """The words, if the product can say them: `assert phrase("Not judged") not in page`."""
    assert any(words in literal for literal in _literals()), f"the product no longer says {words!r}"
    return words
