"""Bytes or a DataFrame in, the file's tables out, with its own columns. Formats are told by content, never by name."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gate.base.problems import UnreadableError
from gate.readers import tools, unsupported
from gate.readers.delimited import read_delimited
from gate.readers.inner import with_inner_tables
from gate.readers.json_files import read_json
from gate.readers.packed import Archive, gunzip
from gate.readers.table import Table, check_size, file_of
from gate.readers.text import recoded

_JSON_START = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[{\]])')
_XML_START = re.compile(rb"\s*<(?:\?xml|!--|!DOCTYPE|testsuite)")
_DECIMAL_COMMA = r"^-?(?:0,\d+|[\d.]+,\d\d?)$"
_ROWS_SURVEYED = 200


def read_table(data: bytes) -> Table:
    table = _read_unpacked(gunzip(data) if data.startswith(b"\x1f\x8b") else data)
    for own in table.tables:
        check_size(*own.data.shape)
    # An adapter makes a table of its own, which is still the same part of the same file.
    read = (replace(tools.read_columns(own), part=own.part, encoding=own.encoding) for own in table.tables)
    return file_of([found for own in read for found in with_inner_tables(_with_its_locale(own))])


def _with_its_locale(table: Table) -> Table:
    """Where one column has decimal commas, the dots of another may mark thousands."""
    heads = (column[:_ROWS_SURVEYED] for column in table.data.columns if column.type == pa.string())
    has_commas = any(pc.any(pc.match_substring_regex(head, _DECIMAL_COMMA)).as_py() for head in heads)
    return replace(table, comma_locale=True) if has_commas else table


def _read_unpacked(data: bytes) -> Table:
    unsupported.refuse_known(data)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_archive(data)
    if data.startswith(b"PAR1"):
        from gate.readers.parquet import read_parquet

        return read_parquet(data)
    return _read_text(data)


def _read_archive(data: bytes) -> Table:
    archive = Archive(data)
    if "xl/workbook.xml" in archive.names:
        from gate.readers.workbook import read_workbook

        return read_workbook(data, archive)
    if table := tools.read_archive(archive):
        return table
    raise unsupported.other_archive(archive.names)


def _read_text(data: bytes) -> Table:
    # JSON is UTF-8 by its standard, so its parser takes the bytes as they are.
    data, encoding = (data, "UTF-8") if _JSON_START.match(data) else recoded(data)
    if not data or data.isspace():
        raise UnreadableError("it is empty", "Export the run again.")
    if _XML_START.match(data):
        table = tools.junit.read(data.lstrip())
    else:
        table = read_json(data) if _JSON_START.match(data) else read_delimited(data)
    return file_of([replace(own, encoding=encoding) for own in table.tables])
