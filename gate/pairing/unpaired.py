"""Questions that only one run has, and why that may be."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import names
from gate.base.column_spec import ColumnSpec, policy_lines
from gate.base.display import shorten
from gate.base.problems import Problem
from gate.pairing.identity import Index, identifying_columns
from gate.runs.run import Run

_RESPELLINGS = {
    "^()": "the ids differ in letter case",
    r"^(-?\d+)[.,]0+$": "whole numbers were saved as decimals, as pandas does once a column has a blank",
    r"^0+(\d+)$": "leading zeros were dropped, as a spreadsheet does unless the column is text",
}


def unpaired(index: Index, run: Run, other: Run) -> Iterator[Problem]:
    """The questions of `other` that `run` lacks, with the likely cause."""
    here, there = index.rows_per_question(run) > 0, index.rows_per_question(other) > 0
    message = f"missing here, but present in {other.name}"
    remedy = "Evaluate both systems on the same questions. Ids must match exactly, letter case included."
    for problem in index.report(there & ~here, "unpaired", run.name, message, remedy):
        if cause := _respelling(index.shown_ids.filter(there & ~here), index.shown_ids.filter(here & ~there)):
            yield replace(problem, remedy=f"{cause}. Write them alike in both runs.")
        elif not (here & there).any() and (found := [name for name, _ in identifying_columns(other, run)]):
            name = min(found, key=lambda own: not names.words(own).endswith("id"))
            remedy = (
                f'No id is in both runs, as when a tool makes new ones for each. Column "{name}" is the same in both.'
            )
            yield replace(problem, remedy=remedy, field="id", policy_lines=policy_lines("id", ColumnSpec(name)))
        else:
            yield problem


def _respelling(missing: pa.Array, extra: pa.Array) -> str | None:
    for pattern, cause in _RESPELLINGS.items():
        ours, theirs = (pc.replace_substring_regex(pc.utf8_lower(own), pattern, r"\1") for own in (missing, extra))
        twins = pc.index_in(ours, theirs, skip_nulls=True)
        if (first := pc.index(twins.is_valid(), True).as_py()) >= 0:
            there, here = (shorten(own.as_py(), 40) for own in (missing[first], extra[twins[first].as_py()]))
            return f'"{there}" is "{here}" here: {cause}'
    return None
