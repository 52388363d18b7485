"""Evaluation tools' own result files. Each function gives None, or the table unchanged, where no tool wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from gate.base.problems import UnreadableError
from gate.readers.packed import Archive
from gate.readers.table import Table, check_size
from gate.readers.tools import azure, deepeval, inspect_ai, junit, lm_eval, mlflow, promptfoo, promptfoo_csv, ragas
from gate.readers.tools.results import Record

__all__ = ["junit", "owns", "read_archive", "read_columns", "read_document", "read_rows"]

_WRITE_DOCUMENTS = (promptfoo, inspect_ai, deepeval, azure, lm_eval)
_WRITE_ROWS = (promptfoo, azure, lm_eval)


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


def read_document(document: Record) -> Table | None:
    for tool in _WRITE_DOCUMENTS:
        with _laid_out_as(tool.NAME):
            table: Table | None = tool.read_document(document)
        if table:
            return table
    return None


def owns(row: Record) -> bool:
    return any(tool.owns(row) for tool in _WRITE_ROWS)


def read_rows(rows: Iterator[Record], container: str) -> Table | None:
    first = next(rows, {})
    for tool in _WRITE_ROWS:
        if tool.owns(first):
            with _laid_out_as(tool.NAME):
                table: Table = tool.read_rows(_counted(chain([first], rows)), container)
                return table
    return None


def _counted(rows: Iterator[Record]) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        check_size(number, 1)
        yield row


def read_archive(archive: Archive) -> Table | None:
    with _laid_out_as(inspect_ai.NAME):
        return inspect_ai.read_archive(archive)


def read_columns(table: Table) -> Table:
    if table.fields:
        return table
    with _laid_out_as(mlflow.NAME):
        if found := mlflow.read(table):
            return found
    with _laid_out_as(promptfoo.NAME):
        return promptfoo_csv.read(table) or ragas.read(table) or table
