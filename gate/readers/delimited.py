"""Text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gate.base.cell_words import TOTALS_LABEL
from gate.base.limits import MAX_CELLS, MAX_ROWS
from gate.base.problems import UnreadableError
from gate.readers.header import HEADER_SEARCH_ROWS, known_names, missing_header, read_header
from gate.readers.records import as_one_cell
from gate.readers.table import Table, check_size

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD_BYTES = 120 * 1024  # Below the csv module's limit on one field.
_TOTALS_BYTES = 1024
_BLOCK_BYTES = 4 * 1024**2


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: list[str]
    title_rows: int
    header_lines: int
    body_start: int


def read_delimited(data: bytes) -> Table:
    head = io.StringIO(data[:_HEAD_BYTES].decode(errors="ignore"), newline="").readlines()
    layouts = [_layout(head, separator) for separator in _SEPARATORS]
    layout = max(layouts, key=lambda layout: (known_names(layout.names), len(layout.names)))
    check_size(1, len(layout.names))
    data = _with_whole_totals(data, layout)
    body = pa.py_buffer(data)[layout.body_start :]
    # Where there are no quotes, not looking for them saves over a quarter of the time on long answers.
    quoted = data.find(b'"', layout.body_start) >= 0
    if quoted and f"{layout.separator} " in head[layout.header_lines - 1]:
        # The file has a space after each separator, and Arrow sees a quote only at the very start of a cell.
        spaced = rb'("(?:[^"]|"")*+")|(?<=%b) +(?=")' % re.escape(layout.separator).encode()
        body = pa.py_buffer(re.sub(spaced, rb"\1", data[layout.body_start :]))
    if quoted:
        _check_quotes(body, layout)
    table = _parse(body, layout, quoted, count_first=_may_be_too_long(data, len(layout.names)))
    table = _without_empty_rows(table).rename_columns(layout.names)
    if refusal := missing_header(table):
        raise refusal
    below = f", header on row {layout.title_rows + 1}" if layout.title_rows else ""
    return Table(table, f"CSV ({_SEPARATORS[layout.separator]}{below})", comma_locale=layout.separator == ";")


def _with_whole_totals(data: bytes, layout: _Layout) -> bytes:
    """A last line of totals that was typed by hand may stop short of the last column."""
    tail = data[max(len(data) - _TOTALS_BYTES, layout.body_start) :]
    last = tail.rstrip(b"\r\n").rpartition(b"\n")[2].decode(errors="ignore").split(layout.separator)
    lacking = len(layout.names) - len(last)
    if lacking > 0 and TOTALS_LABEL.fullmatch(last[0].strip()) and '"' not in "".join(last):
        return data.rstrip(b"\r\n") + layout.separator.encode() * lacking
    return data


def _may_be_too_long(data: bytes, columns: int) -> bool:
    """A cell takes a byte at least, and a line is a row at most, so few files need their rows counted first.

    Not counting saves between a tenth and a fifth of the time.
    """
    most_rows = min(MAX_ROWS, MAX_CELLS // columns)
    return len(data) > most_rows * columns and _lines(data) > most_rows


def _lines(data: bytes) -> int:
    return data.count(b"\n") or data.count(b"\r")


def _line_after(start_of_body: bytes, layout: _Layout) -> int:
    return layout.header_lines + _lines(start_of_body) + 1


def _layout(head: list[str], separator: str) -> _Layout:
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
        if len(rows) == HEADER_SEARCH_ROWS:
            break
    header, names = read_header(rows)
    return _Layout(
        separator=separator,
        names=names,
        title_rows=header,
        header_lines=ends[header],
        body_start=len("".join(head[: ends[header]]).encode()),
    )


def _check_quotes(body: pa.Buffer, layout: _Layout) -> None:
    """Arrow lets an unclosed quote swallow the rows after it, which would read as a shorter run."""
    end = rf"{re.escape(layout.separator)}\r\n"
    cell = rf'(?:"(?:[^"]|"")*" *|[^"{end}][^{end}]*|)'
    # Arrow's engine is asked first, which saves a tenth of the time where every cell is quoted.
    if not pc.match_substring_regex(as_one_cell(body), rf"\A{cell}(?:[{end}]{cell})*\z")[0].as_py():
        # Python's engine can say where the sound cells end. Told not to backtrack, it does so in linear time.
        possessive = cell.replace('|"")*', '|"")*+')
        sound = re.match(f"(?:{possessive}[{end}])*+".encode(), body.to_pybytes())
        line = _line_after(sound[0] if sound else b"", layout)
        raise UnreadableError(
            f"on line {line:,}, a cell opens a quote that does not close at the cell's end",
            'The file may be cut off: export it again. Inside a quoted cell, write a quote as "".',
        )


def _parse(body: pa.Buffer, layout: _Layout, quoted: bool, count_first: bool) -> pa.Table:
    positions = [str(position) for position in range(len(layout.names))]
    if not body.size:
        return pa.table({position: pa.array([], pa.string()) for position in positions})
    ragged: list[pyarrow.csv.InvalidRow] = []

    def skip_if_empty(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(layout.separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    # Small blocks save a third of the memory, but a row must fit in one. Failing that, the file is one block.
    for block_size in (_BLOCK_BYTES, body.size + 1):
        options = (
            pyarrow.csv.ReadOptions(column_names=positions, block_size=block_size),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=quoted, invalid_row_handler=skip_if_empty
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string())),
        )
        with suppress(pa.ArrowInvalid):
            if count_first:
                for rows in accumulate(map(len, pyarrow.csv.open_csv(pa.BufferReader(body), *options))):
                    check_size(rows, len(positions))
            return pyarrow.csv.read_csv(pa.BufferReader(body), *options)
        if ragged:
            row = ragged[0]
            # The row is named by its line and not by its text, which may be a leaked answer.
            place = re.search(rb"(?m)^%b\r?$" % re.escape(row.text.encode()), body.to_pybytes())
            line = _line_after(place.string[: place.start()] if place else b"", layout)
            raise UnreadableError(
                f"line {line:,} has {row.actual_columns} cells, but the header has {row.expected_columns}",
                "If the file is cut off, export it again. Otherwise quote cells that hold a separator, "
                "and remove notes.",
            )
    raise UnreadableError("it cannot be read as CSV", "Export it again.")


def _without_empty_rows(table: pa.Table) -> pa.Table:
    """Most tables have none, and not copying those saves a sixth of the memory on long answers."""

    def blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.or_(pc.equal(column, ""), pc.ascii_is_space(column))

    if not pc.any(blank(table.column(0))).as_py():
        return table
    return table.filter(pc.invert(reduce(pc.and_, map(blank, table.columns))))
