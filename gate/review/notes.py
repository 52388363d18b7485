"""A note may quote an answer, and be written before anyone saw that it leaked. So it is withheld with its question."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base import names
from gate.judge.decision import Decision
from gate.readers.reviews_file import COLUMNS, unguarded
from gate.review.entry import Entry
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.flags import NO, read_flags
from gate.runs.withholding import HIDDEN


class Secrets:
    def __init__(self, decision: Decision, reviews: pa.Table | None = None, leaked: Iterable[str] = ()) -> None:
        """`reviews` and `leaked` name questions on which any answer ever leaked, whether or not these runs give it."""
        self._decision, self._reviews, self._leaked = decision, reviews, list(leaked)

    def may_quote_a_leak(self, ids: pa.ChunkedArray) -> Mask:
        """Of a question that is not among the rows read, nothing shows that it is safe."""
        identified, withholding = self._decision.identified, self._decision.withholding
        if not (identified and identified.sides and withholding) or withholding.all_answers:
            return np.ones(len(ids), bool)
        return self._is_withheld(ids) | ~cells.mask(pc.is_in(ids, identified.index.ids))

    def hidden_in(self, entries: Sequence[Entry]) -> list[Entry]:
        if not any(own.question and own.text for own in entries):
            return list(entries)
        hidden = self.may_quote_a_leak(pa.chunked_array([[own.question for own in entries]], pa.string()))
        return [
            replace(own, text=HIDDEN) if hide and own.question and own.text else own
            for own, hide in zip(entries, hidden, strict=True)
        ]

    def without_notes(self, reviews: pa.Table, filed: int) -> pa.Table:
        """The first `filed` are the user's own file, which loses only the notes on questions known to be withheld."""
        if not len(reviews):
            return reviews
        hidden = self._is_withheld(reviews["id"])
        if filed < len(reviews):
            hidden[filed:] = self.may_quote_a_leak(reviews["id"][filed:])
        for place, name in enumerate(reviews.column_names):
            if name == "reason" or name not in COLUMNS:
                notes = pc.if_else(hidden & cells.mask(pc.not_equal(reviews[name], "")), HIDDEN, reviews[name])
                reviews = reviews.set_column(place, name, notes)
        return reviews

    def _is_withheld(self, ids: pa.ChunkedArray) -> Mask:
        if not len(self._withheld):
            return np.zeros(len(ids), bool)
        return cells.mask(pc.is_in(unguarded(ids), self._withheld)).copy()

    @cached_property
    def _withheld(self) -> pa.Array:
        found, identified, withholding = (
            [pa.array(self._leaked, pa.string())],
            self._decision.identified,
            self._decision.withholding,
        )
        if (reviews := self._reviews) is not None:
            leaks = about_leaks(reviews)
            found += leaks["id"].filter(read_flags(leaks["value"], "leak") != NO).chunks
        if identified and withholding:
            for run in identified.sides.values():
                rows = withholding.unquoted(run.table)
                found.append(identified.index.ids.filter(identified.index.having(run, rows)).cast(pa.string()))
        return unguarded(pa.chunked_array(found, pa.string())).combine_chunks()


def about_leaks(reviews: pa.Table) -> pa.Table:
    fields = [own for own in reviews["field"].unique().to_pylist() if names.field_of(own) == "leak"]
    return reviews.filter(pc.is_in(reviews["field"], pa.array(fields, pa.string())))
