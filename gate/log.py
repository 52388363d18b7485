"""The decision log: notes and sign-offs in SQLite, append-only. It holds no answer text."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gate.decision import Decision
from gate.policy import Policy
from gate.policy_file import parse_policy, to_toml

CAUSES = ("retrieval", "context", "generation", "wrong label")
SIGN_OFFS = ("release", "hold")
LONGEST_NAME, LONGEST_TEXT = 200, 2_000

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
)
SCHEMA_VERSION = len(_MIGRATIONS)


class LogError(Exception):
    """Nothing was recorded, or nothing could be read. The message says why, and what to do."""


@dataclass(frozen=True)
class Author:
    name: str
    signed_in: bool = False


@dataclass(frozen=True)
class Entry:
    time: str
    author: str
    signed_in: bool
    action: str
    """One of SIGN_OFFS or, for a note on a question, of CAUSES."""
    question: str | None
    text: str
    override: bool
    verdict: str
    reasons: tuple[str, ...]
    policy: str
    policy_sha256: str
    base_name: str
    base_sha256: str
    candidate_name: str
    candidate_sha256: str
    questions_sha256: str | None

    def read_policy(self) -> Policy:
        return parse_policy(self.policy.encode())


_COLUMNS = [field.name for field in fields(Entry)]


@dataclass(frozen=True)
class Log:
    path: Path

    def entries(self, decision: Decision) -> list[Entry]:
        """What was recorded for these two files, under any policy, oldest first."""
        return self._select("base_sha256 = ? AND candidate_sha256 = ? ORDER BY id", *_hashes(decision))

    def latest_sign_offs(self, most: int) -> list[Entry]:
        return self._select("question IS NULL ORDER BY id DESC LIMIT ?", most)

    def note(self, decision: Decision, author: Author, question: str, cause: str, text: str) -> None:
        if cause not in CAUSES:
            raise LogError("Choose a cause.")
        self._append(decision, author, cause, question, text)

    def sign_off(self, decision: Decision, author: Author, action: str, reason: str) -> None:
        if action not in SIGN_OFFS:
            raise LogError("Choose release or hold.")
        if not reason.strip():
            raise LogError("Give a reason.")
        if action == "release" and self.leak_on_record(decision):
            raise LogError("A leak cannot be overridden. Fix it, and evaluate again.")
        self._append(decision, author, action, None, reason)

    def leak_on_record(self, decision: Decision) -> bool:
        """Now, or in any earlier entry for this candidate: a policy that stops reading the leak does not undo it."""
        if decision.may_have_leaked:
            return True
        rows = decision.policy.rows_of("candidate")
        return any(
            # One file can hold several candidates, which differ in the value of some column.
            all(rows.get(column, value) == value for column, value in entry.read_policy().rows_of("candidate").items())
            for entry in self._select("candidate_sha256 = ?", _hashes(decision)[1])
            if "leak" in entry.reasons
        )

    def _append(self, decision: Decision, author: Author, action: str, question: str | None, text: str) -> None:
        base, candidate, questions = map(decision.inputs.get, ("base", "candidate", "questions"))
        if decision.policy.problem or not (base and base.sha256 and candidate and candidate.sha256):
            raise LogError("An entry needs a valid policy and both files. Fix those first.")
        if not author.name.strip():
            raise LogError("Give your name.")
        if len(author.name) > LONGEST_NAME or len(text) > LONGEST_TEXT:
            raise LogError(f"Keep the name to {LONGEST_NAME} characters, and the text to {LONGEST_TEXT:,}.")
        entry = Entry(
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            author=author.name.strip(),
            signed_in=author.signed_in,
            action=action,
            question=question,
            text=text.strip(),
            override=action == "release" and not decision.publish,
            verdict=decision.verdict,
            reasons=tuple(decision.reasons),
            policy=to_toml(decision.policy),
            policy_sha256=decision.policy.fingerprint,
            base_name=base.name,
            base_sha256=base.sha256,
            candidate_name=candidate.name,
            candidate_sha256=candidate.sha256,
            questions_sha256=questions.sha256 if questions else None,
        )
        with self._open(to_write=True) as database:
            database.execute(
                f"INSERT INTO entries ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})",
                asdict(entry) | {"reasons": json.dumps(entry.reasons)},
            )

    def _select(self, condition: str, *values: object) -> list[Entry]:
        if not self.path.exists():
            return []
        with self._open(to_write=False) as database:
            if not _version(database):
                return []
            rows = database.execute(f"SELECT {', '.join(_COLUMNS)} FROM entries WHERE {condition}", values).fetchall()
        return [_entry(dict(zip(_COLUMNS, row, strict=True))) for row in rows]

    @contextmanager
    def _open(self, *, to_write: bool) -> Iterator[sqlite3.Connection]:
        """One transaction. With SQLite's default journal and full sync, it is on disk by the time this returns."""
        try:
            if to_write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = FULL")
                database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
                version = _version(database)
                if version > SCHEMA_VERSION:
                    raise LogError("The decision log was written by a newer Paired Gate. Upgrade to open it.")
                if version < SCHEMA_VERSION and (to_write or version):
                    _migrate(database, version)
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise LogError(
                f"The decision log cannot be used ({error}). Check it, or name another with --log."
            ) from None


def _hashes(decision: Decision) -> tuple[str | None, str | None]:
    return decision.inputs["base"].sha256, decision.inputs["candidate"].sha256


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _migrate(database: sqlite3.Connection, version: int) -> None:
    for step in _MIGRATIONS[version:]:
        for statement in step:
            database.execute(statement)
    database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _entry(row: dict[str, Any]) -> Entry:
    row.update(signed_in=bool(row["signed_in"]), override=bool(row["override"]))
    row.update(reasons=tuple(json.loads(row["reasons"])))
    return Entry(**row)
