"""Files that people bring and the gate does not read, named so that the remedy is plain."""

import re
from collections.abc import Collection

from gate.base.problems import UnreadableError

_SAVE_AS = "Save it as .xlsx or CSV."
_EXPORT = "Export the results as CSV, JSON or a workbook."
_UNPACK = "Unpack it, and give the file inside."
_BY_START = (
    (rb"\xd0\xcf\x11\xe0", "an old Excel file (.xls) or a workbook with a password", "Save it as .xlsx, unprotected."),
    (rb"%PDF-", "a PDF", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff", "an image", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"ARROW1\0|FEA1|\xff\xff\xff\xff", "an Arrow or Feather file", "Save it as Parquet."),
    (rb"\x80[\x04\x05]\x95", "a Python pickle, which could run code", "Save it as Parquet or CSV."),
    (rb"\x1f\x8b", "packed with gzip twice", _UNPACK),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a", "packed with something other than gzip", _UNPACK),
    (rb"(?s).{257}ustar[\0 ][0 ]", "a tar archive", _UNPACK),
    (rb"version https://git-lfs", "a Git LFS pointer, and not the file itself", "Run git lfs pull."),
    (rb"(?i)\s*<(?:!doctype html|html|table)", "a web page", _EXPORT),
    (rb"\s*```", "wrapped in a Markdown code fence", "Delete the lines that start with ```."),
    (
        rb"\s*(?://|/\*|#)[^\n]*\n\s*(?:\[\s*)?\{",
        "JSON with a comment, which JSON does not allow",
        "Delete the comment.",
    ),
    (rb"evalId: ", "promptfoo's YAML output", "Run promptfoo with --output results.json."),
)
_BY_MEMBER = (
    ("xl/workbook.bin", "a binary workbook (.xlsb)", _SAVE_AS),
    ("content.xml", "an OpenDocument file", _SAVE_AS),
    ("Index/Document.iwa", "an Apple Numbers file", _SAVE_AS),
    ("word/document.xml", "a Word document", _EXPORT),
)


def refuse_known(data: bytes) -> None:
    for start, kind, remedy in _BY_START:
        if re.match(start, data):
            raise UnreadableError(f"it is {kind}", remedy)


def other_archive(names: Collection[str]) -> UnreadableError:
    for member, kind, remedy in _BY_MEMBER:
        if member in names:
            return UnreadableError(f"it is {kind}", remedy)
    return UnreadableError("it is a zip archive, but neither a workbook nor an Inspect log", _UNPACK)
