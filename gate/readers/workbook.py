"""Excel workbooks."""

import io
from operator import itemgetter
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError

from gate.base.limits import MAX_SHEET_CELLS
from gate.base.problems import UnreadableError
from gate.readers.header import HEADER_SEARCH_ROWS, missing_header, read_header
from gate.readers.packed import Archive
from gate.readers.records import cell_text, column_of
from gate.readers.sheet_survey import SheetSurvey, survey
from gate.readers.table import Part, Table, damaged, file_of

Grid = list[list[Any]]
Merges = list[tuple[tuple[int, int], tuple[int, int]]]


def read_workbook(data: bytes, archive: Archive) -> Table:
    surveyed = survey(archive)
    archive.check_the_rest()  # calamine does not hold a part to the size that it declares.
    sheets = [
        sheet for name, grid, merges in _grids(data, list(surveyed)) if (sheet := _sheet(surveyed[name], grid, merges))
    ]
    if not sheets:
        raise UnreadableError("its sheets are empty", "Export the run again.")
    return file_of(sheets)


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


def _sheet(sheet: SheetSurvey, grid: Grid, merges: Merges) -> Table | None:
    filled = [number for number, row in enumerate(grid) if any(map(_is_filled, row))]
    if not filled:
        refusal = _uncalculated(sheet, 1)
        part = Part("sheet", sheet.name, hidden=sheet.hidden, refusal=refusal)
        return Table(pa.table({}), "Excel workbook", part=part) if refusal else None
    head = [[(cell_text(cell) or "").strip() for cell in grid[number]] for number in filled[:HEADER_SEARCH_ROWS]]
    header, titles = read_header(head)
    _fill_merged(grid, merges, below=filled[header])
    names, columns = [], []
    body = [grid[number] for number in filled[header + 1 :]]
    for position, title in enumerate(titles):
        values = list(map(itemgetter(position), body))
        if CellError in set(map(type, values)):
            values = [cell.value if type(cell) is CellError else cell for cell in values]
        if title or any(map(_is_filled, values)):
            names.append(title or f"column {position + 1}")
            columns.append(column_of(values))
    data, header_row = pa.table(columns, names=names), filled[header] + 1
    refusal = _uncalculated(sheet, header_row) or missing_header(data)
    below = f" (header on row {header_row})" if header_row > 1 else ""
    return Table(data, f"Excel workbook{below}", part=Part("sheet", sheet.name, hidden=sheet.hidden, refusal=refusal))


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


def _uncalculated(sheet: SheetSurvey, header_row: int) -> UnreadableError | None:
    if first := min((cell for cell in sheet.uncalculated if cell[0] >= header_row), default=None):
        return UnreadableError(
            f'sheet "{sheet.name}" has a formula with no saved result, in row {first[0]}, column {first[1]}',
            "Recalculate all formulas, then save: in Excel, set calculation to Automatic and press Ctrl+Alt+F9; "
            "in LibreOffice, press Ctrl+Shift+F9. Saving alone can store 0 for every result. "
            "Or have the script write values in place of formulas.",
        )
    return None
