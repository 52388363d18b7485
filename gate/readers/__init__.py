"""Bytes to a table with the file's own columns. Formats are told by content, never by file name."""

import re

from gate.problems import UnreadableError
from gate.readers.delimited import read_delimited
from gate.readers.json_files import read_json
from gate.readers.table import Table, check_size
from gate.readers.text import decode

_JSON_START = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[{\]])')


def read_table(data: bytes) -> Table:
    table = _read_text(data)
    check_size(*table.data.shape)
    return table


def _read_text(data: bytes) -> Table:
    # JSON is UTF-8 by its standard, so its parser takes the bytes as they are.
    if not _JSON_START.match(data):
        data = decode(data).encode()
    if not data or data.isspace():
        raise UnreadableError("it is empty", "Export the run again.")
    return read_json(data) if _JSON_START.match(data) else read_delimited(data)
