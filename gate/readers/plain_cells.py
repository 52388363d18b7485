"""A sheet's cells surveyed all at once, where they are plain values as Excel and pandas write them.

A walk through the XML costs several Python calls for each cell. It still reads anything else, such as a formula.
"""

import string
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_OPEN, _CLOSE = b"<sheetData>", b"</sheetData>"
_ADDRESS = r'r="[A-Z]{1,3}[0-9]{1,9}"(?: s="\d+")?'
_VALUE = r'<v>[^<]*</v>|<is><t(?: xml:space="preserve")?>[^<]*</t></is>'
_CELL = rf'<c {_ADDRESS}(?: t="s"><v>\d{{1,9}}</v></c>|(?: t="(?:[bnde]|str|inlineStr)")? ?(?:/>|>(?:{_VALUE})?</c>))'
_ROWS = rf'\A(?:<row r="\d{{1,9}}"(?: [\w:]+="[^"<>]*")*(?: ?/>|>(?:{_CELL})*</row>))*\z'
_HOLDS_A_VALUE = r"^[^>]*><[vi]"
_SHARED = ' t="s"><v>'


@dataclass(frozen=True, eq=False)
class PlainCells:
    around: bytes
    """The sheet's XML without them."""
    height: int
    columns: list[str]
    """The letters of those that hold a value."""
    shared: NDArray[np.int64]
    """For each cell that holds a shared text, its number."""


def plain_cells(xml: bytes) -> PlainCells | None:
    start, end = xml.find(_OPEN) + len(_OPEN), xml.rfind(_CLOSE)
    # In a comment or the like, the same bytes would be no cells.
    if not len(_OPEN) <= start <= end or b"<!" in xml[:start] or b"<?" in xml[1:start]:
        return None
    rows = pa.array([xml[start:end]], pa.large_binary())
    if not pc.match_substring_regex(rows, _ROWS)[0].as_py():
        return None
    cells = pc.split_pattern(rows, "<c ").flatten()[1:]
    cells = cells.filter(pc.match_substring_regex(cells, _HOLDS_A_VALUE))
    addresses = _between(cells, 'r="', '"')
    shared = _between(cells.filter(pc.match_substring_regex(cells, _SHARED)), _SHARED, "<")
    return PlainCells(
        around=xml[:start] + xml[end:],
        height=pc.max(pc.ascii_ltrim(addresses, string.ascii_uppercase).cast(pa.int64())).as_py() or 0,
        columns=pc.ascii_rtrim(addresses, string.digits).unique().to_pylist(),
        shared=shared.cast(pa.int64()).to_numpy(),
    )


def _between(texts: pa.Array, start: str, end: str) -> pa.Array:
    after = pc.list_element(pc.split_pattern(texts, start, max_splits=1), 1)
    return pc.list_element(pc.split_pattern(after, end, max_splits=1), 0).cast(pa.string())
