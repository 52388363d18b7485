"""Excel workbooks. Their XML is surveyed first, and then calamine reads the cells.

The survey finds how far each sheet reaches, and which formulas have no result. It is needed because calamine allocates
the whole rectangle around a sheet's cells, copies a shared text into each cell that uses it, and reads a formula
without a result as blank.
"""

import io
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from posixpath import join, normpath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineWorkbook, CellError

from gate.base.limits import MAX_COLUMNS, MAX_SHEET_CELLS
from gate.base.problems import UnreadableError
from gate.readers.header import HEADER_SEARCH_ROWS, missing_header, read_header
from gate.readers.packed import Archive
from gate.readers.records import as_one_cell, cell_text, column_of
from gate.readers.table import Part, Table, check_unpacked, damaged, file_of
from gate.readers.xml_text import Attributes, walk

_Grid = list[list[Any]]
_Merges = list[tuple[tuple[int, int], tuple[int, int]]]
_Numbers = NDArray[np.int64]

_ADDRESS = re.compile(r"([A-Za-z]{1,3})([0-9]{1,9})")
_ROW_OF_A_REFERENCE = re.compile(r"(?<=[A-Z])[0-9]+")
_ON, _OFF = ("1", "true"), ("0", "false")

# Cells are plain if they are written just as spreadsheets and pandas write them.
_OPEN, _CLOSE = b"<sheetData>", b"</sheetData>"
_ATTRIBUTES = r'(?: [\w:]+="[^"<>]*")*'
_VALUE = r'<v>[^<]*</v>|<is><t(?: xml:space="preserve")?>[^<]*</t></is>'
_FORMULA = rf"<f{_ATTRIBUTES}(?: ?/>|>[^<]*</f>)"
_HOLDS_A_VALUE = rf' t="s"><v>\d{{1,9}}</v></c>|(?: t="(?:[bnde]|str|inlineStr)")? ?(?:/>|>(?:{_VALUE})?</c>)'
_HOLDS_A_RESULT = rf'(?:(?: t="[bne]")?>{_FORMULA}<v>[^<]+</v>| t="str">{_FORMULA}(?:<v>[^<]*</v>|<v ?/>))</c>'
_CELL_START = r'<c r="[A-Z]{1,3}[0-9]{1,9}"(?: s="\d+")?'
_PREFIX_OR_COMMENT = re.compile(rb"<(?:[!?]|[^\s<>:/]+:si\b)")


def read_workbook(data: bytes, archive: Archive) -> Table:
    surveyed = _survey(archive)
    archive.check_the_rest()  # calamine does not hold a part to the size that it declares.
    sheets = [
        sheet for name, grid, merges in _grids(data, list(surveyed)) if (sheet := _sheet(surveyed[name], grid, merges))
    ]
    if not sheets:
        raise UnreadableError("its sheets are empty", "Export the run again.")
    return file_of(sheets)


def _grids(data: bytes, names: list[str]) -> list[tuple[str, _Grid, _Merges]]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
        return [
            (sheet.name, sheet.to_python(False, preserve_errors=True, empty_as_none=True), sheet.merged_cell_ranges)
            for sheet in sheets
        ]
    except BaseException as error:
        # A panic in calamine's Rust arrives as a BaseException whose class cannot be imported.
        if isinstance(error, CalamineError | ValueError | OverflowError) or type(error).__name__ == "PanicException":
            raise damaged("workbook") from None
        raise


def _sheet(sheet: "_SheetSurvey", grid: _Grid, merges: _Merges) -> Table | None:
    """None for an empty sheet."""
    filled = [number for number, row in enumerate(grid) if any(map(_is_filled, row))]
    if not filled:
        refusal = _uncalculated(sheet, 1)
        part = Part("sheet", sheet.name, hidden=sheet.hidden, refusal=refusal)
        return Table(pa.table({}), "Excel workbook", part=part) if refusal else None
    head = [[cell_text(cell) or "" for cell in grid[number]] for number in filled[:HEADER_SEARCH_ROWS]]
    header, titles = read_header(head)
    _fill_merged(grid, merges, below=filled[header])
    data, header_row = _columns(titles, [grid[number] for number in filled[header + 1 :]]), filled[header] + 1
    refusal = _uncalculated(sheet, header_row) or missing_header(data)
    below = f" (header on row {header_row})" if header_row > 1 else ""
    return Table(data, f"Excel workbook{below}", part=Part("sheet", sheet.name, hidden=sheet.hidden, refusal=refusal))


