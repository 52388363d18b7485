"""Excel workbooks."""

import io
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError

from gate.display import listing, shorten
from gate.limits import MAX_SHEET_CELLS
from gate.names import QUESTION_FIELDS, field_of
from gate.problems import UnreadableError
from gate.readers.header import HEADER_SEARCH_ROWS, find_header, known_names
from gate.readers.packed import Archive
from gate.readers.records import cell_text, column_of, stack
from gate.readers.sheet_survey import survey
from gate.readers.table import Table, damaged

Grid = list[list[Any]]
Merges = list[tuple[tuple[int, int], tuple[int, int]]]


@dataclass(frozen=True, eq=False)
class _Sheet:
    name: str
    header_row: int
    data: pa.Table


def read_workbook(data: bytes, archive: Archive) -> Table:
    for name in archive.names:
        archive.read(name)  # calamine does not hold a part to the size that it declares.
    uncalculated = survey(archive)
    sheets = [sheet for name, grid, merges in _grids(data, list(uncalculated)) if (sheet := _sheet(name, grid, merges))]
    if not sheets:
        raise UnreadableError("its visible sheets are empty", "Export the run again.")
    runs = _runs(sheets)
    for sheet in runs:
        _refuse_uncalculated(sheet, uncalculated[sheet.name])
    names = listing([f'"{shorten(sheet.name, 40)}"' for sheet in runs])
    if len(runs) > 1:
        tables = [sheet.data.append_column("sheet", pa.repeat(sheet.name, len(sheet.data))) for sheet in runs]
        return Table(stack(tables), f"Excel workbook (sheets {names})")
    below = f", header on row {runs[0].header_row}" if runs[0].header_row > 1 else ""
    return Table(runs[0].data, f"Excel workbook (sheet {names}{below})")


def _grids(data: bytes, names: list[str]) -> list[tuple[str, Grid, Merges]]:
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


def _sheet(name: str, grid: Grid, merges: Merges) -> _Sheet | None:
    filled = [number for number, row in enumerate(grid) if any(map(_is_filled, row))]
    if not filled:
        return None
    head = [[(cell_text(cell) or "").strip() for cell in grid[number]] for number in filled[:HEADER_SEARCH_ROWS]]
    header = find_header(head)
    _fill_merged(grid, merges, below=filled[header])
    names, columns = [], []
    for position, title in enumerate(head[header]):
        values = [grid[number][position] for number in filled[header + 1 :]]
        if title or any(map(_is_filled, values)):
            names.append(title or f"column {position + 1}")
            columns.append(column_of([cell.value if type(cell) is CellError else cell for cell in values]))
    return _Sheet(name, filled[header] + 1, pa.table(columns, names=names))


def _is_filled(cell: object) -> bool:
    return cell is not None and not (isinstance(cell, str) and not cell.strip())


def _fill_merged(grid: Grid, merges: Merges, below: int) -> None:
    """A cell merged down several rows holds for each of them: left blank, they would read as not critical."""
    spans = [(top, min(bottom + 1, len(grid)), left) for (top, left), (bottom, _) in merges if top > below]
    if sum(max(end - top, 0) for top, end, _ in spans) > MAX_SHEET_CELLS:
        raise damaged("workbook")
    for top, end, left in spans:
        for row in grid[top + 1 : end] if left < len(grid[0]) else ():
            row[left] = grid[top][left] if row[left] is None else row[left]


def _runs(sheets: list[_Sheet]) -> list[_Sheet]:
    """The sheets that name their questions and say more about them, and any laid out like the likeliest sheet."""

    any_has_ok = any(field_of(name) == "ok" for sheet in sheets for name in sheet.data.column_names)

    def holds_run(sheet: _Sheet) -> bool:
        fields = set(map(field_of, sheet.data.column_names))
        results = "ok" in fields if any_has_ok else fields.difference(QUESTION_FIELDS)
        return bool(len(sheet.data) and fields & {"id", "question"} and results)

    def likelihood(sheet: _Sheet) -> tuple[bool, bool, int]:
        return holds_run(sheet), known_names(sheet.data.column_names) > 1, len(sheet.data) * sheet.data.num_columns

    layout = set(max(sheets, key=likelihood).data.column_names)
    return [sheet for sheet in sheets if holds_run(sheet) or set(sheet.data.column_names) == layout]


def _refuse_uncalculated(sheet: _Sheet, cells: set[tuple[int, int]]) -> None:
    if first := min((cell for cell in cells if cell[0] >= sheet.header_row), default=None):
        raise UnreadableError(
            f'sheet "{sheet.name}" has a formula with no saved result, in row {first[0]}, column {first[1]}',
            "Open the workbook in Excel and save it, or write values in place of formulas.",
        )
