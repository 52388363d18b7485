"""The decision log: notes and sign-offs, append-only. It holds no answer text."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from gate.judge.decision import Decision
from gate.review import findings, log_file
from gate.review.entry import COLUMNS, LONGEST_NAME, LONGEST_TEXT, Author, Entry, new_entry, stored_entry
from gate.review.leak_hold import Candidate, LeakHold, leak_hold
from gate.review.log_file import LogError
from gate.runs.withholding import HIDDEN

__all__ = ["CAUSES", "LONGEST_NAME", "LONGEST_TEXT", "Author", "Entry", "Log", "LogError"]

CAUSES = ("retrieval", "context", "generation", "wrong label")
SIGN_OFFS = ("release", "hold")

_INSERT = f"INSERT INTO entries ({', '.join(COLUMNS)}) VALUES (:{', :'.join(COLUMNS)})"
_SAME_AS_THE_LAST = f"""SELECT time FROM entries WHERE id = (
    SELECT max(id) FROM entries
    WHERE candidate_sha256 = :candidate_sha256 AND base_sha256 = :base_sha256 AND question IS :question
) AND {" AND ".join(f"{column} IS :{column}" for column in COLUMNS if column != "time")}"""
_RELEASED_AND_NOT_SINCE_HELD = """question IS NULL AND action = 'release' AND NOT EXISTS (
    SELECT 1 FROM entries AS later
    WHERE later.id > entries.id AND later.action = 'hold' AND later.candidate_sha256 = entries.candidate_sha256
) ORDER BY id DESC LIMIT 1"""


@dataclass(frozen=True)
class Log:
    path: Path

    def entries(self, decision: Decision) -> list[Entry]:
        """What was recorded for these two runs, under any policy, oldest first."""
        hashes = decision.inputs["base"].sha256, decision.inputs["candidate"].sha256
        of_these_files = self._select("base_sha256 = ? AND candidate_sha256 = ? ORDER BY id", *hashes)
        found = [entry for entry in of_these_files if entry.may_be_for(decision)]
        # A note may have quoted an answer before anyone saw that it leaked.
        noted = [entry.question for entry in found if entry.question and entry.text]
        leaked = findings.leaked_questions(decision, findings.read(self.path, decision), noted) if noted else set()
        return [replace(entry, text=HIDDEN) if entry.text and entry.question in leaked else entry for entry in found]

    def latest_sign_offs(self, most: int) -> list[Entry]:
        return self._select("question IS NULL ORDER BY id DESC LIMIT ?", most)

    def last_release(self) -> Entry | None:
        return next(iter(self._select(_RELEASED_AND_NOT_SINCE_HELD)), None)

    def note(
        self, decision: Decision, author: Author, question: str, cause: str, text: str, *, on_a_sample: bool = False
    ) -> Entry:
        if cause not in CAUSES:
            raise LogError("Choose a cause.")
        entry = new_entry(decision, author, cause, question, text, on_a_sample=on_a_sample)
        with log_file.writing(self.path) as database:
            return _append(database, entry)

    def sign_off(
        self,
        decision: Decision,
        author: Author,
        action: str,
        reason: str,
        seen_leaking: Iterable[Candidate] = (),
        *,
        on_a_sample: bool = False,
    ) -> Entry:
        if action not in SIGN_OFFS:
            raise LogError("Choose a decision.")
        if not reason.strip():
            raise LogError("Give a reason.")
        entry = new_entry(decision, author, action, None, reason, on_a_sample=on_a_sample)
        with log_file.writing(self.path) as database:
            # Asked while other writers wait, so that no leak is recorded between the answer and the release.
            if action == "release" and (hold := self.leak_hold(decision, seen_leaking)):
                raise LogError(hold.value)
            return _append(database, entry)

    def leak_hold(self, decision: Decision, seen_leaking: Iterable[Candidate] = ()) -> LeakHold | None:
        """Why this candidate can only be held, if so. Raises LogError where the log cannot rule out a leak."""
        file_sha256 = decision.inputs["candidate"].sha256
        recorded = findings.leaking(self.path, file_sha256) + [
            Candidate.chosen_by(entry.read_policy(), entry.candidate_sha256)
            for entry in self._select("candidate_sha256 = ?", file_sha256)
            if "leak" in entry.reasons
        ]
        return leak_hold(decision, recorded, seen_leaking)

    def _select(self, condition: str, *values: object) -> list[Entry]:
        return list(map(stored_entry, log_file.read(self.path, f"SELECT * FROM entries WHERE {condition}", values)))


def _append(database: sqlite3.Connection, entry: Entry) -> Entry:
    """An entry that only repeats the last one, as a double click does, is already there."""
    row = asdict(entry) | {"reasons": json.dumps(entry.reasons)}
    if last := database.execute(_SAME_AS_THE_LAST, row).fetchone():
        return replace(entry, time=str(last["time"]))
    database.execute(_INSERT, row)
    return entry
