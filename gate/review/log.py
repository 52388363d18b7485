"""The decision log: notes and sign-offs, append-only. It holds no answer text."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path

from gate.judge.decision import Decision
from gate.policy.file import parse_policy, to_toml
from gate.policy.model import Policy
from gate.review import log_file
from gate.review.leak_hold import Candidate, LeakHold, leak_hold
from gate.review.log_file import LogError

__all__ = ["CAUSES", "LONGEST_NAME", "LONGEST_TEXT", "Author", "Entry", "Log", "LogError"]

CAUSES = ("retrieval", "context", "generation", "wrong label")
SIGN_OFFS = ("release", "hold")
LONGEST_NAME, LONGEST_TEXT = 200, 2_000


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
_INSERT = f"INSERT INTO entries ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})"
_SAME_AS_THE_LAST = f"""SELECT time FROM entries WHERE id = (
    SELECT max(id) FROM entries
    WHERE candidate_sha256 = :candidate_sha256 AND base_sha256 = :base_sha256 AND question IS :question
) AND {" AND ".join(f"{column} IS :{column}" for column in _COLUMNS if column != "time")}"""


@dataclass(frozen=True)
class Log:
    path: Path

    def entries(self, decision: Decision) -> list[Entry]:
        """What was recorded for these two files, under any policy, oldest first."""
        hashes = decision.inputs["base"].sha256, decision.inputs["candidate"].sha256
        return self._select("base_sha256 = ? AND candidate_sha256 = ? ORDER BY id", *hashes)

    def latest_sign_offs(self, most: int) -> list[Entry]:
        return self._select("question IS NULL ORDER BY id DESC LIMIT ?", most)

    def last_release(self) -> Entry | None:
        return next(iter(self._select("question IS NULL AND action = 'release' ORDER BY id DESC LIMIT 1")), None)

    def note(self, decision: Decision, author: Author, question: str, cause: str, text: str) -> Entry:
        if cause not in CAUSES:
            raise LogError("Choose a cause.")
        entry = _new_entry(decision, author, cause, question, text)
        with log_file.writing(self.path) as database:
            return _append(database, entry)

    def sign_off(
        self, decision: Decision, author: Author, action: str, reason: str, seen_leaking: Iterable[Candidate] = ()
    ) -> Entry:
        if action not in SIGN_OFFS:
            raise LogError("Choose a decision.")
        if not reason.strip():
            raise LogError("Give a reason.")
        entry = _new_entry(decision, author, action, None, reason)
        with log_file.writing(self.path) as database:
            # Asked while other writers wait, so that no leak is recorded between the answer and the release.
            if action == "release" and (hold := self.leak_hold(decision, seen_leaking)):
                raise LogError(hold.value)
            return _append(database, entry)

    def leak_hold(self, decision: Decision, seen_leaking: Iterable[Candidate] = ()) -> LeakHold | None:
        """Why this candidate can only be held, if so. Raises LogError where the log cannot rule out a leak."""
        recorded = [
            Candidate.chosen_by(entry.read_policy(), entry.candidate_sha256)
            for entry in self._select("candidate_sha256 = ?", decision.inputs["candidate"].sha256)
            if "leak" in entry.reasons
        ]
        return leak_hold(decision, recorded, seen_leaking)

    def _select(self, condition: str, *values: object) -> list[Entry]:
        return list(map(_stored_entry, log_file.read(self.path, f"SELECT * FROM entries WHERE {condition}", values)))


def _new_entry(decision: Decision, author: Author, action: str, question: str | None, text: str) -> Entry:
    base, candidate, questions = map(decision.inputs.get, ("base", "candidate", "questions"))
    if decision.policy.problem or not (base and base.sha256 and candidate and candidate.sha256):
        raise LogError("An entry needs a valid policy and both files. Fix those first.")
    if not author.name.strip():
        raise LogError("Give your name.")
    if len(author.name) > LONGEST_NAME or len(text) > LONGEST_TEXT:
        raise LogError(f"Keep the name to {LONGEST_NAME} characters, and the text to {LONGEST_TEXT:,}.")
    return Entry(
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


def _append(database: sqlite3.Connection, entry: Entry) -> Entry:
    """An entry that only repeats the last one, as a double click does, is already there."""
    row = asdict(entry) | {"reasons": json.dumps(entry.reasons)}
    if last := database.execute(_SAME_AS_THE_LAST, row).fetchone():
        return replace(entry, time=str(last["time"]))
    database.execute(_INSERT, row)
    return entry


def _stored_entry(row: sqlite3.Row) -> Entry:
    """Skipping an entry that cannot be read could drop the record of a leak, so it is an error."""
    cells = {column: row[column] for column in _COLUMNS}
    signed_in, override = bool(cells.pop("signed_in")), bool(cells.pop("override"))
    try:
        reasons = json.loads(cells.pop("reasons"))
    except (ValueError, TypeError, RecursionError):
        reasons = None
    if not (
        isinstance(reasons, list)
        and all(isinstance(cell, str | None) for cell in (*cells.values(), *reasons))
        and bool(reasons) == (cells["verdict"] == "block")
    ):
        raise LogError(f"Entry {row['id']} of the decision log is damaged. Restore the log from a backup.")
    return Entry(**cells, signed_in=signed_in, override=override, reasons=tuple(reasons))
