"""A workbook's cells and shared texts surveyed all at once, where they are written as spreadsheets and pandas do.

A walk through the XML costs several Python calls for each cell. It still reads anything else.
"""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_OPEN, _CLOSE = b"<sheetData>", b"</sheetData>"
_ATTRIBUTES = r'(?: [\w:]+="[^"<>]*")*'
_ADDRESS = r'r="[A-Z]{1,3}[0-9]{1,9}"(?: s="\d+")?'
_VALUE = r'<v>[^<]*</v>|<is><t(?: xml:space="preserve")?>[^<]*</t></is>'
_FORMULA = rf"<f{_ATTRIBUTES}(?: ?/>|>[^<]*</f>)"
_HOLDS_A_VALUE = rf' t="s"><v>\d{{1,9}}</v></c>|(?: t="(?:[bnde]|str|inlineStr)")? ?(?:/>|>(?:{_VALUE})?</c>)'
_HOLDS_A_RESULT = rf'(?:(?: t="[bne]")?>{_FORMULA}<v>[^<]+</v>| t="str">{_FORMULA}(?:<v>[^<]*</v>|<v ?/>))</c>'
_PREFIX_OR_COMMENT = re.compile(rb"<(?:[!?]|[^\s<>:/]+:si\b)")


@dataclass(frozen=True, eq=False)
class PlainCells:
    around: bytes
    """The sheet's XML without them."""
    height: int
    width: int
    shared: Numbers
    """For each cell that holds a shared text, its number."""


def plain_cells(xml: bytes, *, results_are_real: bool) -> PlainCells | None:
    """A formula is plain if its result was saved with it."""
    start, end = xml.find(_OPEN) + len(_OPEN), xml.rfind(_CLOSE)
    # In a comment or the like, the same bytes would be no cells.
    if not len(_OPEN) <= start <= end or b"<!" in xml[:start] or b"<?" in xml[1:start]:
        return None
    cell = f"<c {_ADDRESS}(?:{_HOLDS_A_VALUE}{'|' + _HOLDS_A_RESULT if results_are_real else ''})"
    rows = rf'\A(?:<row r="\d{{1,9}}"{_ATTRIBUTES}(?: ?/>|>(?:{cell})*</row>))*\z'
    if not pc.match_substring_regex(pa.array([xml[start:end]], pa.large_binary()), rows)[0].as_py():
        return None
    # The pattern has settled what each "<" can open, so the letter after it tells the element.
    text = np.frombuffer(xml, np.uint8)
    tags = np.flatnonzero(text[start:end] == ord("<")) + start
    letters = text[tags + 1]
    cells, values = tags[letters == ord("c")], tags[(letters == ord("v")) | (letters == ord("i"))]
    columns, row_starts = _numbers(text, cells[np.searchsorted(cells, values) - 1] + len('<c r="'), "A", "Z", 1)
    is_shared = (text[values - len('"s">')] == ord('"')) & (text[values - len('s">')] == ord("s"))
    return PlainCells(
        around=xml[:start] + xml[end:],
        height=int(_numbers(text, row_starts, "0", "9")[0].max(initial=0)),
        width=int(columns.max(initial=0)),
        shared=_numbers(text, values[is_shared] + len("<v>"), "0", "9")[0],
    )


def plain_text_sizes(xml: bytes) -> Numbers | None:
    """The bytes of each shared text, with its markup."""
    if _PREFIX_OR_COMMENT.search(xml, xml.find(b"<") + 1):
        return None
    return np.diff([*(found.start() for found in re.finditer(rb"<si[\s/>]", xml)), len(xml)]).astype(np.int64)


def _numbers(
    text: NDArray[np.uint8], starts: Numbers, first: str, last: str, value_of_first: int = 0
) -> tuple[Numbers, Numbers]:
    """Those that start at these places, written in the digits from `first` to `last`, and where each one ends."""
    base, numbers, ends = ord(last) - ord(first) + 1, np.zeros(len(starts), np.int64), starts.copy()
    while (goes_on := (digits := text[ends] - np.uint8(ord(first))) < base).any():
        numbers = np.where(goes_on, numbers * base + digits + value_of_first, numbers)
        ends += goes_on
    return numbers, ends
