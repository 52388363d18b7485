"""The decision log's SQLite file: its schema, transactions on it, and the shape of its rows.

It has two tables. `entries` holds notes and sign-offs. `corrections` holds reviews, with one row for each value of
each answer that a reviewer saw, whether they changed it or agreed with it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from gate.base.names import SIDES

# Users keep their logs. To change the schema, add a step here; never edit one that was released.
_MIGRATIONS = (
    (
        """CREATE TABLE entries (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            action TEXT NOT NULL, question TEXT, text TEXT NOT NULL, override INTEGER NOT NULL,
            verdict TEXT NOT NULL, reasons TEXT NOT NULL, policy TEXT NOT NULL, policy_sha256 TEXT NOT NULL,
            base_name TEXT NOT NULL, base_sha256 TEXT NOT NULL,
            candidate_name TEXT NOT NULL, candidate_sha256 TEXT NOT NULL, questions_sha256 TEXT
        )""",
        "CREATE INDEX entries_by_runs ON entries (candidate_sha256, base_sha256)",
        "CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END",
        "CREATE TRIGGER no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END",
    ),
    (
        # REPLACE deletes the old row without firing no_delete, unless its connection asks for recursive triggers.
        """CREATE TRIGGER no_replace BEFORE INSERT ON entries WHEN NEW.id IN (SELECT id FROM entries)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
        # An id that SQLite has yet to choose reads as -1 in no_replace, so a row with that id would stop every insert.
        """CREATE TRIGGER no_backdating AFTER INSERT ON entries
            WHEN NEW.id < 1 OR NEW.id < (SELECT max(id) FROM entries)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
        "ALTER TABLE entries ADD COLUMN verdict_as_judged TEXT",
        "ALTER TABLE entries ADD COLUMN reviews_sha256 TEXT",
        "ALTER TABLE entries ADD COLUMN on_a_sample INTEGER NOT NULL DEFAULT 0",
        """CREATE TABLE corrections (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            run_sha256 TEXT NOT NULL, file_sha256 TEXT NOT NULL, picked_by TEXT NOT NULL,
            answer_sha256 TEXT, side TEXT NOT NULL,
            question TEXT NOT NULL, trial TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL,
            judged TEXT NOT NULL, reason TEXT NOT NULL
        )""",
        "CREATE INDEX corrections_by_run ON corrections (run_sha256)",
        """CREATE TRIGGER no_correction_update BEFORE UPDATE ON corrections
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
        """CREATE TRIGGER no_correction_delete BEFORE DELETE ON corrections
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
        """CREATE TRIGGER no_correction_replace BEFORE INSERT ON corrections
            WHEN NEW.id IN (SELECT id FROM corrections)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
        """CREATE TRIGGER no_correction_backdating AFTER INSERT ON corrections
            WHEN NEW.id < 1 OR NEW.id < (SELECT max(id) FROM corrections)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
    ),
    (
        "ALTER TABLE corrections ADD COLUMN rubric_sha256 TEXT",
        "ALTER TABLE corrections ADD COLUMN only_if_agreed TEXT",
    ),
)
_MARKS = (("entries", "policy_sha256"), ("corrections", "run_sha256"), ("corrections", "rubric_sha256"))
"""A column that each step adds."""
SCHEMA_VERSION = len(_MIGRATIONS)

_TEXTS = ("time", "author", "run_sha256", "side", "question", "trial", "field", "value", "judged", "reason")
_OPTIONAL_TEXTS = ("answer_sha256", "rubric_sha256", "only_if_agreed")

Row = dict[str, Any]


class LogError(Exception):
    """Nothing was recorded, or nothing could be read. The message says why, and what to do."""


class Tables:
    """The log within one transaction. A table that the file does not have yet reads as empty."""

    def __init__(self, database: sqlite3.Connection | None) -> None:
        self._database = database
        self._names = {table for table, _ in _MARKS[: _version(database)]} if database else set()

    def select(self, table: str, condition: str, *values: object) -> list[Row]:
        if self._database is None or table not in self._names:
            return []
        return list(map(dict, self._database.execute(f"SELECT * FROM {table} WHERE {condition}", values)))

    def insert(self, table: str, row: Row) -> None:
        assert self._database is not None
        self._database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)


@contextmanager
def reading(path: Path) -> Iterator[Tables]:
    """The log at one moment. Reading neither creates nor migrates the file, which may be read-only."""
    with _as_log_error():
        if not path.exists():
            yield Tables(None)
            return
        with _transaction(path, "BEGIN") as database:
            yield Tables(database)


@contextmanager
def writing(path: Path) -> Iterator[Tables]:
    """The log at today's schema, with other writers kept waiting."""
    with _as_log_error():
        path.parent.mkdir(parents=True, exist_ok=True)
        with _transaction(path, "BEGIN IMMEDIATE") as database:
            for step in _MIGRATIONS[_version(database) :]:
                for statement in step:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            yield Tables(database)


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        # SQLite commits by deleting its journal. Only EXTRA syncs that deletion, so that a power cut cannot undo it.
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute(begin)
        yield database
        database.execute("COMMIT")


@contextmanager
def _as_log_error() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise LogError(f"The decision log cannot be used ({error}). Check it, or name another with --log.") from None


def _version(database: sqlite3.Connection) -> int:
    """Told from its columns, since a log that was restored from a dump has lost its user_version."""
    has_column = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
    version = len(list(takewhile(lambda mark: database.execute(has_column, mark).fetchone(), _MARKS)))
    if not version and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise LogError("That SQLite file is no decision log, so it was left as it is. Name another with --log.")
    stated = int(database.execute("PRAGMA user_version").fetchone()[0])
    if stated > SCHEMA_VERSION:
        raise LogError("The decision log was written by a newer Paired Gate. Upgrade to open it.")
    if stated > version:
        raise LogError("The decision log has lost a table or a column. Restore it from a backup.")
    return version


def check_correction(row: Row) -> None:
    """Skipping a row that cannot be read could drop the record of a leak, so it is an error."""
    has_texts = all(isinstance(row[name], str) for name in _TEXTS)
    has_optional_texts = all(isinstance(row.get(name), str | None) for name in _OPTIONAL_TEXTS)
    if not (has_texts and has_optional_texts and row["side"] in SIDES):
        raise damaged_correction(row)


def damaged_correction(row: Row) -> LogError:
    return LogError(f"Correction {row['id']} of the decision log is damaged. Restore the log from a backup.")


def confirms_a_leak(correction: Row) -> bool:
    return bool(correction["field"] == "leak" and correction["value"] != "false")


def is_of_schema_2(correction: Row) -> bool:
    """Such a row has no rubric hash, and its `answer_sha256` covers the id and all the trials' answers at once."""
    return correction.get("rubric_sha256") is None
