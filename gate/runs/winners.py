"""A column that names each question's winner: how to know one, and which other columns its labels mark."""

import re
from collections.abc import Collection, Iterable

from gate.base import names, toml_text
from gate.base.cell_words import TIE_WORDS
from gate.base.column_spec import PLACEHOLDER, ColumnSpec

_NAMES_A_WINNER = re.compile("winner|prefer|胜")


def sides_among(labels: Collection[str], heading: str) -> list[str]:
    """The labels that may be the two sides. Empty unless a tie, or else the heading, shows that it is a contest."""
    sides = sorted(label for label in labels if _words(label)[0] not in TIE_WORDS)
    has_ties = len(sides) == 2 and not {"tie", "draw"}.isdisjoint(map(str.lower, labels))
    is_named_so = len(sides) in (1, 2) and _NAMES_A_WINNER.search(heading.lower())
    return sides if has_ties or is_named_so else []


def winner_spec(column: str, baseline: str, candidate: str) -> ColumnSpec:
    return ColumnSpec(column, "equals", (candidate,), baseline_wins=baseline)


def winner_line(column: str) -> str:
    """For [columns]. Only the user knows which value is the baseline."""
    spec = winner_spec(column, f"{PLACEHOLDER}BASELINE", f"{PLACEHOLDER}CANDIDATE")
    return toml_text.line("ok", spec.to_document())


def twins(headings: Collection[str], winner: ColumnSpec) -> dict[str, tuple[str, str]]:
    """Beside winners "A" and "B", this gives "answer" with the baseline's "answer_a" and the candidate's "answer_b"."""
    old, new = (_words(str(label)) for label in (winner.baseline_wins, winner.operands[0]))
    before, after = (_by_stem(headings, {*ours} - {*theirs}) for ours, theirs in ((old, new), (new, old)))
    return {stem: (before[stem], after[stem]) for stem in before if stem in after}


def _by_stem(headings: Iterable[str], mark: set[str]) -> dict[str, str]:
    marked = (heading for heading in headings if mark and mark < {*_words(heading)})
    return {"_".join(word for word in _words(heading) if word not in mark): heading for heading in marked}


def _words(text: str) -> list[str]:
    return names.words(text).split("_")
