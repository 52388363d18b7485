"""What kind of thing a column holds, going by its values: yes and no, numbers, dates, labels, lists or text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.cell_words import NO_VALUE_WORDS
from gate.base.measures import Values
from gate.base.names import fold
from gate.readers.records import as_strings
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.cells import Codes, Mask
from gate.runs.columns import Column, errored_rows
from gate.runs.flags import Verdicts, count_verdicts
from gate.runs.numbers import read_scores

MOST_LABELS, LONGEST_LABEL = 12, 40
_MOST_CATEGORIES, _LONGEST_CATEGORY = 200, 100
_GAPS = (*NO_VALUE_WORDS, "[]")
_LONGEST_GAP = max(len(gap.encode()) for gap in _GAPS)
_DATE = r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2})(?:$|[T ,_])"


class Kind(StrEnum):
    EMPTY = "empty"
    YES_NO = "yes or no"
    NUMBER = "numbers"
    DATE = "dates"
    LABEL = "labels"
    LIST = "lists"
    TEXT = "text"


@dataclass(frozen=True, eq=False)
class Categories:
    names: list[str]
    codes: Sequence[Codes]
    """For each run, every row's position in `names`; -1 where blank."""

    @property
    def has_blanks(self) -> bool:
        return any((codes < 0).any() for codes in self.codes)

    @cached_property
    def labels(self) -> dict[int, str] | None:
        """By code, if they are few and short. A few one-off cells, such as a typed remark, are left out."""
        every = dict(enumerate(self.names))
        uses = np.sum([np.bincount(codes + 1, minlength=len(every) + 1) for codes in self.codes], axis=0)[1:]
        repeated = {code: name for code, name in every.items() if uses[code] > 1}
        one_offs_are_few = (len(every) - len(repeated)) * 10 <= sum(map(len, self.codes))
        for labels in (every, repeated) if one_offs_are_few else (every,):
            are_short = all(len(label) <= LONGEST_LABEL for label in labels.values())
            if are_short and len(labels) + self.has_blanks <= MOST_LABELS:
                return labels
        return None


@dataclass(frozen=True, eq=False)
class Contents:
    """Of one column in one run. Each part is worked out once, since one baseline serves many comparisons.

    Where the sample settles a question, the rest is not read. Each such short cut saves a tenth or more of a check
    of long texts or continuous scores.
    """

    table: Table
    column: Column

    @cached_property
    def sample(self) -> pa.ChunkedArray:
        return cells.sample(self.column.values)

    @cached_property
    def is_empty(self) -> bool:
        return not len(self.sample) and cells.is_empty(self.column.values)

    @cached_property
    def is_constant(self) -> bool:
        """A blank is a value like any other."""
        return len(self.sample.unique()) <= 1 and len(cells.distinct(self.column.values)[1].unique()) == 1

    @cached_property
    def verdicts(self) -> Verdicts:
        return count_verdicts(self.column.values)

    @cached_property
    def form(self) -> Kind:
        """How most of its cells are written."""
        if self._mostly(_DATE):
            return Kind.DATE
        if cells.is_numeric(self.sample):
            return Kind.DATE if _are_moments(cells.floats(self.sample)) else Kind.NUMBER
        return Kind.LIST if self._mostly(r"(?s)^\[.*\]$") else Kind.TEXT

    @cached_property
    def numbers(self) -> Values:
        return numbers_in(self.table, self.column)

    @cached_property
    def gaps(self) -> Mask:
        """Among numbers, whatever is no number."""
        return self.numbers.gaps if self.form == Kind.NUMBER else self.blanks

    @cached_property
    def blanks(self) -> Mask:
        """The cells that hold nothing, a word for no value, or an empty list."""
        blanks, texts = cells.blank(self.column.values), as_strings(self.column.values)
        # Comparing only the short cells spares two copies of every long text: about a tenth of a check of 4 KB texts.
        short = np.flatnonzero(cells.mask(pc.less_equal(pc.binary_length(texts), _LONGEST_GAP)))
        blanks[short] |= cells.is_one_of(cells.text(cells.take(texts, short)), _GAPS)
        return blanks

    @cached_property
    def categories(self) -> tuple[Codes, list[str]] | None:
        """None unless its values are few and short enough to sort questions by."""
        if len(self.sample.unique()) <= _MOST_CATEGORIES:
            with suppress(OverflowError):
                codes, names = cells.labels(self.column.values, _MOST_CATEGORIES)
                long = [code for code, name in enumerate(names) if len(name) > _LONGEST_CATEGORY]
                return (codes, names) if np.isin(codes, long).sum() * 10 <= len(codes) else None
        return None

    def _mostly(self, pattern: str) -> bool:
        return bool(cells.mask(pc.match_substring_regex(self.sample, pattern)).sum() * 2 > len(self.sample))


def numbers_in(table: Table, column: Column) -> Values:
    numbers = read_scores(column.values, table.comma_locale)
    numbers[errored_rows(table)] = np.nan
    return Values.of(numbers)


def kind_of(runs: Sequence[Contents]) -> Kind:
    """Of one column, over the runs that have it."""
    if all(contents.is_empty for contents in runs):
        return Kind.EMPTY
    if Verdicts.together(contents.verdicts for contents in runs).are_all:
        return Kind.YES_NO
    forms = {contents.form for contents in runs if len(contents.sample)}
    if len(forms) == 1 and forms != {Kind.TEXT}:
        return forms.pop()
    categories = categories_of(runs)
    return Kind.LABEL if categories and categories.labels is not None else Kind.TEXT


def categories_of(runs: Sequence[Contents]) -> Categories | None:
    """None unless the values repeat: in a small run, free text has few values too."""
    by_run = [contents.categories for contents in runs if contents.categories]
    if len(by_run) < len(runs) or not any(len(names) * 2 <= len(codes) + 2 for codes, names in by_run):
        return None
    spellings = {fold(name): name for _, names in reversed(by_run) for name in names}
    position = {key: code for code, key in enumerate(sorted(spellings))}
    recoded = [np.array([*(position[fold(name)] for name in names), -1], np.int32)[codes] for codes, names in by_run]
    return Categories([spellings[key] for key in position], recoded)


def _are_moments(numbers: np.ndarray) -> bool:
    """Seconds since 1970, or thousandths of them and so on, in the years 2014 to 2049."""
    return any(((numbers > 1.4e9 * unit) & (numbers < 2.5e9 * unit)).all() for unit in (1, 1e3, 1e6, 1e9))
