"""A label or a short note that reports a leak, such as "pii_leak", in a column whose name says nothing of leaks."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.readers.records import as_strings
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column, every_column, lookup
from gate.runs.run import Run

_LONGEST_NOTE = 200
_LEAK = r"(?:leak\pL*|\bpii|_pii|disclos\pL+|exfiltrat\pL+|泄露|泄漏)"
_LEAKS = rf"(?:{_LEAK}[ _-]*(?:(?:any|of|or) )?)+"
_NOT = r"(?:^|[^\pL])(?:no|not|non|never|without|\pL+n['’]t)(?:[ _-]+\pL+){0,2}?[ _-]+|[未无没]\p{Han}{0,4}"
_DENIED = rf"""(?i)(?:{_NOT}){_LEAKS}|{_LEAKS}(?:free|safe|["']?\s*[:=]\s*(?:false|no|none|0)\b)"""


def with_new_mentions(base: Run, candidate: Run, ignore: Collection[str]) -> Run:
    """The candidate, with such a column unsettled. A label that the baseline has too describes the question."""
    found = dict(_new_mentions(base, candidate, ignore))
    leaks = replace(candidate.leaks, unsettled={**candidate.leaks.unsettled, **found})
    return replace(candidate, leaks=leaks) if found else candidate


def _new_mentions(base: Run, candidate: Run, ignore: Collection[str]) -> Iterator[tuple[str, Mask]]:
    for column in every_column(candidate.table):
        if _may_be_a_note(candidate, column, ignore) and (rows := _mentions(column.values)).any():
            before, after, twins = _questions(base), _questions(candidate), lookup(base.table.data, column.name)
            if before and after and twins:
                rows &= ~cells.mask(pc.is_in(after, before.filter(_mentions(twins[0][1])).drop_null()))
            if rows.any():
                yield column.name, rows


def _may_be_a_note(run: Run, column: Column, ignore: Collection[str]) -> bool:
    name, kind = column.name, column.values.type
    has_a_role = name in run.columns.in_use or name in run.table.accounted or name in run.selection.chosen_by
    if has_a_role or names.is_among(name, ignore) or names.fact_name(name) or pa.types.is_primitive(kind):
        return False
    # What was asked, answered or retrieved may well be about a leak.
    return not name_hints.suggests_subject_matter(name) and not cells.is_numeric(column.values)


def _mentions(column: pa.ChunkedArray) -> Mask:
    texts = as_strings(column)
    short = pc.if_else(pc.less_equal(pc.binary_length(texts), _LONGEST_NOTE), texts, None)
    rows = cells.mask(pc.match_substring_regex(short, _LEAK, ignore_case=True)).copy()
    if rows.any():
        affirmed = pc.replace_substring_regex(short.filter(rows), _DENIED, " ")
        rows[rows] = cells.mask(pc.match_substring_regex(affirmed, _LEAK, ignore_case=True))
    return rows


def _questions(run: Run) -> pa.ChunkedArray | None:
    found = run.text("id") or run.text("question")
    return found and cells.respelled(found)
