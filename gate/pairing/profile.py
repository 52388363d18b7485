"""One reading of each column, over both runs. The inventory, the measures, slices and Setup all go by it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gate.base import name_hints, names
from gate.base.chunks import take
from gate.base.measures import Direction
from gate.base.scales import Scale, scale_of
from gate.runs import cells
from gate.runs.cells import Codes
from gate.runs.columns import Column
from gate.runs.contents import Categories, Contents, Kind, categories_of, kind_of
from gate.runs.flags import Verdicts, read_flags
from gate.runs.leaks import is_tool_check
from gate.runs.run import Run

_MOST_TEXTS_COMPARED = 5_000


@dataclass(frozen=True, eq=False)
class Profile:
    contents: Mapping[Run, Contents]
    """In each run that has it, the baseline first."""
    questions: Mapping[Run, Codes] | None
    """Each row's question. None where the runs cannot be paired."""

    @cached_property
    def columns(self) -> dict[Run, Column]:
        return {run: own.column for run, own in self.contents.items()}

    @property
    def run(self) -> Run:
        """The candidate, if it has this column."""
        return list(self.contents)[-1]

    @property
    def column(self) -> Column:
        return self.columns[self.run]

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def kind(self) -> Kind:
        return kind_of(list(self.contents.values()))

    @cached_property
    def holds_verdicts(self) -> bool:
        """It is yes/no, or mostly so, as a label of correct, wrong and refused is."""
        return Verdicts.together(own.verdicts for own in self.contents.values()).are_most

    @cached_property
    def categories(self) -> Categories | None:
        return categories_of(list(self.contents.values()))

    @cached_property
    def is_same(self) -> bool:
        """In both runs, question by question. Spelling and the order of a question's trials do not count."""
        if self.questions is None or len(self.contents) < 2:
            return False
        questions = [self.questions[run] for run in self.contents]
        size = max(int(own.max()) for own in questions) + 1
        before, after = (np.bincount(own, minlength=size) for own in questions)
        compared = (before == after) & (before > 0)
        if self.kind in (Kind.TEXT, Kind.LIST, Kind.DATE) and self.categories is None:
            # No verdict rests on this for free text, so a sample will do.
            compared &= np.cumsum(compared) % (int(compared.sum()) // _MOST_TEXTS_COMPARED + 1) == 0
        rows = [np.flatnonzero(compared[own]) for own in questions]
        sides = [(own[chosen], keys) for own, chosen, keys in zip(questions, rows, self._keys(rows), strict=True)]
        # The sums tell most columns apart, and spare the sorting.
        old, new = (np.bincount(owners, keys) for owners, keys in sides)
        if not compared.any() or not np.allclose(old, new, rtol=1e-12, atol=0):
            return False
        if before.max() == 1:
            return True
        old, new = (keys[np.lexsort((keys, owners))] for owners, keys in sides)
        return np.array_equal(old, new)

    @cached_property
    def is_constant(self) -> bool:
        """In each run. A run of one row shows nothing of the kind."""
        return all(len(run) > 1 and own.is_constant for run, own in self.contents.items())

    @cached_property
    def is_fact(self) -> bool:
        """It says how a run was made, and not how an answer did."""
        has_one_value = all(own.is_constant for own in self.contents.values())
        if names.is_known_fact(self.name) or self.kind == Kind.DATE:
            return has_one_value or not self.holds_verdicts
        if self.is_named_like_a_result:
            return False
        return has_one_value if names.fact_name(self.name) else self.is_constant and not self.holds_verdicts

    @property
    def is_named_like_a_result(self) -> bool:
        is_a_score = name_hints.suggests_a_score(self.name) or self.better is not None
        is_a_cost = name_hints.suggests_a_cost(self.name)
        return is_a_cost if self.is_price else is_a_score and not name_hints.suggests_a_setting(self.name)

    @cached_property
    def numbers_rows(self) -> bool:
        """As a line number or a request's id does."""
        if self.kind != Kind.NUMBER:
            return False
        found = [own.numbers.numbers for own in self.contents.values()]
        if name_hints.suggests_bookkeeping(self.name):
            return all(not (own % 1 > 0).any() and len(np.unique(own)) * 2 > len(own) for own in found)
        return not self.is_named_like_a_result and all(own[0] in (0, 1) and (np.diff(own) == 1).all() for own in found)

    @property
    def has_fractions(self) -> bool:
        """As a score has, and no count or code."""
        return self.kind == Kind.NUMBER and any((own.numbers.known % 1).any() for own in self.contents.values())

    @property
    def is_price(self) -> bool:
        """A cost or a time."""
        is_named_so = name_hints.suggests_a_cost(self.name) or name_hints.suggests_a_time(self.name)
        return is_named_so and all(own.form == Kind.NUMBER for own in self.contents.values() if len(own.sample))

    @cached_property
    def baseline(self) -> NDArray[np.float64]:
        """Its numbers in the first run that has it, without the gaps."""
        return next((own.numbers.known for own in self.contents.values()), np.zeros(0))

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.name, self.baseline)

    @cached_property
    def better(self) -> Direction | None:
        """The tool's word, or else that of a well-known name."""
        table = self.run.table
        if self.name in table.directions:
            return table.directions[self.name]
        if is_tool_check(self.name, table):
            return None if name_hints.suggests_a_disclosure(self.name) else "higher"
        if self.is_price:
            return "lower"
        by_name = name_hints.direction_of(self.name)
        # Some tools score "hallucination" 1 where there is none. A live system seldom does harm on most questions.
        if by_name == "lower" and len(self.baseline) and 2 * self.baseline.mean() > self.scale.bottom + self.scale.top:
            return None
        return by_name

    def _keys(self, rows: list[NDArray[np.intp]]) -> list[np.ndarray]:
        """For these rows of each run, numbers that are equal where the cells mean the same."""
        sides = list(zip(self.contents.values(), rows, strict=True))
        if self.kind == Kind.NUMBER:
            return [own.numbers.filled(-np.pi)[chosen] for own, chosen in sides]
        if self.categories is None:
            texts = [cells.text(take(own.column.values, chosen)).cast(pa.string()) for own, chosen in sides]
            codes = cells.distinct(pa.chunked_array([chunk for own in texts for chunk in own.chunks], pa.string()))[0]
            return np.split(codes, [len(texts[0])])
        flags = read_flags(pa.chunked_array([[*self.categories.names, None]], pa.string()))
        meanings = np.where(flags >= 0, flags, np.arange(len(flags)) + 2)
        return [meanings[codes[chosen]] for codes, chosen in zip(self.categories.codes, rows, strict=True)]
