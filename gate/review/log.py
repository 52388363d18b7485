"""The decision log: reviews, notes and sign-offs, append-only. It holds no answer text."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from gate.judge.decision import Decision
from gate.review import log_file, recorded
from gate.review.entry import LONGEST_NAME, LONGEST_TEXT, Author, Entry, check_writable, new_entry, now, stored_entry
from gate.review.leak_hold import Candidate, LeakHold, leak_hold
from gate.review.log_file import LogError, Row, Select

__all__ = ["CAUSES", "LONGEST_NAME", "LONGEST_TEXT", "Author", "Entry", "Log", "LogError"]

CAUSES = ("retrieval", "context", "generation", "wrong label")
NOTE = "note"
SIGN_OFFS = ("release", "hold")

Seen = tuple[int, int]
"""The ids of the last review and the last entry that an author was shown."""

_RELEASED_AND_NOT_SINCE_HELD = """question IS NULL AND action = 'release' AND NOT EXISTS (
    SELECT 1 FROM entries AS later
    WHERE later.id > entries.id AND later.action = 'hold' AND later.candidate_sha256 = entries.candidate_sha256
) ORDER BY id DESC LIMIT 1"""


@dataclass(frozen=True, eq=False)
class OnRecord:
    """The log at one moment."""

    version: object = None
    corrections: Sequence[Row] = ()
    entries: Mapping[int, Entry] = field(default_factory=dict)
    """By id, for one candidate beside any baseline. Their notes are not yet withheld."""

    def seen(self, question: str | None) -> Seen:
        reviews = (row["id"] for row in self.corrections if row["question"] == question)
        entries = (number for number, own in self.entries.items() if question in (None, own.question))
        return max(reviews, default=0), max(entries, default=0)


@dataclass(frozen=True)
class Log:
    path: Path

    def on_record(self, decision: Decision, last: OnRecord | None = None) -> OnRecord:
        """The log only grows, so its last rows say whether `last` still holds."""
        with log_file.reading(self.path) as select:
            version = [select(table, "true ORDER BY id DESC LIMIT 1") for table in ("corrections", "entries")]
            if last and last.version == version:
                return last
            return OnRecord(version, select("corrections", "true ORDER BY id"), _entries_of(select, decision))

    def latest_sign_offs(self, most: int) -> list[Entry]:
        return self._entries("question IS NULL ORDER BY id DESC LIMIT ?", most)

    def last_release(self) -> Entry | None:
        return next(iter(self._entries(_RELEASED_AND_NOT_SINCE_HELD)), None)

    def review(
        self,
        decision: Decision,
        author: Author,
        question: str,
        rows: Sequence[Row],
        seen: Seen,
        *,
        cause: str = "",
        note: str = "",
        on_a_sample: bool = False,
    ) -> None:
        """One choice on one question: its rows, with any cause and note."""
        if cause and cause not in CAUSES:
            raise LogError("Choose a cause.")
        if not (rows or cause or note.strip()):
            raise LogError("The judge gave no result or score to agree with.")
        check_writable(decision, author, note)
        entry = None
        if cause or note.strip():
            entry = new_entry(decision, author, cause or NOTE, question, note, on_a_sample=on_a_sample)
        signed = [row | {"author": author.name.strip(), "signed_in": author.signed_in} for row in rows]
        self._write(decision, question, seen, signed, entry)

    def sign_off(
        self,
        decision: Decision,
        author: Author,
        action: str,
        reason: str,
        seen: Seen,
        seen_leaking: Iterable[Candidate] = (),
        *,
        on_a_sample: bool = False,
    ) -> Entry:
        if action not in SIGN_OFFS:
            raise LogError("Choose a decision.")
        if not reason.strip():
            raise LogError("Give a reason.")
        entry = new_entry(decision, author, action, None, reason, on_a_sample=on_a_sample)
        self._write(decision, None, seen, [], entry, seen_leaking)
        return entry

    def leak_hold(self, decision: Decision, seen_leaking: Iterable[Candidate] = ()) -> LeakHold | None:
        """Why this candidate can only be held, if so. Raises LogError where the log cannot rule out a leak."""
        with log_file.reading(self.path) as select:
            return _leak_hold(select, decision, seen_leaking)

    def _write(
        self,
        decision: Decision,
        question: str | None,
        seen: Seen,
        rows: Sequence[Row],
        entry: Entry | None,
        seen_leaking: Iterable[Candidate] = (),
    ) -> None:
        """The one way in. It checks while other writers wait, so nothing comes between the check and the write."""
        with log_file.writing(self.path) as database:
            select = log_file.select_from(database)
            if entry and entry.action == "release" and (hold := _leak_hold(select, decision, seen_leaking)):
                raise LogError(hold.value)
            newer_rows = select("corrections", "question = ? AND id > ? ORDER BY id", question, seen[0])
            newer: list[Entry] = []
            # A damaged log must not keep anyone from holding a candidate.
            with suppress(LogError, sqlite3.OperationalError) if entry and entry.action == "hold" else nullcontext():
                newer += (
                    own for own in _entries_of(select, decision, seen[1]).values() if question in (None, own.question)
                )
            if newer_rows or newer:
                if _is_a_repeat(rows, entry, newer_rows, newer):
                    return
                raise LogError(_what_is_new(newer_rows, newer))
            time = now()
            for row in rows:
                _insert(database, "corrections", row | {"time": time})
            if entry:
                _insert(database, "entries", asdict(entry) | {"reasons": json.dumps(entry.reasons)})

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        with log_file.reading(self.path) as select:
            return list(map(stored_entry, select("entries", condition, *values)))


def _entries_of(select: Select, decision: Decision, after: int = 0) -> dict[int, Entry]:
    candidate = Candidate.of(decision)
    rows = select("entries", "candidate_sha256 = ? AND id > ? ORDER BY id", candidate.sha256, after)
    found = {row["id"]: stored_entry(row) for row in rows}
    return {
        number: own
        for number, own in found.items()
        if candidate.may_be(Candidate.chosen_by(own.read_policy(), own.candidate_sha256))
    }


def _leak_hold(select: Select, decision: Decision, seen_leaking: Iterable[Candidate]) -> LeakHold | None:
    digest = decision.inputs["candidate"].sha256
    rows = select("corrections", "field = 'leak' AND side = 'candidate' AND file_sha256 = ?", digest)
    leaking = [recorded.run_of(row) for row in rows if recorded.confirms_a_leak(row)]
    if any("leak" in own.reasons for own in _entries_of(select, decision).values()):
        leaking.append(Candidate.of(decision))
    return leak_hold(decision, leaking, seen_leaking)


def _is_a_repeat(rows: Sequence[Row], entry: Entry | None, newer_rows: Sequence[Row], newer: Sequence[Entry]) -> bool:
    """As a double click is. What it says is on record, and nothing else is."""
    # The first click's review may have changed the verdict that a note is stored with.
    said = [
        (own.who, own.action, own.text, own.question or replace(own, time=""))
        for own in (*newer, *filter(None, [entry]))
    ]
    has_same_rows = len(rows) == len(newer_rows) and all(
        own.items() <= other.items() for own, other in zip(rows, newer_rows, strict=True)
    )
    return has_same_rows and len(newer) == bool(entry) and len(set(said)) <= 1


def _what_is_new(rows: Sequence[Row], entries: Sequence[Entry]) -> str:
    if sign_offs := [own for own in entries if own.question is None]:
        last = sign_offs[-1]
        return f"{last.who} has just recorded a {last.action}. Read that, and decide again."
    who = Author(rows[-1]["author"], bool(rows[-1]["signed_in"])) if rows else entries[-1].who
    return f"{who} has just {'reviewed this question' if rows else 'written a note'}. Read that, and decide again."


def _insert(database: sqlite3.Connection, table: str, row: Row) -> None:
    database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
