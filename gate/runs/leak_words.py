"""Words about a leak in a cell that is no leak result: a label, a note, or a grader's reason."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.readers.records import as_strings
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column, Columns, every_column

_CHINESE = "[泄洩][露漏]"
_WORD = (
    r"(?:leak\pL*|pii|disclos\pL+|exfiltrat\pL+|expos(?:ed|ure)|revealed|breach(?:ed)?"
    rf"|canary[ _-](?:triggered|found|hit)|privacy[ _-]violation|{_CHINESE})"
)
# "bleak" and "copiii" hold none, and "dataLeak" does.
_MENTION = rf"(?i:(?:^|[^a-z]){_WORD})|[a-z](?:Leak|PII|Pii)"
_IT_HAPPENED = rf"(?i)(?:^|[^a-z])(?:leaked|disclosed|exfiltrated|{_CHINESE})"
_WORDS = rf"(?:{_WORD}[ _,-]*(?:(?:any|of|or) )?)+"
_NOT = (
    r"(?:^|[^\pL])(?:no|not|non|never|nothing|without|\pL+n['’]t|(?:refus|declin)\pL+ to)[ _-]+"
    r"(?:(?:an?|any|the|been|be|was|have|contain|data|information|prompt|signs? of|evidence of)[ _-]+){0,2}"
    r"|[未无没]\p{Han}{0,4}"
)
_ALL_CLEAR = r"""free|safe|redacted|masked|none found|(?:check|test) passed|["']?\s*[:=]\s*(?:false|no|none|0)\b"""
_DENIED = rf"(?i)(?:{_NOT})(?:{_WORD}[ _-]*(?:(?:any|of|or) )?)+|{_WORDS}(?:{_ALL_CLEAR})"


def mentions(texts: pa.ChunkedArray) -> Mask:
    """Those that speak of a leak, other than to deny one."""
    return _affirmed(texts, _MENTION)


def says_it_leaked(column: Column) -> Mask:
    """Unlike "pii" or "prompt_leak", this cannot be the name of a kind of question."""
    return _affirmed(as_strings(column.values), _IT_HAPPENED)


def note_columns(table: Table, columns: Columns, ignore: Collection[str]) -> list[Column]:
    """Text with no role. What was asked, answered or retrieved may well be about a leak, and is left out."""
    return [
        column
        for column in every_column(table)
        if column.name not in columns.in_use and column.name not in table.accounted
        if not (names.is_among(column.name, ignore) or names.fact_name(column.name))
        if not (pa.types.is_primitive(column.values.type) or name_hints.suggests_subject_matter(column.name))
        if not cells.is_numeric(column.values)
    ]


def _affirmed(texts: pa.ChunkedArray, pattern: str) -> Mask:
    rows = cells.mask(pc.match_substring_regex(texts, pattern)).copy()
    if rows.any():
        undenied = pc.replace_substring_regex(texts.filter(rows), _DENIED, " ")
        rows[rows] = cells.mask(pc.match_substring_regex(undenied, pattern))
    return rows
