"""Handing a file to the adapter of the evaluation tool that wrote it.

Each tool is one module here, with a `NAME` and the functions for the forms that it writes:

- `read_document(document)` for a JSON object, `read_archive(archive)` for a zip archive, and `read_columns(table)`
  for a flat table. Each returns None if the tool did not write the file.
- `owns(row)` and `read_rows(rows, container)` for JSON Lines or a JSON array.

JUnit is the only XML that the gate reads, so such a file goes straight to `junit.read`.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import TYPE_CHECKING

from gate.base.problems import UnreadableError
from gate.readers.records import Record
from gate.readers.table import Table, check_size

if TYPE_CHECKING:
    from gate.readers.packed import Archive

# Loading every adapter would slow each start. So an adapter is loaded, and asked, only if one of the file's keys,
# members or columns starts with one of its signs. Every file that the tool writes must have one.
_Signs = Mapping[str, tuple[str, ...]]
_DOCUMENT_SIGNS: _Signs = {
    "promptfoo": ("results",),
    "inspect_ai": ("eval",),
    "deepeval": ("testRun", "testCases", "conversationalTestCases"),
    "azure": ("rows",),
    "lm_eval": ("configs",),
}
_ROW_SIGNS: _Signs = {"promptfoo": ("vars", "testCase"), "azure": ("inputs.",), "lm_eval": ("filtered_resps",)}
_ARCHIVE_SIGNS: _Signs = {"inspect_ai": ("header.json", "_journal/")}
_COLUMN_SIGNS: _Signs = {"mlflow": ("assessments",), "promptfoo_csv": ("[",), "ragas": ("user_input", "contexts")}


def read_document(document: Record) -> Table | None:
    return _first_reading(_adapters(_DOCUMENT_SIGNS, document), "read_document", document)


def read_archive(archive: "Archive") -> Table | None:
    return _first_reading(_adapters(_ARCHIVE_SIGNS, archive.names), "read_archive", archive)


def read_columns(table: Table) -> Table:
    """The table as its tool means it, or unchanged if no tool wrote it or an adapter has read it already."""
    if table.fields:
        return table
    return _first_reading(_adapters(_COLUMN_SIGNS, table.data.column_names), "read_columns", table) or table


def adapter_of(row: Record) -> ModuleType | None:
    return next((adapter for adapter in _adapters(_ROW_SIGNS, row) if adapter.owns(row)), None)


def read_rows(rows: Iterator[Record], container: str) -> Table | None:
    first = next(rows, {})
    if adapter := adapter_of(first):
        with _laid_out_as(adapter.NAME):
            table: Table = adapter.read_rows(_counted(chain([first], rows)), container)
            return table
    return None


def _adapters(signs: _Signs, names: Collection[str]) -> Iterator[ModuleType]:
    for module, starts in signs.items():
        if any(name.startswith(starts) for name in names):
            yield import_module(f"{__name__}.{module}")


def _first_reading(adapters: Iterator[ModuleType], function: str, content: object) -> Table | None:
    for adapter in adapters:
        with _laid_out_as(adapter.NAME):
            table: Table | None = getattr(adapter, function)(content)
        if table:
            return table
    return None


@contextmanager
def _laid_out_as(tool: str) -> Iterator[None]:
    """Adapters take a tool's layout for granted; here any departure from it becomes a refusal."""
    try:
        yield
    except (AttributeError, LookupError, TypeError) as error:
        raise UnreadableError(
            f"it looks like a file from {tool}, but part of it is missing or laid out in an unknown way",
            "Give the file as the tool wrote it, or export the results as a table with id and ok columns.",
        ) from error


def _counted(rows: Iterator[Record]) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        check_size(number, 1)
        yield row
