"""What a workbook's XML says and calamine does not: how far a sheet reaches, and which formulas have no result.

calamine allocates the whole rectangle around a sheet's cells, copies a shared text into each cell that uses it, and
reads a formula without a result as blank.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from posixpath import join, normpath

import numpy as np

from gate.base.limits import MAX_COLUMNS, MAX_SHEET_CELLS
from gate.base.problems import UnreadableError
from gate.readers.packed import Archive
from gate.readers.plain_cells import PlainCells, plain_cells, plain_text_sizes
from gate.readers.table import check_unpacked, damaged
from gate.readers.xml_text import Attributes, walk

_ADDRESS = re.compile(r"([A-Za-z]{1,3})([0-9]{1,9})")
_ROW_OF_A_REFERENCE = re.compile(r"(?<=[A-Z])[0-9]+")
_ON, _OFF = ("1", "true"), ("0", "false")


class Zeros(Enum):
    """What a formula's saved 0 is worth. Scripts store one in place of the result that they cannot work out."""

    REAL = auto()
    DOUBTFUL = auto()
    """Real if the same formula has another result elsewhere in its column."""
    PLACEHOLDERS = auto()


@dataclass
class SheetSurvey:
    name: str
    hidden: bool
    zeros: Zeros
    shared_lengths: list[int]
    text_length: int = 0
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
        plain = plain_cells(xml, results_are_real=self.zeros is Zeros.REAL)
        walk(plain.around if plain else xml, self.on_element, self.on_text)
        if plain:
            self._add(plain)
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
            # A formula whose result is the empty text, as in IF(A2="P0", "x", "").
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
        if text != "0" or self.zeros is Zeros.REAL:
            self.uncalculated.discard((self.row, self.column))
        if self.zeros is Zeros.DOUBTFUL:
            formula = _ROW_OF_A_REFERENCE.sub("", self.formula)
            if self.shared_index is not None:
                formula = self.shared_formulas.setdefault(self.shared_index, formula)
            if text == "0":
                self.doubtful[self.row, self.column] = self.column, formula
            else:
                self.calculated.add((self.column, formula))

    def _add(self, cells: PlainCells) -> None:
        self.row, self.column = cells.height, cells.width
        self._grow()
        if (cells.shared >= len(self.shared_lengths)).any():
            raise damaged("workbook")
        self.text_length += int(np.take(self.shared_lengths, cells.shared).sum())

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
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def survey(archive: Archive) -> dict[str, SheetSurvey]:
    book = _elements(archive, "xl/workbook.xml")
    targets = {link.get("Id"): link.get("Target", "") for _, link in _elements(archive, "xl/_rels/workbook.xml.rels")}
    zeros = _zeros(next((found for tag, found in book if tag == "calcPr"), {}))
    shared_lengths = _shared_lengths(archive)
    sheets, cells, text_length = {}, 0, 0
    for tag, sheet in book:
        if tag == "sheet":
            link = next((value for key, value in sheet.items() if key.endswith(":id")), None)
            found = SheetSurvey(
                name=sheet.get("name", ""),
                hidden=sheet.get("state", "visible") != "visible",
                zeros=zeros,
                shared_lengths=shared_lengths,
            )
            part = normpath(join("/xl", targets.get(link, ""))).lstrip("/")
            found.read(archive.read(part))
            if found.name in sheets:
                raise damaged("workbook")
            sheets[found.name] = found
            check_unpacked(text_length := text_length + found.text_length)
            if (cells := cells + found.height * found.width) > MAX_SHEET_CELLS:
                raise UnreadableError(f"its sheets span more than {MAX_SHEET_CELLS:,} cells", "Save the run as CSV.")
    return sheets


def _zeros(calculation: Attributes) -> Zeros:
    if calculation.get("fullCalcOnLoad") in _ON or calculation.get("calcCompleted") in _OFF:
        return Zeros.PLACEHOLDERS
    # XlsxWriter's manual mode, which is also Excel's if it is told not to calculate before saving.
    if calculation.get("calcMode") == "manual" and calculation.get("calcOnSave") in _OFF:
        return Zeros.DOUBTFUL
    return Zeros.REAL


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
            if (sizes := plain_text_sizes(xml := archive.read(name))) is None:
                walk(xml, on_element, on_text)
            else:
                lengths += sizes.tolist()
    return lengths


def _elements(archive: Archive, part: str) -> list[tuple[str, Attributes]]:
    found: list[tuple[str, Attributes]] = []
    walk(archive.read(part), lambda path, attributes: found.append((path[-1], attributes)), None)
    return found