def _columns(titles: list[str], body: _Grid) -> pa.Table:
    """A column with neither a title nor a value is only a margin."""
    names, columns = [], []
    for position, title in enumerate(titles):
        values = [cell.value if type(cell := row[position]) is CellError else cell for row in body]
        if title or any(map(_is_filled, values)):
            names.append(title or f"column {position + 1}")
            columns.append(column_of(values))
    return pa.table(columns, names=names)


def _is_filled(cell: object) -> bool:
    return cell is not None and not (isinstance(cell, str) and not cell.strip())


def _fill_merged(grid: _Grid, merges: _Merges, below: int) -> None:
    """A cell merged down several rows holds for each of them: left blank, they would read as not critical."""
    spans = [(top, min(bottom + 1, len(grid)), left) for (top, left), (bottom, _) in merges if top > below]
    if sum(max(end - top, 0) for top, end, _ in spans) > MAX_SHEET_CELLS:
        raise damaged("workbook")
    for top, end, left in spans:
        for row in grid[top + 1 : end] if left < len(grid[0]) else ():
            row[left] = grid[top][left] if row[left] is None else row[left]


def _uncalculated(sheet: "_SheetSurvey", header_row: int) -> UnreadableError | None:
    if first := min((cell for cell in sheet.uncalculated if cell[0] >= header_row), default=None):
        return UnreadableError(
            f'sheet "{sheet.name}" has a formula with no saved result, in row {first[0]}, column {first[1]}',
            "Recalculate all formulas, then save: in Excel, set calculation to Automatic and press Ctrl+Alt+F9; "
            "in LibreOffice, press Ctrl+Shift+F9. Saving alone can store 0 for every result. "
            "Or have the script write values in place of formulas.",
        )
    return None


class _Zeros(Enum):
    """What a formula's saved 0 is worth. Scripts store one in place of the result that they cannot work out."""

    REAL = auto()
    DOUBTFUL = auto()
    """Real if the same formula has another result elsewhere in its column."""
    PLACEHOLDERS = auto()


@dataclass
class _SheetSurvey:
    name: str
    hidden: bool
    zeros: _Zeros
    shared_lengths: list[int]
    """The length of each of the workbook's shared texts."""
    text_length: int = 0
    """That of the shared texts once each cell has its copy."""
    row: int = 0
    column: int = 0
    height: int = 0
    width: int = 0
    cell_type: str | None = None
    uncalculated: set[tuple[int, int]] = field(default_factory=set)
    """The row and column, from 1, of each formula without a result."""
    formula: str = ""
    shared_index: str | None = None
    shared_formulas: dict[str, str] = field(default_factory=dict)
    """Only the first cell of a shared formula spells it out."""
    doubtful: dict[tuple[int, int], tuple[int, str]] = field(default_factory=dict)
    """For each cell with a doubtful 0, its column and formula."""
    calculated: set[tuple[int, str]] = field(default_factory=set)
    """The columns and formulas that have another result than 0."""

    def read(self, xml: bytes) -> None:
        if cells := _plain_cells(xml, results_are_real=self.zeros is _Zeros.REAL):
            walk(xml[: cells.start] + xml[cells.stop :], self.on_element, self.on_text)
            self._add_plain(np.frombuffer(xml, np.uint8)[cells])
        else:
            walk(xml, self.on_element, self.on_text)
        self.uncalculated -= {cell for cell, formula in self.doubtful.items() if formula in self.calculated}

    def on_element(self, path: list[str], attributes: Attributes) -> None:
        tag = path[-1]
        if tag == "c":
            self.cell_type = attributes.get("t")
            self.column += 1
            if "r" in attributes:
                self._move_to(attributes["r"])
        elif tag == "row":
            self._move_to(f"A{attributes.get('r', self.row + 1)}")
            self.column = 0
        elif path[-2:] == ["c", "f"]:
            self.uncalculated.add((self.row, self.column))
            self.formula, self.shared_index = "", attributes.get("si")
        elif tag in ("v", "is"):
            if self.row > self.height or self.column > self.width:
                self._grow()
            # A formula's result may be the empty text, as in IF(A2="P0", "x", "").
            if self.cell_type == "str":
                self.uncalculated.discard((self.row, self.column))

    def on_text(self, path: list[str], text: str) -> None:
        if self.cell_type == "s" and path[-1] == "v":
            if not (text.isdecimal() and len(text) < 10 and int(text) < len(self.shared_lengths)):
                raise damaged("workbook")
            self.text_length += self.shared_lengths[int(text)]
        if self.uncalculated and (self.row, self.column) in self.uncalculated:
            if path[-1] == "f":
                self.formula += text
            elif path[-1] in ("v", "t"):
                self._on_result(text)

    def _on_result(self, text: str) -> None:
        if text != "0" or self.zeros is _Zeros.REAL:
            self.uncalculated.discard((self.row, self.column))
        if self.zeros is _Zeros.DOUBTFUL:
            formula = _ROW_OF_A_REFERENCE.sub("", self.formula)
            if self.shared_index is not None:
                formula = self.shared_formulas.setdefault(self.shared_index, formula)
            if text == "0":
                self.doubtful[self.row, self.column] = self.column, formula
            else:
                self.calculated.add((self.column, formula))

    def _add_plain(self, text: NDArray[np.uint8]) -> None:
        # Among plain cells each "<" opens a tag, and the letter after it tells which.
        tags = np.flatnonzero(text == ord("<"))
        letters = text[tags + 1]
        cells, values = tags[letters == ord("c")], tags[(letters == ord("v")) | (letters == ord("i"))]
        addresses = cells[np.searchsorted(cells, values) - 1] + len('<c r="')
        columns, row_starts = _numbers(text, addresses, "A", "Z", 1)
        rows, _ = _numbers(text, row_starts, "0", "9")
        self.row, self.column = int(rows.max(initial=0)), int(columns.max(initial=0))
        self._grow()
        is_shared = (text[values - len('"s">')] == ord('"')) & (text[values - len('s">')] == ord("s"))
        shared, _ = _numbers(text, values[is_shared] + len("<v>"), "0", "9")
        if (shared >= len(self.shared_lengths)).any():
            raise damaged("workbook")
        self.text_length += int(np.take(self.shared_lengths, shared).sum())

    def _move_to(self, address: str) -> None:
        match = _ADDRESS.fullmatch(address)
        if match is None:
            raise damaged("workbook")
        self.row, self.column = int(match[2]), _column_number(match[1])

    def _grow(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        if self.width > MAX_COLUMNS or self.height * self.width > MAX_SHEET_CELLS:
            raise UnreadableError(
                f'sheet "{self.name}" reaches row {self.height:,} and column {self.width:,}, '
                f"which is more than {MAX_COLUMNS:,} columns or {MAX_SHEET_CELLS:,} cells",
                "Delete stray cells far from the table, or save the sheet as CSV.",
            )


@cache
def _column_number(letters: str) -> int:
    """A walk asks this for each cell, so the cache saves about a seventh of its time."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _survey(archive: Archive) -> dict[str, _SheetSurvey]:
    book = _elements(archive, "xl/workbook.xml")
    targets = {link.get("Id"): link.get("Target", "") for _, link in _elements(archive, "xl/_rels/workbook.xml.rels")}
    zeros = _zeros(next((attributes for tag, attributes in book if tag == "calcPr"), {}))
    shared_lengths = _shared_lengths(archive)
    sheets, cells, text_length = {}, 0, 0
    for listed in (attributes for tag, attributes in book if tag == "sheet"):
        link = next((value for key, value in listed.items() if key.endswith(":id")), None)
        sheet = _SheetSurvey(listed.get("name", ""), listed.get("state", "visible") != "visible", zeros, shared_lengths)
        sheet.read(archive.read(normpath(join("/xl", targets.get(link, ""))).lstrip("/")))
        if sheet.name in sheets:
            raise damaged("workbook")
        sheets[sheet.name] = sheet
        check_unpacked(text_length := text_length + sheet.text_length)
        if (cells := cells + sheet.height * sheet.width) > MAX_SHEET_CELLS:
            raise UnreadableError(f"its sheets span more than {MAX_SHEET_CELLS:,} cells", "Save the run as CSV.")
    return sheets


def _elements(archive: Archive, part: str) -> list[tuple[str, Attributes]]:
    elements: list[tuple[str, Attributes]] = []
    walk(archive.read(part), lambda path, attributes: elements.append((path[-1], attributes)), None)
    return elements


def _zeros(calculation: Attributes) -> _Zeros:
    if calculation.get("fullCalcOnLoad") in _ON or calculation.get("calcCompleted") in _OFF:
        return _Zeros.PLACEHOLDERS
    # XlsxWriter's manual mode, which is also Excel's if it is told not to calculate before saving.
    if calculation.get("calcMode") == "manual" and calculation.get("calcOnSave") in _OFF:
        return _Zeros.DOUBTFUL
    return _Zeros.REAL


def _shared_lengths(archive: Archive) -> list[int]:
    lengths: list[int] = []

    def on_element(path: list[str], _: Attributes) -> None:
        if path[-1] == "si":
            lengths.append(0)

    def on_text(path: list[str], text: str) -> None:
        if "si" in path:
            lengths[-1] += len(text)

    for name in archive.names:
        if name.lower() == "xl/sharedstrings.xml":
            if (sizes := _plain_text_sizes(xml := archive.read(name))) is None:
                walk(xml, on_element, on_text)
            else:
                lengths += sizes.tolist()
    return lengths


def _plain_text_sizes(xml: bytes) -> _Numbers | None:
    """The bytes of each shared text, with its markup, or None if a comment or a prefix could hide one.

    This saves a seventh of the time against a walk through the XML.
    """
    if _PREFIX_OR_COMMENT.search(xml, xml.find(b"<") + 1):
        return None
    return np.diff([*(tag.start() for tag in re.finditer(rb"<si[\s/>]", xml)), len(xml)]).astype(np.int64)


def _plain_cells(xml: bytes, *, results_are_real: bool) -> slice | None:
    """Where a sheet's cells stand in its XML, if all are plain. A formula is plain if its result was saved with it.

    Plain cells are surveyed all at once, which more than halves the time against a walk through the XML.
    """
    start, end = xml.find(_OPEN) + len(_OPEN), xml.rfind(_CLOSE)
    # In a comment or the like, the same bytes would be no cells.
    if not len(_OPEN) <= start <= end or b"<!" in xml[:start] or b"<?" in xml[1:start]:
        return None
    cell = f"{_CELL_START}(?:{_HOLDS_A_VALUE}{'|' + _HOLDS_A_RESULT if results_are_real else ''})"
    rows = rf'\A(?:<row r="\d{{1,9}}"{_ATTRIBUTES}(?: ?/>|>(?:{cell})*</row>))*\z'
    are_plain = pc.match_substring_regex(as_one_cell(memoryview(xml)[start:end]), rows)[0].as_py()
    return slice(start, end) if are_plain else None


def _numbers(
    text: NDArray[np.uint8], starts: _Numbers, first: str, last: str, value_of_first: int = 0
) -> tuple[_Numbers, _Numbers]:
    """The numbers that start at these places, written in the digits from `first` to `last`, and their ends."""
    base, numbers, ends = ord(last) - ord(first) + 1, np.zeros(len(starts), np.int64), starts.copy()
    while (goes_on := (digits := text[ends] - np.uint8(ord(first))) < base).any():
        numbers = np.where(goes_on, numbers * base + digits + value_of_first, numbers)
        ends += goes_on
    return numbers, ends
